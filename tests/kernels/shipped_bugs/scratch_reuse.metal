// A layer norm reused its scratch array with no barrier before the next writes.
// https://github.com/ml-explore/mlx/pull/2340
// FAULT: moments --threads 64 --group-size 64 --checks all --arg x=iota:64 --arg out=zeros:2
// RUN: moments -D FIXED --threads 64 --group-size 64 --checks all --arg x=iota:64
//+ --arg out=zeros:2 --print out
#include <metal_stdlib>
using namespace metal;

kernel void moments(const device float *x, device float *out, uint i [[thread_position_in_grid]],
                    uint lane [[thread_index_in_simdgroup]],
                    uint slot [[simdgroup_index_in_threadgroup]]) {
    threadgroup float partial[2];
    float sum = simd_sum(x[i]);
    if (lane == 0)
        partial[slot] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float mean = (partial[0] + partial[1]) / 64;
#ifdef FIXED
    threadgroup_barrier(mem_flags::mem_threadgroup);
#endif
    float squares = simd_sum((x[i] - mean) * (x[i] - mean));
    if (lane == 0)
        partial[slot] = squares;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i == 0) {
        out[0] = mean;
        out[1] = (partial[0] + partial[1]) / 64;
    }
}
