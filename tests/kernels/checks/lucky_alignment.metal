// A float4 on a 4-byte boundary works on the hardware, so it is only a warning.
// RUN: read --threads 1 --arg x=iota:6 --arg first=1 --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void read(const device float *x, constant uint &first, device float4 *out) {
    out[0] = *(const device float4 *)(x + first);
}
