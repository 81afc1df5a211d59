// Constants that derive from function constants, and tables that point at other tables.
// RUN: look --threads 4 --constant size=5 --arg out=zeros:4 --print out
// REFUSE: look --threads 4 --arg out=zeros:4
#include <metal_stdlib>
using namespace metal;

constant int size [[function_constant(0)]];
constant int extra [[function_constant(1)]];
constant int padded = (size + 3) / 4 * 4;
constant int bonus = is_function_constant_defined(extra) ? extra : 1000;

constant int odd[] = {1, 3, 5}, even[] = {2, 4, 6};
constant int *constant rows[] = {odd, even + 1};

kernel void look(device int *out, uint i [[thread_position_in_grid]]) {
    out[i] = bonus + 10 * padded + rows[i % 2][i / 2];
}
