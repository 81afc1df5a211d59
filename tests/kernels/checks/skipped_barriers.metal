// Threads below `split` take a barrier that the rest work on past: lanes, then whole SIMD-groups.
// RUN: skip --threads 8 --arg split=5 --arg leave=0 --arg x=zeros:8
// RUN: skip --threads 64 --arg split=32 --arg leave=0 --arg x=zeros:64 --checks all
// RUN: skip --threads 64 --arg split=64 --arg leave=0 --arg x=zeros:64 --expect x=iota:64
// It is no fault to work and return before the barrier, even in a loop.
// RUN: skip --threads 96 --arg split=40 --arg leave=1 --arg x=zeros:96 --expect x=iota:96
// RUN: rounds --threads 96 --arg x=zeros:96 --checks all --expect x=iota:96
#include <metal_stdlib>
using namespace metal;

kernel void skip(constant uint &split, constant uint &leave, device uint *x,
                 uint i [[thread_position_in_grid]]) {
    if (i >= split && leave) {
        x[i] = i;
        return;
    }
    if (i < split)
        threadgroup_barrier(mem_flags::mem_device);
    x[i] = i;
}

kernel void rounds(device uint *x, uint i [[thread_position_in_grid]]) {
    for (uint round = 0;; round++) {
        threadgroup_barrier(mem_flags::mem_device);
        x[i] = round;
        if (round == i)
            return;
    }
}
