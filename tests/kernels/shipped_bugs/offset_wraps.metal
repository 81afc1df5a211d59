// im2col's offsets wrapped at 32 bits. Here the wrapped offset is in bounds, so nothing else shows.
// https://github.com/ggml-org/ggml/pull/1015
// FAULT: place -D INDEX=uint --threads 3 --checks all --arg out=zeros:3 --arg stride=2147483648
// RUN: place -D INDEX=ulong --threads 3 --checks all --arg out=zeros:3 --arg stride=2147483648
//+ --print out
#include <metal_stdlib>
using namespace metal;

kernel void place(device uint *out, constant uint &stride, uint i [[thread_position_in_grid]]) {
    INDEX offset = INDEX(i) * stride;
    if (i == 2)
        out[offset / stride] = 7;
}
