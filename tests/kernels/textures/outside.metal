// Accesses outside a texture are warnings, which say where and how large.
// RUN: shift --threads 3,1 --arg in=texture:rg8uint:3x1:1,2,3,4,5,6 --arg out=texture:rgba8uint:2x1:zeros
//+ --print out
// RUN: deep --threads 1 --arg volume=texture:r32float:2x3x4:iota --arg out=zeros:3 --print out
#include <metal_stdlib>
using namespace metal;

kernel void shift(texture2d<uint, access::read> in, texture2d<uint, access::write> out,
                  uint2 p [[thread_position_in_grid]]) {
    const uint4 left = in.read(p - uint2(1, 0));
    out.write(left, p);
}

kernel void deep(texture3d<float> volume, device float *out) {
    out[0] = volume.read(uint3(1, 2, 3)).x;
    out[1] = volume.read(uint3(1, 2, 4)).x;
    out[2] = volume.read(uint3(0), 1).x;
}
