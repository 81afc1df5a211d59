/* Reductions, scans, statistics and comparisons.
 *
 * A reduction's output has the input's shape with the reduced axes left out, or kept with length 1.
 * Its type is the caller's choice. Integers accumulate in 64 bits and wrap, and floats in float32.
 * Several axes act as one, in row-major order.
 *
 * Built-in operators take the numbers in a union and skip its empty members, unless the output is
 * a union too: then an empty member propagates, and any and all have three-valued logic. */
#ifndef FOIL_REDUCE_H
#define FOIL_REDUCE_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

typedef enum foil_op {
    FOIL_OP_SUM = 0,
    FOIL_OP_PRODUCT = 1,
    FOIL_OP_MIN = 2, /* both propagate NaN, put -0 below +0, and need `init` if empty */
    FOIL_OP_MAX = 3,
    FOIL_OP_AND = 4, /* these three are bitwise */
    FOIL_OP_OR = 5,
    FOIL_OP_XOR = 6,
    FOIL_OP_ANY = 7, /* these three take whatever is not zero as true */
    FOIL_OP_ALL = 8,
    FOIL_OP_COUNT = 9
} foil_op;

typedef struct foil_reduce_desc {
    const char *expression; /* gives each term; NULL for the elements of the only input */
    foil_inputs inputs;     /* they broadcast against each other */
    foil_indices axes;
    foil_op op;
    /* Replaces `op`: an expression in `a` (the earlier) and `b`, both of the output's type. It must
     * be associative, and need not be commutative. An empty reduction then needs `init`. */
    const char *combine;
    foil_value init; /* optional; applied once, before the first term */
    bool exclusive;  /* a scan leaves out each element's own term, and starts with `init` */
    const char *preamble;
    bool fast_math;
    uint64_t reserved[8];
} foil_reduce_desc;

foil_status foil_reduce(foil_array *out, foil_op op, const foil_array *array, foil_indices axes);
foil_status foil_reduce_with(foil_array *out, const foil_reduce_desc *desc);

/* Reduces over every axis, waits, and stores one element of `type`, which may be FOIL_F64. */
foil_status foil_reduce_to_host(foil_op op, const foil_array *array, foil_type type, void *result);

/* Running results, in the input's shape. The shorthand is inclusive. */
foil_status foil_scan(foil_array *out, foil_op op, const foil_array *array, foil_indices axes);
foil_status foil_scan_with(foil_array *out, const foil_reduce_desc *desc);

foil_status foil_extrema(foil_array *min, foil_array *max, const foil_array *array,
                         foil_indices axes);

/* The position, within the reduced axes, of the first extreme or the first NaN. */
foil_status foil_argmin(foil_array *out, const foil_array *array, foil_indices axes);
foil_status foil_argmax(foil_array *out, const foil_array *array, foil_indices axes);

/* The spread is divided by the count less `correction`: 0 for a population, 1 for a sample. Where
 * that leaves nothing, the result is NaN. */
foil_status foil_mean(foil_array *out, const foil_array *array, foil_indices axes);
foil_status foil_variance(foil_array *out, const foil_array *array, foil_indices axes,
                          int64_t correction);
foil_status foil_standard_deviation(foil_array *out, const foil_array *array, foil_indices axes,
                                    int64_t correction);

/* These wait, and give false for different shapes. Equal is ==. Identical also takes NaN as equal
 * to NaN, and tells -0 from +0. Structs compare by field, and unions by selector and member. An
 * integer and a float compare by their exact values. */
foil_status foil_equal(const foil_array *a, const foil_array *b, bool *equal);
foil_status foil_identical(const foil_array *a, const foil_array *b, bool *identical);

/* Whether each pair is equal or has |a - b| <= atol + rtol * max(|a|, |b|), in float32. Two
 * integers are subtracted before they are rounded. */
foil_status foil_approx_equal(const foil_array *a, const foil_array *b, double rtol, double atol,
                              bool *close);

FOIL_END_DECLS

#endif
