#include <metal_stdlib>
using namespace metal;

// A threadgroup of 256 for each row of n.
kernel void softmax(device const float *a, device const float *b, device float *out,
                    constant uint &n, uint row [[threadgroup_position_in_grid]],
                    uint t [[thread_position_in_threadgroup]],
                    uint lane [[thread_index_in_simdgroup]],
                    uint simd [[simdgroup_index_in_threadgroup]]) {
    threadgroup float maxima[8], sums[8];
    a += row * n;
    out += row * n;

    float largest = -FLT_MAX;
    for (uint i = t; i < n; i += 256)
        largest = max(largest, a[i]);
    largest = simd_max(largest);
    if (lane == 0)
        maxima[simd] = largest;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    largest = simd_max(lane < 8 ? maxima[lane] : -FLT_MAX);

    float sum = 0;
    for (uint i = t; i < n; i += 256) {
        float e = exp(a[i] - largest);
        out[i] = e;
        sum += e;
    }
    sum = simd_sum(sum);
    if (lane == 0)
        sums[simd] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float scale = 1 / simd_sum(lane < 8 ? sums[lane] : 0.0f);

    for (uint i = t; i < n; i += 256)
        out[i] *= scale;
}
