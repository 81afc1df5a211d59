// A threadgroup length of 4 bytes, which only Metal's validation refuses.
// https://github.com/ggml-org/llama.cpp/pull/3938
// REFUSE: count --threads 32 --group-size 32 --arg out=zeros:1 --arg slots=bytes:4
// RUN: count --threads 32 --group-size 32 --checks all --arg out=zeros:1 --arg slots=bytes:16
//+ --print out
#include <metal_stdlib>
using namespace metal;

kernel void count(device float *out, threadgroup float *slots, uint i [[thread_position_in_grid]]) {
    float sum = simd_sum(1.0f);
    if (i == 0)
        slots[0] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i == 1)
        out[0] = slots[0];
}
