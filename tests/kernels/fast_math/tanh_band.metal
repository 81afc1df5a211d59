// exp(2x) passes 2^126 at 43.67, and overflows at 44.36.
// RUN: edges --threads 5 --arg x=43.5,43.7,44,44.3,44.5 --arg angle=0,inf,-inf,nan,0 --print x --print angle
// RUN: edges --threads 2 --arg x=0,44 --arg angle=0,inf --checks all --print x --print angle
// RUN: edges --threads 2 --arg x=44,44.5 --arg angle=0,inf --checks all --option fast_math=ieee --print x --print angle
// RUN: fixed --threads 5 --arg x=43.5,43.7,44,44.3,44.5 --checks all --print x
#include <metal_stdlib>
using namespace metal;

kernel void edges(device float *x, device float *angle, uint i [[thread_position_in_grid]]) {
    x[i] = tanh(x[i]);
    angle[i] = sin(angle[i]) +
               cos(angle[i]);
}

kernel void fixed(device float *x, uint i [[thread_position_in_grid]]) {
    x[i] = precise::tanh(x[i]);
}
