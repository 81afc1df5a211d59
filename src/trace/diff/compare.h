/* Compares one argument in two runs, scalar by scalar, holding a few chunks at a time. */
#ifndef FOIL_TRACE_COMPARE_H
#define FOIL_TRACE_COMPARE_H

#include "core/tolerance.h"
#include "trace/format/contents.h"
#include "trace/format/layout.h"

/* Bucket n counts errors of more than 2^(n-1) ULP, up to 2^n. The last two count larger ones, and
 * NaN or infinity against anything else. */
enum { ULP_POWERS = 25, ULP_LARGER = ULP_POWERS, ULP_NOT_FINITE, ULP_BUCKETS, MAP_CELLS = 128 };

typedef struct {
    const contents *now;
    const contents *before; /* to ignore what neither run wrote; may be NULL */
    int64_t offset;
} compare_side;

typedef struct {
    compare_side a, b;
    const layout *layout;
    int64_t from, to; /* counted from each side's offset */
    tolerance tolerance;
} compare_task;

typedef struct {
    int64_t count;     /* scalars that differ beyond the tolerance */
    int64_t tolerated; /* and within it */

    /* The first that differs. */
    char *path;
    int64_t offset;
    char a[NUMBER_TEXT_SIZE], b[NUMBER_TEXT_SIZE];

    /* Over all the unequal ones. The first two cover integers too. */
    double max_absolute, max_relative;
    uint64_t max_ulp;
    int64_t histogram[ULP_BUCKETS];

    int64_t from, to, cell_size;
    uint32_t map[MAP_CELLS]; /* `count`, for each `cell_size` bytes */
} difference;

/* Free `path` whatever this returns. */
foil_status compare_bytes(const compare_task *task, difference *found);

#endif
