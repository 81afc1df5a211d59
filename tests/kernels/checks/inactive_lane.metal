// The specification's own reduction shuffles with no guard. That is fine in a full SIMD-group, and
// in a short one for as long as no absent lane's value is used.
// RUN: total --threads 32 --group-size 32 --checks all --arg out=0 --arg guard=0 --print out
// FAULT: total --threads 20 --group-size 20 --checks all --arg out=0 --arg guard=0
// RUN: total --threads 20 --group-size 20 --checks all --arg out=0 --arg guard=1 --print out
// RUN: total --threads 20 --group-size 20 --checks uninitialized --arg out=0 --arg guard=0
#include <metal_stdlib>
using namespace metal;

kernel void total(device uint *out, constant uint &guard, uint lane [[thread_index_in_simdgroup]],
                  uint count [[threads_per_threadgroup]]) {
    uint sum = lane;
    for (uint offset = 16; offset > 0; offset /= 2) {
        uint other = simd_shuffle_down(sum, offset);
        if (!guard || lane + offset < count)
            sum += other;
    }
    if (lane == 0)
        out[0] = sum;
}
