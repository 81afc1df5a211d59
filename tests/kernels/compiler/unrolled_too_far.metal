// Unrolling makes the bad index a constant. It is still reported, and reads 0.
// FAULT: total --threads 1 --arg out=zeros:1 --print out
#include <metal_stdlib>
using namespace metal;

kernel void total(device int *out) {
    int values[4] = {1, 2, 3, 4}, sum = 0;
    for (int i = 0; i <= 4; i++)
        sum += values[i];
    *out = sum;
}
