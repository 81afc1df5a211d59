// As floats, 41 * (1 / 41) is just below 1.
// RUN: cells --threads 1 --arg x=41 --arg cell=zeros:6 --print cell
// RUN: cells --threads 1 --arg x=41 --arg cell=zeros:6 --checks all --print cell
// RUN: cells --threads 1 --arg x=41 --arg cell=zeros:6 --checks all --option fast_math=ieee --print cell
// RUN: cells --threads 1 --arg x=50 --arg cell=zeros:6 --checks all --print cell
// RUN: fixed --threads 1 --arg x=41 --arg cell=zeros:3 --checks all --print cell
#include <metal_stdlib>
using namespace metal;

kernel void cells(device const float *x, device int *cell, uint i [[thread_position_in_grid]]) {
    cell[0] = int(floor(x[i] / 41.0f));
    float position = x[i] / 41;
    cell[1] = int(clamp(position, 0.0f, 8.0f));
    if (position >= 1)
        cell[2] = 1;
    cell[3] = int2(float2(x[i], 0) / 41).x;
    cell[4] = trunc(x[i] > 0 ? x[i] / 41 : 0);
    cell[5] = exp2(position) > 1.5f;
}

kernel void fixed(device const float *x, device int *cell, uint i [[thread_position_in_grid]]) {
    cell[0] = int(floor(precise::divide(x[i], 41.0f)));
    {
#pragma METAL fp math_mode(safe)
        cell[1] = int(floor(x[i] / 41.0f));
    }
    {
#pragma clang fp reassociate(off)
        cell[2] = int2(float2(x[i], 0) / 41).x;
    }
}
