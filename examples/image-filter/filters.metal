#include <metal_stdlib>
using namespace metal;

// Stretches `in` to the size of `out`.
kernel void resize(texture2d<float> in, texture2d<float, access::write> out, sampler how,
                   uint2 at [[thread_position_in_grid]]) {
    float2 size(out.get_width(), out.get_height());
    out.write(in.sample(how, (float2(at) + 0.5f) / size), at);
}

// An unsharp mask: each pixel moves away from the mean of its 3x3 neighbourhood.
kernel void sharpen(texture2d<float> in, texture2d<float, access::write> out, constant float &amount,
                    uint2 at [[thread_position_in_grid]]) {
    constexpr sampler edge(coord::pixel, address::clamp_to_edge);
    float4 sum = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += in.sample(edge, float2(at) + 0.5f, int2(x, y));
    float4 pixel = in.read(at);
    out.write(float4(mix(pixel.rgb, sum.rgb / 9, -amount), pixel.a), at);
}
