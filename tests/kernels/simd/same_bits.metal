// Collectives move denormals and NaN payloads alike on both executors, and so does folding.
// RUN: scan --math safe --threads 4 --arg x=5,0,0,0 --print x
// RUN: half_sum --math safe --threads 2 --arg x=32257,0 --print x
// RUN: fold --math safe --threads 1 --arg x=2143363909,0 --print x
#include <metal_stdlib>
using namespace metal;

// Lane 1 gets lane 0's denormal with no arithmetic. The lanes after it get sums, which flush it.
kernel void scan(device uint *x, uint i [[thread_position_in_grid]]) {
    x[i] = as_type<uint>(simd_prefix_exclusive_sum(as_type<float>(x[i])));
}

kernel void half_sum(device ushort *x, uint i [[thread_position_in_grid]]) {
    x[i] = as_type<ushort>(simd_sum(as_type<half>(x[i])));
}

kernel void fold(device uint *x) {
    uint nan = 0x7fc12345;
    x[1] = as_type<uint>(as_type<float>(nan) + 1.0f);
    x[0] = as_type<uint>(as_type<float>(x[0]) + 1.0f);
}
