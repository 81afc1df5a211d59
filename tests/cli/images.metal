#include <metal_stdlib>
using namespace metal;

#define AT uint2 at [[thread_position_in_grid]]

kernel void copy(texture2d<float, access::read> in, texture2d<float, access::write> out, AT) {
    out.write(in.read(at), at);
}

kernel void look(texture2d<float> in, sampler how, constant float3 &where, device float4 *found) {
    *found = in.sample(how, where.xy, level(where.z));
}

kernel void count(texture2d<uint, access::read_write> tally, AT) {
    tally.write(tally.read(at) + 1, at);
}

kernel void samples(depth2d_ms<float> one, depth2d_ms_array<float> many, device float2 *found) {
    *found = float2(one.read(uint2(1, 0), 2), many.read(uint2(0, 1), 1, 1));
}

kernel void shapes(array<texture2d<float>, 2> pair, texturecube<float> cube, texture3d<half> volume,
                   depth2d_array<float> depths, device float *found) {
    found[0] = pair[0].read(uint2(0)).r;
    found[1] = pair[1].read(uint2(0)).r;
    found[2] = cube.read(uint2(0), 4).r;
    found[3] = volume.read(uint3(1, 0, 1)).r;
    found[4] = depths.read(uint2(0), 1);
}
