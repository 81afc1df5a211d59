// A thread needs fence(), or a barrier with mem_texture, to read what it wrote itself.
// RUN: twice --threads 40 --constant order=0 --arg t=texture:r32uint:40x1:zeros --checks race
// RUN: twice --threads 3 --constant order=1 --arg t=texture:r32uint:3x1:iota --print t
// RUN: twice --threads 40 --constant order=1 --arg t=texture:r32uint:40x1:zeros --checks all
// RUN: twice --threads 40 --constant order=2 --arg t=texture:r32uint:40x1:zeros --checks all
// FAULT: neighbour --threads 64 --group-size 64 --arg t=texture:r32uint:64x1:zeros
//+ --arg out=zeros:64 --checks race
#include <metal_stdlib>
using namespace metal;

constant int order [[function_constant(0)]];

kernel void twice(texture2d<uint, access::read_write> t, uint2 p [[thread_position_in_grid]]) {
    t.write(t.read(p) + 1, p);
    if (order == 1)
        t.fence();
    if (order == 2)
        threadgroup_barrier(mem_flags::mem_texture);
    t.write(t.read(p) * 2, p);
}

// fence() orders nothing between threads.
kernel void neighbour(texture2d<uint, access::read_write> t, device uint *out,
                      uint i [[thread_position_in_grid]]) {
    t.write(i, uint2(i, 0));
    t.fence();
    out[i] = t.read(uint2(i % 32, 0)).x;
}
