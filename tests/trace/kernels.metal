#include <metal_stdlib>
using namespace metal;

kernel void copy(device float *out, device const float *in, uint i [[thread_position_in_grid]]) {
    out[i] = in[i];
}

// Stands for a device that gets one element of one step wrong by some ULP.
constant uint3 error [[function_constant(0)]];
kernel void advance(device float *state, constant uint &step, uint i [[thread_position_in_grid]]) {
    const float next = state[i] + 0.25f;
    state[i] = as_type<float>(as_type<uint>(next) + (step == error.x && i == error.y ? error.z : 0));
}

struct particle {
    char kind;
    half2 spin;
    float3 position;
};
kernel void copy_particles(device particle *out, device const uint *in,
                           uint i [[thread_position_in_grid]]) {
    ((device uint *)out)[i] = in[i];
}

struct job {
    device const float *from;
    device float *to;
    device float *end;
};
kernel void through_pointers(device job &work, uint i [[thread_position_in_grid]]) {
    work.to[i] = work.from[i] * 2;
    if (i == 0)
        work.end = work.to + 3;
}

kernel void reverse_groups(device uint *data, threadgroup uint *shared,
                           uint i [[thread_position_in_grid]],
                           uint k [[thread_position_in_threadgroup]]) {
    shared[k] = data[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    data[i] = shared[3 - k];
}
