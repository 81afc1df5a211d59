// What the textbook kernels share. All are correct, so no check may report them. Their expected
// values are closed forms, or were computed in Python.
#include <metal_stdlib>
using namespace metal;

#define RELAXED memory_order_relaxed
#define IN_GRID [[thread_position_in_grid]]
#define IN_GROUP [[thread_position_in_threadgroup]]
#define GROUP [[threadgroup_position_in_grid]]
#define LANE [[thread_index_in_simdgroup]]
#define SIMDGROUP [[simdgroup_index_in_threadgroup]]

// A permutation of the numbers below 128.
inline uint shuffled(uint i) {
    return (i * 37 + 11) % 128;
}

inline void sync() {
    threadgroup_barrier(mem_flags::mem_threadgroup);
}
