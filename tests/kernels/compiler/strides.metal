// One address pattern under strides that suit vectors and strides that do not: 0, negative,
// and an index that wraps round.
// RUN: walk --threads 32 --arg x=iota:256 --arg start=3 --arg stride=2 --arg out=zeros:1 --print out
// RUN: walk --threads 32 --arg x=iota:256 --arg start=3 --arg stride=0 --arg out=zeros:1 --print out
// RUN: walk --threads 32 --arg x=iota:256 --arg start=200 --arg stride=-20 --arg out=zeros:1
//+ --print out
// RUN: wrap --threads 32 --arg x=iota:256 --arg start=240 --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void walk(device const int *x, constant int &start, constant int &stride, device int *out,
                 uint lane [[thread_index_in_simdgroup]]) {
    *out = simd_sum(x[start + int(lane / 8) * stride + int(lane % 8)] * int(lane));
}

kernel void wrap(device const int *x, constant uint &start, device int *out,
                 uint lane [[thread_index_in_simdgroup]]) {
    *out = simd_sum(x[uchar(start + lane)] * int(lane));
}
