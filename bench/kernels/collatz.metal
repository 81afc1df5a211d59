#include <metal_stdlib>
using namespace metal;

kernel void collatz(device const float *a, device const float *b, device float *out,
                    constant uint &n, uint i [[thread_position_in_grid]]) {
    uint steps = 0;
    for (uint x = uint((a[i] + 3) * 512); x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    out[i] = steps;
}
