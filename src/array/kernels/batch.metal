// For matrix products. `sizes` has the rows, columns and depth, the number of batch axes, and then
// for each of those its size and the strides of both factors. The output is dense.
#pragma once

#define FOIL_FIND_BATCH(batch)                                                                     \
    const long rows = sizes[0], columns = sizes[1], depth = sizes[2];                              \
    out += batch * rows * columns;                                                                 \
    for (long axis = sizes[3] - 1, rest = batch; rest != 0; axis--) {                              \
        constant long *own = sizes + 4 + (3 * axis);                                               \
        a += rest % own[0] * own[1];                                                               \
        b += rest % own[0] * own[2];                                                               \
        rest /= own[0];                                                                            \
    }
