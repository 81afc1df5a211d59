// A timestep embedding zeroed the wrong element of an odd row, and left the last one unwritten.
// Thread 0 stands in for the next kernel, which reads the row.
// https://github.com/ggml-org/llama.cpp/pull/15932
// FAULT: embed --threads 2 --group-size 2 --checks all --arg row=uninit:6 --arg size=5
//+ --arg out=zeros:1
// RUN: embed -D FIXED --threads 2 --group-size 2 --checks all --arg row=uninit:6 --arg size=5
//+ --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void embed(device float *row, constant uint &size, device float *out,
                  uint i [[thread_position_in_grid]]) {
    uint pairs = size / 2;
    row[i] = 1;
    row[i + pairs] = 2;
    if (size % 2 == 1 && i == 0) {
#ifdef FIXED
        row[2 * pairs] = 0;
#else
        row[size] = 0;
#endif
    }
    threadgroup_barrier(mem_flags::mem_device);
    if (i == 0) {
        float sum = 0;
        for (uint j = 0; j < size; j++)
            sum += row[j];
        out[0] = sum;
    }
}
