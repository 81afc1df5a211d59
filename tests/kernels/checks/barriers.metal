// Threads below `split` wait at a barrier that the rest skip: whole SIMD-groups, then some lanes.
// FAULT: diverge --threads 64 --group-size 64 --arg split=32 --arg leave=0 --arg count=0
// FAULT: diverge --threads 64 --group-size 64 --arg split=40 --arg leave=0 --arg count=0
// FAULT: diverge --threads 8 --group-size 8 --arg split=3 --arg leave=0 --arg count=0
// RUN: diverge --threads 64 --group-size 64 --arg split=64 --arg leave=0 --arg count=0 --print count
// Threads that return are no fault.
// RUN: diverge --threads 96 --group-size 96 --arg split=40 --arg leave=1 --arg count=0 --print count
#include <metal_stdlib>
using namespace metal;

kernel void diverge(constant uint &split, constant uint &leave, device atomic_uint *count,
                    uint i [[thread_position_in_grid]]) {
    if (i < split)
        threadgroup_barrier(mem_flags::mem_none);
    else if (leave)
        return;
    threadgroup_barrier(mem_flags::mem_none);
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}
