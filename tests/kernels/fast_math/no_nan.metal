// In fast mode a value equals itself. isnan looks at the bits, and relaxed mode keeps NaN.
// RUN: test --threads 1 --arg x=nan --arg h=nan --arg is=zeros:4 --print is
// RUN: test --threads 1 --arg x=nan --arg h=nan --arg is=zeros:4 --checks all --print is
// RUN: test --threads 1 --arg x=1 --arg h=1 --arg is=zeros:4 --checks all --print is
// RUN: test --threads 1 --arg x=nan --arg h=nan --arg is=zeros:4 --checks all --math relaxed --print is
// RUN: test --threads 1 --arg x=nan --arg h=nan --arg is=zeros:4 --checks all --option fast_math=ieee --print is
#include <metal_stdlib>
using namespace metal;

kernel void test(device const float *x, device const half *h, device int *is) {
    is[0] = x[0] != x[0];
    is[1] = !(h[0] >= h[0]);
    float2 v = x[0];
    is[2] = (v != v).y;
    is[3] = isnan(x[0]);
}
