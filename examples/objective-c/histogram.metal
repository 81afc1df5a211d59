#include <metal_stdlib>
using namespace metal;

// Each threadgroup counts its bytes in threadgroup memory, and then adds its counts to the total.
kernel void histogram(device const uchar *bytes, constant uint &length, device atomic_uint *totals,
                      uint position [[thread_position_in_grid]],
                      uint bin [[thread_index_in_threadgroup]]) {
    threadgroup atomic_uint counts[256];
    atomic_store_explicit(&counts[bin], 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (position < length)
        atomic_fetch_add_explicit(&counts[bytes[position]], 1, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint count = atomic_load_explicit(&counts[bin], memory_order_relaxed);
    atomic_fetch_add_explicit(&totals[bin], count, memory_order_relaxed);
}
