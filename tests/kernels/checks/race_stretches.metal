// `race` skips reads that no write between the same two barriers can meet. These only seem so.
// FAULT: stretches --threads 64 --group-size 64 --checks race --arg mode=0 --arg out=zeros:64
// FAULT: stretches --threads 64 --group-size 64 --checks race --arg mode=1 --arg out=zeros:64
// RUN: stretches --threads 64 --group-size 64 --checks race --arg mode=2 --arg out=zeros:64
#include <metal_stdlib>
using namespace metal;

kernel void stretches(device uint *out, constant uint &mode, uint t [[thread_index_in_threadgroup]]) {
    threadgroup uint looped[64], strayed[64];
    strayed[t] = t;
    for (uint round = 0; round < 1 + (mode == 0); round++) {
        looped[t] = round;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        out[t] = looped[63 - t];
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (mode != 1 || t != 40) {
        threadgroup_barrier(mem_flags::mem_threadgroup);
        strayed[t] = 0;
    } else {
        out[t] = strayed[0];
    }
}
