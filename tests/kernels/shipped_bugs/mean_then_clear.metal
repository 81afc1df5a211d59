// A norm cleared its scratch while other threads still read the mean from it.
// https://github.com/ggml-org/llama.cpp/pull/3057
// FAULT: centre --threads 256 --group-size 256 --checks all --arg x=ones:256
// RUN: centre -D FIXED --threads 256 --group-size 256 --checks all --arg x=ones:256
//+ --expect x=zeros:256
#include <metal_stdlib>
using namespace metal;

kernel void centre(device float *x, uint i [[thread_position_in_grid]]) {
    threadgroup float sums[256];
    sums[i] = x[i];
    for (uint stride = 128; stride > 0; stride /= 2) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (i < stride)
            sums[i] += sums[i + stride];
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float mean = sums[0] / 256;
#ifdef FIXED
    threadgroup_barrier(mem_flags::mem_threadgroup);
#endif
    sums[i] = 0;
    x[i] -= mean;
}
