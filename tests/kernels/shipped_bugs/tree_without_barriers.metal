// A soft-max's tree reduction had no barrier between its steps.
// https://github.com/huggingface/candle/commit/ece4c69a681215837fd5a008e2ee652394daa8ed
// FAULT: total --threads 128 --group-size 128 --checks all --arg x=iota:128 --arg out=zeros:1
// RUN: total -D FIXED --threads 128 --group-size 128 --checks all --arg x=iota:128
//+ --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void total(const device float *x, device float *out, uint i [[thread_position_in_grid]]) {
    threadgroup float sums[128];
    sums[i] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint stride = 64; stride > 0; stride /= 2) {
        if (i < stride)
            sums[i] += sums[i + stride];
#ifdef FIXED
        threadgroup_barrier(mem_flags::mem_threadgroup);
#endif
    }
    if (i == 0)
        out[0] = sums[0];
}
