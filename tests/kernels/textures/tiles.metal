// A kernel with threadgroup memory is rehearsed before its first launch, which must leave no trace
// in a texture.
// RUN: add_mirror --threads 4 --group-size 4 --arg t=texture:r32sint:4x1:1,2,3,5 --print t
#include <metal_stdlib>
using namespace metal;

kernel void add_mirror(texture2d<int, access::read_write> t, uint i [[thread_position_in_grid]]) {
    threadgroup int tile[4];
    tile[i] = t.read(uint2(i, 0)).x;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    t.write(tile[3 - i] * 10, uint2(i, 0));
    t.fence();
    t.atomic_fetch_add(uint2(i, 0), tile[i]);
}
