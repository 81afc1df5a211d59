#include <metal_stdlib>
using namespace metal;

// Hillis and Steele's inclusive scan of each block of 256, between two arrays.
kernel void scan(device const float *a, device const float *b, device float *out, constant uint &n,
                 uint i [[thread_position_in_grid]], uint t [[thread_position_in_threadgroup]]) {
    threadgroup float sums[2][256];
    uint from = 0;
    sums[from][t] = a[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint distance = 1; distance < 256; distance *= 2, from ^= 1) {
        float sum = sums[from][t];
        if (t >= distance)
            sum += sums[from][t - distance];
        sums[from ^ 1][t] = sum;
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    out[i] = sums[from][t];
}
