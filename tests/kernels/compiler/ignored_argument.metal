// A read of an absent or unbound argument is no fault if nothing uses its value.
// RUN: fill --threads 1 --constant scaled=false --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

constant bool scaled [[function_constant(0)]];

struct Scale {
    float by, offset;
    Scale(float factor, float shift) : by(factor), offset(shift) {}
};

kernel void fill(device float *out, constant float *factor [[function_constant(scaled)]],
                 device const float *unbound) {
    const Scale scale(*factor, *unbound);
    *out = scaled ? scale.by + scale.offset : 1.0f;
}
