#include <metal_stdlib>
using namespace metal;

kernel void blur(texture2d<float, access::read> in, texture2d<float, access::write> out,
                 uint2 p [[thread_position_in_grid]]) {
    const int2 last = int2(in.get_width(), in.get_height()) - 1;
    float4 sum = 0;
    for (int y = -2; y <= 2; y++)
        for (int x = -2; x <= 2; x++)
            sum += in.read(uint2(clamp(int2(p) + int2(x, y), 0, last)));
    out.write(sum / 25, p);
}

kernel void resize(texture2d<float> in, texture2d<float, access::write> out,
                   uint2 p [[thread_position_in_grid]]) {
    constexpr sampler smooth(filter::linear, address::clamp_to_edge);
    const float2 size = float2(out.get_width(), out.get_height());
    out.write(in.sample(smooth, (float2(p) + 0.5f) / size), p);
}
