/* Portable kernels: the user's own code over a range of any rank, with 64-bit indices.
 * Arrays arrive as the views of <foil/kernel.h>, and must be aligned for their type. */
#ifndef FOIL_PARALLEL_H
#define FOIL_PARALLEL_H

#include <foil/launch.h>
#include <foil/reduce.h>

FOIL_BEGIN_DECLS

typedef struct foil_ndrange_desc {
    foil_pipeline *pipeline; /* takes `constant foil::ndrange<RANK> &` in buffer slot 0 */
    foil_shape range;        /* padded to whole groups; an empty one launches nothing */
    foil_shape group_size;   /* of the same rank, or rank 0 to have it chosen */
    /* For slots 1, 2... in order. An array suits `constant foil::view<T, RANK> &`, or a device
     * pointer if it is contiguous. A scalar, or an array of rank 0 that is only read, is converted
     * to its parameter's type. */
    foil_inputs inputs;
    const foil_argument *arguments; /* anything else, such as threadgroup memory */
    int64_t argument_count;
    foil_queue *queue; /* NULL for the calling thread's default queue */
    uint64_t reserved[8];
} foil_ndrange_desc;

/* Splits a range that is beyond Metal's limits into several launches. */
foil_status foil_launch_ndrange(const foil_ndrange_desc *desc);

typedef struct foil_parallel_desc {
    foil_shape range;
    foil_indices start, step; /* optional: index n runs over start + step * (0, 1...) */
    /* MSL that sees the inputs, and its position as the longs `i0`, `i1`..., the first three of
     * which are also `i`, `j` and `k`. A loop's is statements, and a reduction's gives a term. */
    const char *body;
    foil_inputs inputs;
    foil_op op; /* these three are for reductions, and as in foil_reduce_desc */
    const char *combine;
    foil_value init;
    const char *preamble;
    bool fast_math;
    uint64_t reserved[8];
} foil_parallel_desc;

/* Runs the body once for each position, in no order. */
foil_status foil_parallel_for(foil_device *device, foil_shape range, const char *body,
                              foil_inputs inputs);
foil_status foil_parallel_for_with(foil_device *device, const foil_parallel_desc *desc);

/* Combines the terms, in row-major order, into the one element of `out`. */
foil_status foil_parallel_reduce(foil_array *out, foil_op op, foil_shape range, const char *body,
                                 foil_inputs inputs);
foil_status foil_parallel_reduce_with(foil_array *out, const foil_parallel_desc *desc);

FOIL_END_DECLS

#endif
