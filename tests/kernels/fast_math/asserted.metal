// A use by a checked assert() must not keep a sum from being regrouped, or a product from fusing.
// RUN: k --threads 1 --arg v=16777216,-16777215,0x1.001p0 --print v
// RUN: k --threads 1 --arg v=16777216,-16777215,0x1.001p0 --checks all --print v
#include <metal_stdlib>
using namespace metal;

kernel void k(device float *v) {
    float a = v[0], b = v[1], sum = a + b, square = v[2] * v[2];
    assert(sum > 0);
    assert(square > 0 && v[2] < 9);
    v[0] = sum + 1;
    v[1] = square - 1;
}
