// `race` and `uninitialized` work by texel, and only mem_texture orders texels.
// RUN: swap --threads 64 --group-size 64 --constant flags=4 --arg t=texture:r8uint:64x1:zeros
//+ --arg out=zeros:64 --checks all --print out
// FAULT: swap --threads 64 --group-size 64 --constant flags=3 --arg t=texture:r8uint:64x1:zeros
//+ --arg out=zeros:64 --checks race
// FAULT: swap_in_buffer --threads 64 --group-size 64 --arg both=zeros:128 --checks race
// FAULT: collide --threads 2 --group-size 1 --arg t=texture:rgba32float:3x2:zeros --checks race
// FAULT: double_it --threads 1 --arg in=texture:rgba8unorm:2x1:uninit
//+ --arg out=texture:rgba8unorm_srgb:1x2:zeros --checks uninitialized
#include <metal_stdlib>
using namespace metal;

constant int flags [[function_constant(0)]];

kernel void swap(texture2d<uint, access::read_write> t, device uint *out,
                 uint i [[thread_position_in_grid]]) {
    t.write(i, uint2(i, 0));
    threadgroup_barrier(mem_flags(flags));
    out[i] = t.read(uint2(63 - i, 0)).x;
}

kernel void swap_in_buffer(device uint *both, uint i [[thread_position_in_grid]]) {
    both[i] = i;
    threadgroup_barrier(mem_flags::mem_texture);
    both[64 + i] = both[63 - i];
}

kernel void collide(texture2d<float, access::write> t, uint i [[thread_position_in_grid]]) {
    t.write(float4(i), uint2(2, 1));
}

kernel void double_it(texture2d<float> in, texture2d<float, access::write> out) {
    out.write(2 * in.read(uint2(1, 0)), uint2(0, 1));
}
