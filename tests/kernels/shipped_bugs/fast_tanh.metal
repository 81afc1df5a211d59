// Fast tanh overflows to NaN in GELU.
// https://github.com/pytorch/pytorch/issues/186278
// RUN: gelu -D TANH=fast::tanh --threads 1 --arg x=10.5 --print x
// RUN: gelu -D TANH=precise::tanh --threads 1 --checks all --arg x=10.5 --print x
#include <metal_stdlib>
using namespace metal;

kernel void gelu(device float *x) {
    float v = x[0];
    x[0] = 0.5f * v * (1 + TANH(0.7978846f * (v + 0.044715f * v * v * v)));
}
