#include <metal_stdlib>
using namespace metal;

// Wrong on purpose: the loop needs a barrier.
kernel void sum(device const int *in, device int *out, uint t [[thread_index_in_threadgroup]]) {
    threadgroup int partial[128];
    partial[t] = in[t];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (uint step = 64; step > 0; step /= 2)
        if (t < step)
            partial[t] += partial[t + step];
    if (t == 0)
        *out = partial[0];
}
