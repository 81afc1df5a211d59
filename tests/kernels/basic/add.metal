// RUN: add --threads 5 --arg a=iota:5 --arg b=0.5,-1,1e3,0,-4 --arg sum=zeros:6 --print sum
// RUN: add --threads 1000 --group-size 96 --arg a=iota:1000 --arg b=zeros:1000
//+ --arg sum=uninit:1000 --expect sum=iota:1000
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *sum,
                uint i [[thread_position_in_grid]]) {
    sum[i] = a[i] + b[i];
}
