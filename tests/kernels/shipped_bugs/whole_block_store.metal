// Matrix-vector kernels always stored a whole block of rows.
// https://github.com/ggml-org/llama.cpp/pull/11314
// FAULT: store_rows --groups 2 --arg out=zeros:5 --arg rows=5
// RUN: store_rows -D FIXED --groups 2 --checks all --arg out=zeros:5 --arg rows=5 --print out
#include <metal_stdlib>
using namespace metal;

kernel void store_rows(device float *out, constant uint &rows,
                       uint block [[threadgroup_position_in_grid]]) {
    for (uint row = 4 * block; row < 4 * block + 4; row++) {
#ifdef FIXED
        if (row >= rows)
            break;
#endif
        out[row] = row;
    }
}
