// Lanes of one SIMD-group that add to one place store the same value, and lose updates.
// FAULT: count --threads 32 --checks race --arg n=0 --print n
// FAULT: sum_halves --threads 4 --checks all --arg x=ones:4 --arg total=0,0
// The default checks warn of it in threadgroup memory.
// RUN: histogram --threads 32 --arg out=zeros:4 --print out
// These only store the same value: one sets a flag, and one means to add 1 in all.
// RUN: harmless --threads 32 --checks race --arg n=0,0 --print n
#include <metal_stdlib>
using namespace metal;

kernel void count(device uint *n) {
    n[0] += 1;
}

kernel void sum_halves(device const half *x, device half2 *total,
                       uint i [[thread_position_in_grid]]) {
    *total = *total + x[i] * 2;
}

kernel void histogram(device uint *out, uint t [[thread_index_in_threadgroup]]) {
    threadgroup uchar bins[4];
    if (t < 4)
        bins[t] = 0;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    bins[t % 4]++;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (t < 4)
        out[t] = bins[t];
}

kernel void harmless(device uint *n) {
    n[0] |= 4;
    const uint before = n[1];
    simdgroup_barrier(mem_flags::mem_device);
    n[1] = before + 1;
}
