// More threads were launched than the threadgroup array had slots.
// https://github.com/JuliaGPU/Metal.jl/issues/616
// FAULT: rotate_pairs -D SLOTS=64 --threads 128 --group-size 128 --arg x=iota:128
// RUN: rotate_pairs -D SLOTS=128 --threads 128 --group-size 128 --checks all --arg x=zeros:128
//+ --expect x=iota:128
#include <metal_stdlib>
using namespace metal;

kernel void rotate_pairs(device uint *x, uint i [[thread_position_in_grid]]) {
    threadgroup uint slots[SLOTS];
    slots[i] = i ^ 1;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    x[i] = slots[i ^ 1];
}
