// FAULT: compute --threads 1 --checks all --arg mode=0 --arg x=2147483647,1 --arg small=0
// FAULT: compute --threads 1 --checks all --arg mode=1 --arg x=7,0 --arg small=0
// FAULT: compute --threads 1 --checks all --arg mode=1 --arg x=-2147483648,-1 --arg small=0
// RUN: compute --threads 1 --checks all --arg mode=2 --arg x=70000,0 --arg small=0 --print small
// FAULT: compute --threads 1 --checks all --arg mode=3 --arg x=65536,0 --arg small=0
// A hash may wrap, as long as no address depends on the lost bits.
// RUN: compute --threads 1 --checks all --arg mode=4 --arg x=3,0 --arg small=0 --print x
#include <metal_stdlib>
using namespace metal;

kernel void compute(constant uint &mode, device int *x, device half *small) {
    if (mode == 0)
        x[0] = x[0] + x[1];
    if (mode == 1)
        x[0] = x[0] / x[1];
    if (mode == 2)
        small[0] = half(float(x[0]));
    if (mode == 3) {
        ushort index = ushort(x[0]);
        x[index] = 0;
    }
    if (mode == 4) {
        uint hash = uint(x[0]) * 2654435761u;
        x[hash & 1] = int(hash >> 16);
    }
}
