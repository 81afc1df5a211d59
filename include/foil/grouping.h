/* Grouping: totals by index, by bin and by key, and order statistics.
 *
 * The order in which floats are combined depends on the shapes and the indices alone, so results
 * repeat from run to run. A union's empty members are skipped, as indices and as values. */
#ifndef FOIL_GROUPING_H
#define FOIL_GROUPING_H

#include <foil/copy.h>
#include <foil/reduce.h>

FOIL_BEGIN_DECLS

typedef struct foil_scatter_desc {
    foil_op op;
    int axis; /* as for foil_scatter */
    const foil_array *indices;
    foil_value values; /* broadcasts; an output of integers has each cast to its type first */
    bool skip_outside; /* an index outside the axis is skipped, so the call need not wait */
    uint64_t reserved[8];
} foil_scatter_desc;

/* Combines values[i, j..., k] into out[i, indices[j...], k], however often an index repeats. Unless
 * `skip_outside` is set, it waits to check the indices. */
foil_status foil_scatter_reduce(foil_array *out, foil_op op, int axis, const foil_array *indices,
                                foil_value values);
foil_status foil_scatter_reduce_with(foil_array *out, const foil_scatter_desc *desc);

/* Sets each element of a vector to the number of `indices` that name it, or to the sum of their
 * `weights` unless that is NULL. It waits to check them. A FOIL_RESULT ends at the largest. */
foil_status foil_bincount(foil_array *out, const foil_array *indices, const foil_array *weights);

typedef struct foil_histogram_desc {
    int64_t bins;              /* of equal width; 0 for the output's length */
    double low, high;          /* both 0 for the least and greatest finite values, which waits */
    const foil_array *edges;   /* replaces those three: a rising vector, which it waits to check */
    const foil_array *weights; /* optional; broadcasts to the array's shape */
    uint64_t reserved[8];
} foil_histogram_desc;

/* Counts the values in each bin. A bin includes its lower edge, and the last its upper edge too.
 * Values outside every bin, and NaN, are left out. Integers are compared as int64, unless they are
 * uint64, `edges` are floats or the range reaches 2^62. All else is compared as float32. */
foil_status foil_histogram(foil_array *out, const foil_array *array, int64_t bins, double low,
                           double high);
foil_status foil_histogram_with(foil_array *out, const foil_array *array,
                                const foil_histogram_desc *desc);

/* The next two wait, and make their results as FOIL_RESULT does. Values are distinct if a sort
 * tells them apart: all NaNs are one value, the zeros are two, and so is each empty member one. */

/* The distinct values in rising order, and unless `counts` is NULL, how often each occurs. */
foil_status foil_unique(const foil_array *array, foil_array **values, foil_array **counts);

/* Reduces the values that have equal keys, wherever they are. `keys` has the shape of the leading
 * axes of `values`. Row n of `totals` belongs to the nth of the `distinct` keys, which rise. */
foil_status foil_reduce_by_key(foil_op op, const foil_array *keys, const foil_array *values,
                               foil_array **distinct, foil_array **totals);

/* The first `k` of a falling or a rising sort along an axis, and where on it they were. So NaN and
 * empty members come last, and of equal values the earlier first. Either output may be NULL. */
foil_status foil_top_k(foil_array *values, foil_array *positions, const foil_array *array,
                       int64_t k, int axis);
foil_status foil_bottom_k(foil_array *values, foil_array *positions, const foil_array *array,
                          int64_t k, int axis);

/* These are shaped as a reduction is, and interpolate linearly in float32. A NaN, or no numbers at
 * all, gives NaN. `q` is from 0 to 1. A vector of them adds a first axis to the output, and makes
 * the call wait to check it. One of rank 0 is not checked, and gives NaN if it is out of range. */
foil_status foil_quantile(foil_array *out, const foil_array *array, foil_value q,
                          foil_indices axes);
foil_status foil_median(foil_array *out, const foil_array *array, foil_indices axes);

FOIL_END_DECLS

#endif
