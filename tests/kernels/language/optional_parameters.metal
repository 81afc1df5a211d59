// Two parameters share a slot, and function constants choose between them.
// RUN: pick --threads 1 --constant mode=1 --constant slot=4 --arg narrow=7 --arg out=0 --print out
// RUN: pick --threads 1 --constant slot=4 --arg wide=2.5 --arg out=0 --print out
// REFUSE: pick --threads 1 --constant slot=0 --arg wide=2.5 --arg out=0
#include <metal_stdlib>
using namespace metal;

constant int mode [[function_constant(0)]];
static constexpr constant uint slot [[function_constant(1 + 1)]];
constant bool is_narrow = is_function_constant_defined(mode) && mode == 1;
constant float3 unused = normalize(float3(1, 2, 3));
constant bool is_wide = !is_narrow;

kernel void pick(device const short *narrow [[buffer(0), function_constant(is_narrow)]],
                 device const float *wide [[buffer(0)]] [[function_constant(is_wide)]],
                 device float *out [[buffer(slot)]]) {
    *out = is_narrow ? *narrow : *wide;
}
