// out = a * b for dense matrices of FOIL_TYPE0, in tiles of 32 by 32. A group is four SIMD-groups,
// and each thread sums eight rows of one column.

#include "batch.metal"
#include <foil/kernel/complex.h>

typedef FOIL_TYPE0 number;
enum { tile = 32, rows_each = 8 };

#define EACH_ROW(action) action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)

kernel void foil_matmul(constant long *sizes [[buffer(0)]], device number *out [[buffer(1)]],
                        device const number *a [[buffer(2)]], device const number *b [[buffer(3)]],
                        uint3 group [[threadgroup_position_in_grid]],
                        uint3 place [[thread_position_in_threadgroup]]) {
    threadgroup number a_tile[tile * tile];
    threadgroup number b_tile[tile * tile];
    FOIL_FIND_BATCH(group.z)
    const long lane = place.x, tile_row = long(place.y) * rows_each;
    const long first_row = (long(group.y) * tile) + tile_row, column = (long(group.x) * tile) + lane;

#define START(n) number sum##n = number(0);
    EACH_ROW(START)
    for (long first = 0; first < depth; first += tile) {
        for (long row = 0; row < rows_each; row++) {
            number from_a = number(0), from_b = number(0);
            if (first_row + row < rows && first + lane < depth)
                from_a = a[((first_row + row) * depth) + first + lane];
            if (first + tile_row + row < depth && column < columns)
                from_b = b[((first + tile_row + row) * columns) + column];
            a_tile[((tile_row + row) * tile) + lane] = from_a;
            b_tile[((tile_row + row) * tile) + lane] = from_b;
        }
        metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
        for (long k = 0; k < tile; k++) {
            const number from_b = b_tile[(k * tile) + lane];
#define ADD(n) sum##n = sum##n + (a_tile[((tile_row + n) * tile) + k] * from_b);
            EACH_ROW(ADD)
        }
        metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);
    }
#define STORE(n)                                                                                   \
    if (first_row + n < rows && column < columns)                                                  \
        out[((first_row + n) * columns) + column] = sum##n;
    EACH_ROW(STORE)
}
