// An arm that leaves a loop is inside it, so only the lanes that leave in one round are together.
// RUN: leave --threads 32 --arg out=zeros:4 --print out
#include <metal_stdlib>
using namespace metal;

kernel void leave(device uint *out, uint lane [[thread_index_in_simdgroup]]) {
    uint in_for = 0, in_while = 0, i = 0;
    for (uint round = 0;; round++) {
        if (round == lane % 4) {
            in_for = simd_sum(1u);
            break;
        }
    }
    while (true) {
        if (i++ != lane % 2)
            continue;
        in_while = simd_sum(1u);
        break;
    }
    uint in_switch = 0;
    switch (lane % 8) {
    case 0: in_switch += simd_sum(1u); // 4 lanes, and then 8 with those of the next case
    case 1: in_switch += 100 * simd_sum(1u); break;
    default: break;
    }
    uint after = simd_sum(1u);
    if (lane == 0)
        *(device uint4 *)out = uint4(in_for, in_while, in_switch, after);
}
