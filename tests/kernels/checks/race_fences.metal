// The last threadgroup to finish adds up the others' results. That needs a release and an acquire,
// both at device scope. Each value of `fences` says which two it gets: 0 none, 1 too narrow, 2 right.
// RUN: total --groups 40 --group-size 64 --checks all --arg fences=2,2 --arg parts=uninit:40
//+ --arg done=0 --arg out=0 --print out
// RUN: total --groups 40 --group-size 64 --checks all --arg fences=2,2 --arg parts=uninit:40
//+ --arg done=0 --arg out=0 --print out --option seed=5
// FAULT: total --groups 4 --group-size 64 --checks all --arg fences=0,2 --arg parts=uninit:4
//+ --arg done=0 --arg out=0
// FAULT: total --groups 4 --group-size 64 --checks all --arg fences=2,0 --arg parts=uninit:4
//+ --arg done=0 --arg out=0
// FAULT: total --groups 4 --group-size 64 --checks all --arg fences=1,2 --arg parts=uninit:4
//+ --arg done=0 --arg out=0
// FAULT: total --groups 4 --group-size 64 --checks all --arg fences=2,1 --arg parts=uninit:4
//+ --arg done=0 --arg out=0
#include <metal_stdlib>
using namespace metal;

static void fence(uint kind) {
    if (kind == 1)
        atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_threadgroup);
    if (kind == 2)
        atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);
}

kernel void total(constant uint2 &fences, device uint *parts, device atomic_uint *done,
                  device atomic_uint *out, uint i [[thread_position_in_threadgroup]],
                  uint group [[threadgroup_position_in_grid]],
                  uint groups [[threadgroups_per_grid]]) {
    threadgroup bool is_last;
    if (i == 63)
        parts[group] = group;
    threadgroup_barrier(mem_flags::mem_device);
    if (i == 0) {
        fence(fences.x);
        is_last = atomic_fetch_add_explicit(done, 1, memory_order_relaxed) == groups - 1;
        fence(fences.y);
    }
    threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup);
    if (is_last && i < groups)
        atomic_fetch_add_explicit(out, parts[i], memory_order_relaxed);
}
