// Each kernel lacks the barrier that `missing` names, or none for 0.
// FAULT: histogram --threads 64 --checks all --arg missing=1 --arg out=zeros:4
// FAULT: histogram --threads 64 --checks all --arg missing=2 --arg out=zeros:4
// RUN: histogram --threads 64 --checks all --arg missing=0 --arg out=zeros:4 --expect out=16,16,16,16
// FAULT: compact --threads 64 --checks all --arg missing=1 --arg out=zeros:65
// FAULT: compact --threads 64 --checks all --arg missing=2 --arg out=zeros:65
// RUN: compact --threads 64 --checks all --arg missing=0 --arg out=zeros:65
// FAULT: claim --threads 64 --checks all --arg missing=1 --arg winners=0
// RUN: claim --threads 64 --checks all --arg missing=0 --arg winners=0 --expect winners=1
#include <metal_stdlib>
using namespace metal;

#define RELAXED memory_order_relaxed
#define BARRIER(number)                                                                            \
    if (missing != number)                                                                         \
    threadgroup_barrier(mem_flags::mem_threadgroup)

kernel void histogram(constant uint &missing, device atomic_uint *out,
                      uint t [[thread_position_in_grid]]) {
    threadgroup atomic_uint bins[4];
    if (t < 4)
        atomic_store_explicit(bins + t, 0, RELAXED);
    BARRIER(1);
    atomic_fetch_add_explicit(bins + t % 4, 1, RELAXED);
    BARRIER(2);
    for (uint i = t; i < 4; i += 64)
        if (uint count = atomic_load_explicit(bins + i, RELAXED))
            atomic_fetch_add_explicit(out + i, count, RELAXED);
}

kernel void compact(constant uint &missing, device uint *out, uint t [[thread_position_in_grid]]) {
    threadgroup atomic_uint count;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (t == 0)
        atomic_store_explicit(&count, 0, RELAXED);
    BARRIER(1);
    out[1 + atomic_fetch_add_explicit(&count, 1, RELAXED)] = t;
    BARRIER(2);
    if (t == 0)
        out[0] = atomic_load_explicit(&count, RELAXED);
}

// Even a lock-free protocol must wait for its memory to be initialised.
kernel void claim(constant uint &missing, device atomic_uint *winners,
                  uint t [[thread_position_in_grid]]) {
    threadgroup atomic_uint taken;
    if (t == 0)
        atomic_store_explicit(&taken, 0, RELAXED);
    BARRIER(1);
    if (!atomic_exchange_explicit(&taken, 1, RELAXED))
        atomic_fetch_add_explicit(winners, 1, RELAXED);
}
