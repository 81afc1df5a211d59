// A float compare-exchange compares by value, so its loop never ends once memory holds NaN.
// https://github.com/ml-explore/mlx/pull/3492
// FAULT: multiply --threads 2 --math safe --option timeout=0.2 --arg product=1 --arg x=nan,2
// RUN: multiply -D FIXED --threads 2 --math safe --checks all --arg product=1 --arg x=nan,2
//+ --print product
#include <metal_stdlib>
using namespace metal;

kernel void multiply(device atomic_float *product, const device float *x,
                     uint i [[thread_position_in_grid]]) {
    float seen = atomic_load_explicit(product, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(product, &seen, seen * x[i], memory_order_relaxed,
                                                  memory_order_relaxed)) {
#ifdef FIXED
        if (isnan(seen))
            break;
#endif
    }
}
