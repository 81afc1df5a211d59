// A lane that skips a shuffle's branch still gives its value, and the check still reports that.
// RUN: scan --threads 8 --arg x=iota:8 --print x
// RUN: scan --threads 8 --arg x=iota:8 --print x --checks uninitialized
// With `strict` it gives 0, so lane 1 misses lane 0, and lane 2 gets only lane 1.
// RUN: scan --threads 3 --arg x=1,10,100 --print x --option guarded_shuffles=strict
// FAULT: scan --threads 2 --arg x=-1,-1 --checks inactive-lane
#include <metal_stdlib>
using namespace metal;

kernel void scan(device int *x, uint lane [[thread_index_in_simdgroup]]) {
    int sum = x[lane];
    for (uint distance = 1; distance < 32; distance *= 2)
        if (lane >= distance)
            sum += simd_shuffle_up(sum, distance);
    x[lane] = sum;
}
