// Row times width overflowed an int in a quantised matrix multiply. `skipped` brings the true
// offset back into a small buffer.
// https://github.com/ml-explore/mlx/pull/2143
// FAULT: read_row -D INDEX=int --threads 1 --checks all --arg x=5,6 --arg row=70000
//+ --arg width=40000 --arg skipped=2799999999
// RUN: read_row -D INDEX=long --threads 1 --checks all --arg x=5,6 --arg row=70000
//+ --arg width=40000 --arg skipped=2799999999 --print x
#include <metal_stdlib>
using namespace metal;

kernel void read_row(device float *x, constant int &row, constant int &width,
                     constant long &skipped) {
    long offset = INDEX(row) * width;
    x[0] = x[offset - skipped];
}
