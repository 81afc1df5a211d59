/* Apple's layout of a simdgroup_matrix over the lanes. */
#ifndef FOIL_RUNTIME_MATRIX_H
#define FOIL_RUNTIME_MATRIX_H

#include <stdint.h>

enum { MATRIX_SIZE = 8 };

/* The lane that holds an element of an 8x8 matrix. It is that lane's element `column % 2`. */
static inline uint32_t emu_matrix_lane(uint32_t row, uint32_t column) {
    return (row & 4) << 2 | (column & 4) << 1 | (row & 3) << 1 | (column & 2) >> 1;
}

static inline uint32_t emu_matrix_row(uint32_t lane) {
    return (lane & 16) >> 2 | (lane & 6) >> 1;
}

static inline uint32_t emu_matrix_column(uint32_t lane) {
    return (lane & 8) >> 1 | (lane & 1) << 1;
}

#endif
