// Accesses side by side run as one, yet each has its own report, and those in bounds still happen.
// FAULT: sum --threads 32 --arg x=ones:127 --arg out=zeros:32 --print out
#include <metal_stdlib>
using namespace metal;

kernel void sum(device const float *x, device float *out, uint i [[thread_position_in_grid]]) {
    float first = x[4 * i] + x[4 * i + 1] + x[4 * i + 2];
    out[i] = first + x[4 * i + 3];
}
