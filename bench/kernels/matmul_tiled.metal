#include <metal_stdlib>
using namespace metal;

#define TILE 16

kernel void matmul_tiled(device const float *a, device const float *b, device float *out,
                         constant uint &n, uint2 at [[thread_position_in_grid]],
                         uint2 t [[thread_position_in_threadgroup]]) {
    threadgroup float left[TILE][TILE], right[TILE][TILE];
    float sum = 0;
    for (uint start = 0; start < n; start += TILE) {
        left[t.y][t.x] = a[at.y * n + start + t.x];
        right[t.y][t.x] = b[(start + t.y) * n + at.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
#pragma unroll
        for (uint k = 0; k < TILE; k++)
            sum += left[t.y][k] * right[k][t.x];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    out[at.y * n + at.x] = sum;
}
