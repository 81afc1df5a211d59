// The default checks warn of missing barriers and unwritten reads in a few threadgroups.
// RUN: reuse --threads 64 --group-size 64 --arg fixed=0 --arg out=zeros:2
// RUN: reuse --threads 64 --group-size 64 --arg fixed=1 --arg out=zeros:2 --expect out=3,3
// RUN: reuse --threads 64 --group-size 64 --arg fixed=0 --arg out=zeros:2 --checks out-of-bounds
// Only the last threadgroup is ragged. The sample's own writes must leave no trace in the totals.
// RUN: ragged --threads 600 --group-size 64 --arg n=64 --arg totals=zeros:10 --arg runs=0
//+ --expect runs=10
// RUN: ragged --threads 600 --group-size 64 --arg n=24 --arg totals=ones:10 --arg runs=0
//+ --expect totals=25,25,25,25,25,25,25,25,25,25 --expect runs=10
// RUN: decide --threads 1 --arg at=1 --arg out=0
// RUN: decide --threads 1 --arg at=0 --arg out=0 --expect out=1
#include <metal_stdlib>
using namespace metal;

kernel void reuse(constant uint &fixed, device float *out, uint lane [[thread_index_in_simdgroup]],
                  uint s [[simdgroup_index_in_threadgroup]]) {
    threadgroup float scratch[2];
    if (lane == 0)
        scratch[s] = s + 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float total = simd_sum(lane < 2 ? scratch[lane] : 0.0f);
    if (fixed)
        threadgroup_barrier(mem_flags::mem_threadgroup);
    if (lane == 0) {
        scratch[s] = 100;
        out[s] = total;
    }
}

kernel void ragged(constant uint &n, device uint *totals, device atomic_uint *runs,
                   uint t [[thread_position_in_threadgroup]],
                   uint g [[threadgroup_position_in_grid]]) {
    threadgroup uint ones[64];
    ones[t] = 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (t != 0)
        return;
    for (uint i = 0; i < n; i++)
        totals[g] += ones[i];
    atomic_fetch_add_explicit(runs, 1, memory_order_relaxed);
}

kernel void decide(constant uint &at, device uint *out) {
    threadgroup uint flags[2];
    flags[0] = 1;
    if (flags[at])
        *out = 1;
}

// The sample reads what it wrote, under either name, and so finds the element that is written.
// RUN: through_memory --threads 1 --arg to=0,0 --arg from=same:to --expect to=1,7
kernel void through_memory(device uchar *to, device const uchar *from) {
    threadgroup uchar values[2];
    values[1] = 7;
    to[0] += 1;
    to[1] = values[from[0]];
}
