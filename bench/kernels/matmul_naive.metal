#include <metal_stdlib>
using namespace metal;

kernel void matmul_naive(device const float *a, device const float *b, device float *out,
                         constant uint &n, uint2 at [[thread_position_in_grid]]) {
    float sum = 0;
    for (INDEX k = 0; k < n; k++)
        sum += a[INDEX(at.y) * n + k] * b[k * n + at.x];
    out[INDEX(at.y) * n + at.x] = sum;
}
