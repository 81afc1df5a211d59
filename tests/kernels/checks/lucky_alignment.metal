// A vector on its element's boundary works on the hardware, so it is only a warning.
// RUN: read --threads 1 --arg x=iota:6 --arg h=iota:4 --arg first=1 --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void read(const device float *x, const device half *h, constant uint &first,
                 device float4 *out) {
    float4 four = *(const device float4 *)(x + first);
    half2 two = *(const device half2 *)(h + first);
    out[0] = four + 10 * float4(float2(two), 0, 0);
}
