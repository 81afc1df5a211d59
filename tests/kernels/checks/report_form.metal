// The whole of a report: the caret, the calls, the first thread and the count.
// FAULT: shift --threads 8,2 --group-size 4,1 --arg data=zeros:13
#include <metal_stdlib>
using namespace metal;

static void put(device float *to, uint index) {
    to[index] = 1;
}

kernel void shift(device float *data, uint2 at [[thread_position_in_grid]]) {
    put(data, at.y * 8 + at.x);
}
