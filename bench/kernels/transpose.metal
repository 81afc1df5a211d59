#include <metal_stdlib>
using namespace metal;

kernel void transpose(device const float *a, device const float *b, device float *out,
                      constant uint &n, uint2 at [[thread_position_in_grid]]) {
    out[at.x * n + at.y] = a[at.y * n + at.x];
}
