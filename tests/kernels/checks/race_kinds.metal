// FAULT: clash --threads 64 --group-size 32 --checks race --arg mode=0 --arg x=zeros:64
// FAULT: clash --threads 32 --group-size 32 --checks race --arg mode=1 --arg x=zeros:64
// RUN: clash --threads 64 --group-size 64 --checks race --arg mode=2 --arg x=zeros:64
// RUN: clash --threads 32 --group-size 32 --checks race --arg mode=3 --arg x=zeros:64
// FAULT: clash --threads 64 --group-size 64 --checks race --arg mode=4 --arg x=zeros:64
// RUN: clash --threads 64 --group-size 64 --checks race --arg mode=4 --arg x=zeros:64
//+ --option barrier_flags=lenient
// FAULT: clash --threads 64 --group-size 64 --checks race --arg mode=5 --arg x=zeros:64
// Neighbouring bytes, a SIMD-group barrier and atomics alone are no race.
// RUN: clash --threads 64 --group-size 64 --checks race --arg mode=6 --arg x=zeros:64
// RUN: clash --threads 64 --group-size 64 --checks race --arg mode=7 --arg x=zeros:64
// RUN: clash --threads 64 --group-size 32 --checks race --arg mode=8 --arg x=0 --print x
// RUN: clash --threads 64 --group-size 64 --checks race --arg mode=9 --arg x=zeros:64
#include <metal_stdlib>
using namespace metal;

kernel void clash(device uint *x, constant uint &mode, uint i [[thread_position_in_grid]]) {
    if (mode == 0 && i % 32 == 0)
        x[0] = i;
    if (mode == 1)
        x[1] = i;
    if (mode == 2)
        x[2] = 7;
    if (mode == 3) {
        x[i] = i;
        if (i == 1)
            x[32] = x[0];
    }
    if (mode == 4) {
        x[i] = i;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        if (i == 0)
            x[0] = x[63];
    }
    if (mode == 5 && i == 0)
        x[3] = 1;
    if ((mode == 5 && i == 32) || mode == 8)
        atomic_fetch_add_explicit((device atomic_uint *)x + (mode == 5 ? 3 : 0), 1,
                                  memory_order_relaxed);
    if (mode == 6)
        ((device uchar *)x)[i] = uchar(i);
    if (mode == 7) {
        x[i] = i;
        simdgroup_barrier(mem_flags::mem_device);
        uint other = x[i ^ 1];
        simdgroup_barrier(mem_flags::mem_device);
        x[i] = other;
    }
    if (mode == 9) {
        uint other = x[i ^ 32];
        threadgroup_barrier(mem_flags::mem_none);
        x[i] = other + 1;
    }
}
