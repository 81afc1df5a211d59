// out = a * b for dense float matrices whose rows and columns are multiples of 32, and whose depth is
// one of 8. A group is one SIMD-group, and keeps its tile as four by four matrices.

#include "batch.metal"
#include <metal_stdlib>

using metal::simdgroup_float8x8;

#define EACH_OF_FOUR(action) action(0) action(1) action(2) action(3)
#define EACH_IN_ROW(action, i) action(i, 0) action(i, 1) action(i, 2) action(i, 3)
#define EACH_SUM(action)                                                                           \
    EACH_IN_ROW(action, 0) EACH_IN_ROW(action, 1) EACH_IN_ROW(action, 2) EACH_IN_ROW(action, 3)

kernel void foil_matmul_simdgroup(constant long *sizes [[buffer(0)]],
                                  device float *out [[buffer(1)]],
                                  device const float *a [[buffer(2)]],
                                  device const float *b [[buffer(3)]],
                                  uint3 group [[threadgroup_position_in_grid]]) {
    FOIL_FIND_BATCH(group.z)
    const long row = long(group.y) * 32, column = long(group.x) * 32;
    a += row * depth;
    b += column;
    out += (row * columns) + column;

#define START(i, j)                                                                                \
    simdgroup_float8x8 sum##i##j = metal::make_filled_simdgroup_matrix<float, 8, 8>(0.0f);
    EACH_SUM(START)
    for (long k = 0; k < depth; k += 8) {
#define LOAD(n)                                                                                    \
    simdgroup_float8x8 left##n, right##n;                                                          \
    metal::simdgroup_load(left##n, a + (8 * n * depth) + k, ulong(depth));                         \
    metal::simdgroup_load(right##n, b + (k * columns) + (8 * n), ulong(columns));
        EACH_OF_FOUR(LOAD)
#define ADD(i, j) metal::simdgroup_multiply_accumulate(sum##i##j, left##i, right##j, sum##i##j);
        EACH_SUM(ADD)
    }
#define STORE(i, j)                                                                                \
    metal::simdgroup_store(sum##i##j, out + (8 * i * columns) + (8 * j), ulong(columns));
    EACH_SUM(STORE)
}
