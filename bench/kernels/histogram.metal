#include <metal_stdlib>
using namespace metal;

// Each threadgroup counts its own 256 elements into 256 bins.
kernel void histogram(device const float *a, device const float *b, device float *out,
                      constant uint &n, uint i [[thread_position_in_grid]],
                      uint t [[thread_position_in_threadgroup]]) {
    threadgroup atomic_uint bins[256];
    atomic_store_explicit(&bins[t], 0, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    atomic_fetch_add_explicit(&bins[uint((a[i] + 2) * 63)], 1, memory_order_relaxed);
    threadgroup_barrier(mem_flags::mem_threadgroup);
    out[i] = atomic_load_explicit(&bins[t], memory_order_relaxed);
}
