#include <metal_stdlib>
using namespace metal;

// Scales each row to a root mean square of 1. A threadgroup takes one row.
kernel void rms_norm(device float *rows, constant uint &width,
                     uint row [[threadgroup_position_in_grid]],
                     uint t [[thread_index_in_threadgroup]],
                     uint threads [[threads_per_threadgroup]],
                     uint lane [[thread_index_in_simdgroup]],
                     uint simd [[simdgroup_index_in_threadgroup]],
                     uint simds [[simdgroups_per_threadgroup]]) {
    threadgroup float partial[32];
    device float *x = rows + row * width;

    float squares = 0;
    for (uint i = t; i < width; i += threads)
        squares += x[i] * x[i];
    squares = simd_sum(squares);
    if (lane == 0)
        partial[simd] = squares;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    squares = simd_sum(lane < simds ? partial[lane] : 0.0f);

    float scale = rsqrt(squares / width);
    for (uint i = t; i < width; i += threads)
        x[i] *= scale;
}
