// RUN: tickets --threads 12,4 --group-size 12,4 --arg next=zeros:1 --arg out=zeros:4 --print out
#include <metal_stdlib>
using namespace metal;

// Threads are packed densely on both executors: a SIMD-group of 32 takes 64 tickets, and then the
// last 16 threads take theirs.
kernel void tickets(device atomic_uint *next, device uint *out,
                    uint2 at [[thread_position_in_grid]]) {
    const uint first = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
    if (at.x == 0)
        out[at.y] = first;
}
