// RUN: scale --threads 3 --arg in.values=1,2,3 --arg in.factor=10 --arg out=zeros:3 --print out
#include <metal_stdlib>
using namespace metal;

enum { values_slot = 5 };

struct Inputs {
    device const int *values [[buffer(values_slot)]];
    constant int &factor;
};

uint position [[thread_position_in_grid]];

int scaled(Inputs in) { return in.values[position] * in.factor; }

kernel void scale(Inputs in, device int *out) { out[position] = scaled(in); }
