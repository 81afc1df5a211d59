#include <metal_stdlib>
using namespace metal;

kernel void lookup(device const float *a, device const float *b, device float *out,
                   constant uint &n, uint i [[thread_position_in_grid]]) {
    out[i] = b[uint((a[i] + 2) * 1024)];
}
