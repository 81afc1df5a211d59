// Values of lanes that wait, while the others go round a loop or wait at a barrier.
// RUN: swap --threads 5 --arg out=zeros:5 --print out
// RUN: jump_in --threads 8 --arg out=zeros:8 --print out
// INTERPRETED: jump_in
// RUN: leave_early --threads 64 --group-size 64 --arg rounds=3 --arg out=zeros:4 --print out
#include <metal_stdlib>
using namespace metal;

// Each round, the two variables take each other's values.
kernel void swap(device uint *out, uint i [[thread_position_in_grid]]) {
    uint a = 1, b = 2, last = 0;
    for (uint round = 0; round < i; round++) {
        const uint old = a;
        a = b;
        b = old;
        last = 100 * (round + 1);
    }
    out[i] = last + 10 * a + b;
}

// Duff's device, whose loop has three entries. Thread i adds i + 1 terms of 1, 2, 3...
kernel void jump_in(device uint *out, uint i [[thread_position_in_grid]]) {
    uint sum = 0, term = 0, rounds = (i + 3) / 3;
    switch ((i + 1) % 3) {
    case 0:
        do {
            sum += ++term;
        case 2: sum += ++term;
        case 1: sum += ++term;
        } while (--rounds > 0);
    }
    out[i] = sum;
}

// Half of each SIMD-group skips the barriers, and keeps what it had worked out before them.
kernel void leave_early(device uint *out, constant uint &rounds,
                        uint t [[thread_position_in_threadgroup]]) {
    uint value = t * t;
    if (t % 32 < 16) {
        for (uint round = 0; round < rounds; round++) {
            threadgroup_barrier(mem_flags::mem_none);
            value += t + round;
        }
    }
    if (t % 16 == 1)
        out[t / 16] = value;
}
