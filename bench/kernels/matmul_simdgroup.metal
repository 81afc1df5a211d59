#include <metal_stdlib>
using namespace metal;

// Each threadgroup is one SIMD-group, and makes 32 x 32 results as 4 x 4 matrices.
kernel void matmul_simdgroup(device const float *a, device const float *b, device float *out,
                             constant uint &n, uint2 group [[threadgroup_position_in_grid]]) {
    a += group.y * 32 * n;
    b += group.x * 32;
    out += group.y * 32 * n + group.x * 32;

    simdgroup_float8x8 sums[4][4];
#pragma unroll
    for (uint i = 0; i < 16; i++)
        sums[i / 4][i % 4] = make_filled_simdgroup_matrix<float, 8>(0.0f);
    for (uint k = 0; k < n; k += 8) {
        simdgroup_float8x8 left[4], right[4];
#pragma unroll
        for (uint i = 0; i < 4; i++) {
            simdgroup_load(left[i], a + i * 8 * n + k, n);
            simdgroup_load(right[i], b + k * n + i * 8, n);
        }
#pragma unroll
        for (uint i = 0; i < 16; i++)
            simdgroup_multiply_accumulate(sums[i / 4][i % 4], left[i / 4], right[i % 4],
                                          sums[i / 4][i % 4]);
    }
#pragma unroll
    for (uint i = 0; i < 16; i++)
        simdgroup_store(sums[i / 4][i % 4], out + i / 4 * 8 * n + i % 4 * 8, n);
}
