#include <metal_stdlib> // Every thread runs an initialiser, and reports point at the variable.
// RUN: shared --threads 64 --group-size 64 --checks race --arg out=zeros:64
kernel void shared(device int *out, uint t [[thread_position_in_grid]]) {
    threadgroup int first = 1,
                    unset;
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    out[t] = first;
}
