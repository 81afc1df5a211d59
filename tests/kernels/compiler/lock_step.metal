// A SIMD-group's lanes all read before one of them writes, and then all see what it wrote.
// RUN: update --threads 4 --arg before=zeros:4 --arg after=zeros:4 --print before --print after
#include <metal_stdlib>
using namespace metal;

kernel void update(device int *before, device int *after, uint i [[thread_position_in_grid]]) {
    threadgroup int shared;
    if (i == 0)
        shared = 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    int old = shared;
    if (i == 2)
        shared = old + 1;
    before[i] = old;
    after[i] = shared;
}
