#include <metal_stdlib>
using namespace metal;

kernel void reduce(device const float *a, device const float *b, device float *out,
                   constant uint &n, uint i [[thread_position_in_grid]],
                   uint t [[thread_position_in_threadgroup]],
                   uint group [[threadgroup_position_in_grid]]) {
    threadgroup float partial[256];
    partial[t] = a[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint step = 128; step > 0; step >>= 1) {
        if (t < step)
            partial[t] += partial[t + step];
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (t == 0)
        out[group] = partial[0];
}
