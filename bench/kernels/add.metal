#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *out, constant uint &n,
                uint2 at [[thread_position_in_grid]]) {
    INDEX i = INDEX(at.y) * n + at.x;
    out[i] = a[i] + b[i];
}
