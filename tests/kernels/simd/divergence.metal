// Collectives see the lanes that took the same path, in a SIMD-group of only 6.
// RUN: paths --threads 6 --arg out=zeros:6 --print out
#include <metal_stdlib>
using namespace metal;

kernel void paths(device uint3 *out, uint t [[thread_position_in_grid]]) {
    uint3 sums = 0;
    sums.x = t % 2 ? simd_sum(t) : simd_max(t);
    for (uint i = 0;; i++) {
        if (i == t % 4) {
            sums.y = simd_sum(1u);
            break;
        }
    }
    out[t] = sums;
    if (t == 1)
        return;
    out[t].z = simd_prefix_inclusive_sum(t);
}
