// Quads 0 to 3 hold 0..3, 4..7 and so on; the SIMD-group has all 32 lanes.
// RUN: shuffles --threads 32 --arg quads=zeros:4 --arg ends=zeros:2 --print quads --print ends
#include <metal_stdlib>
using namespace metal;

kernel void shuffles(device uint4 *quads, device uint4 *ends, uint t [[thread_position_in_grid]]) {
    const uint4 in_quad(quad_shuffle_down(t, 1), quad_shuffle_rotate_up(t, 1),
                        quad_shuffle_and_fill_down(t, 100 + t, 3), quad_prefix_exclusive_sum(t));
    const uint4 in_group(simd_shuffle_up(t, 2), simd_shuffle_down(t, 2),
                         simd_shuffle_rotate_down(t, 2), simd_shuffle_and_fill_up(t, 100 + t, 2, 8));
    if (t / 4 == 1)
        quads[t % 4] = in_quad;
    if (t == 0 || t == 31)
        ends[t / 31] = in_group;
}
