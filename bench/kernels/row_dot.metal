#include <metal_stdlib>
using namespace metal;

kernel void row_dot(device const float *a, device const float *b, device float *out,
                    constant uint &n, uint row [[thread_position_in_grid]]) {
    float sum = 0;
    for (uint k = 0; k < n; k++)
        sum += a[row * n + k] * b[k];
    out[row] = sum;
}
