// A tile fitted in threadgroup memory as half, and not as float.
// https://github.com/jundot/omlx/issues/2162
// REFUSE: tile_float --threads 2 --arg x=1,2
// RUN: tile_half --threads 2 --group-size 2 --checks all --arg x=1,2 --print x
#include <metal_stdlib>
using namespace metal;

template <class T> kernel void tile(device T *x, uint i [[thread_position_in_grid]]) {
    threadgroup T values[10048];
    values[i * 10047] = x[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = values[(1 - i) * 10047];
}

template [[host_name("tile_half")]] kernel void tile<half>(device half *, uint);
template [[host_name("tile_float")]] kernel void tile<float>(device float *, uint);
