// Both executors filter alike. The row is 0, 100 and 200, and the points are in texels.
// RUN: along --threads 6 --arg row=texture:r32float:3x1:0,100,200 --arg x=0.5,1,1.25,2.5,3,-0.25
//+ --arg s=sampler:filter=linear,address=repeat --arg out=zeros:18 --print out
// RUN: integers --threads 1 --arg row=texture:r8uint:2x1:10,20 --arg out=0 --print out
#include <metal_stdlib>
using namespace metal;

constexpr sampler bordered(coord::pixel, filter::linear, address::clamp_to_zero);

kernel void along(texture2d<float> row, sampler s, const device float *x, device float *out,
                  uint i [[thread_position_in_grid]]) {
    out[i] = row.sample(s, float2(x[i] / 3, 0.5f)).x;
    out[6 + i] = row.sample(bordered, float2(x[i], 0.5f)).x;
    out[12 + i] = row.gather(bordered, float2(x[i], 0.5f)).z;
}

kernel void integers(texture2d<uint> row, device uint *out) {
    *out = row.sample(bordered, float2(1.25f, 0.5f)).x;
}
