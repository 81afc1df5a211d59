/* The steps that every operation is made of. They trust their arguments, and cope with operands
 * that overlap or are not aligned. */
#ifndef FOIL_ARRAY_RUN_H
#define FOIL_ARRAY_RUN_H

#include "array/result.h"
#include "array/walk.h"

#include <foil/reduce.h>

/* In map.c. */

/* Stores the recipe's term in each element of `out`, whose type is the recipe's result. */
foil_status run_map(array_call *call, walk_recipe recipe, const array_span *out,
                    operand_list inputs);

/* Runs statements at each position. `weight` is roughly how many elements one of them handles. */
foil_status run_loop(array_call *call, const walk_recipe *recipe, const array_shape *shape,
                     int64_t weight, operand_list inputs);

/* Replaces each input that is not aligned, or that writing `out` could spoil, with a copy. */
foil_status detach_inputs(array_call *call, const array_span *out, operand_list inputs);

/* In deduce.c. The type that a user's term has. */
foil_status deduce_type(array_call *call, walk_recipe recipe, operand_list inputs,
                        array_type *type);

/* In move.c. */

/* Copies or converts. `from` broadcasts. */
foil_status run_move(array_call *call, const array_span *to, const array_span *from);
foil_status run_fill(array_call *call, const array_span *to, const array_scalar *value);

/* Replaces a span with a dense temporary copy of that type: always, or only if it is not one. */
foil_status make_copy(array_call *call, array_span *span, array_type type);
foil_status make_dense(array_call *call, array_span *span, array_type type);

/* Gives `out` if it is dense and of that type, and else a temporary to move into it afterwards. */
foil_status dense_target(array_call *call, const array_span *out, array_type type,
                         array_span *target);

/* An array that broadcasts to `shape`, or a scalar in a temporary, as a span of that type. */
foil_status value_as_span(array_call *call, const char *what, foil_value value, array_type type,
                          const array_shape *shape, array_span *span);

/* Host data is dense, with a union's selectors last. Reading waits. */
foil_status run_read(array_call *call, const array_span *from, void *data);
foil_status run_write(array_call *call, const array_span *to, const void *data);
foil_status run_write_scalar(array_call *call, const array_span *to, const array_scalar *value);

/* In fold.c. */

typedef struct {
    walk_recipe recipe; /* with its `total` set */
    operand_list inputs;
    array_shape shape;
    axis_set axes;
    int op;         /* a FOIL_FOLD operator, unless the recipe has `combine` */
    bool any_order; /* the operator commutes */
    bool scan, exclusive;
    const array_scalar *init; /* needed by an empty reduction and by an exclusive scan */
} fold_job;

/* A reduction's `out` keeps the folded axes, with length 1. The totals are converted to its type.
 */
foil_status run_fold(array_call *call, const fold_job *job, const array_span *out);

/* Folds every axis, and waits for the total. */
foil_status run_fold_to_host(array_call *call, const fold_job *job, void *total);

/* The job's operator over one of Foil's own terms, in any order, from a total of zero. */
foil_status run_fold_from_zero(array_call *call, fold_job job, const char *term, array_type total,
                               const array_span *out);

/* Replaces each element of a vector of integers with the sum of those before it. */
foil_status run_sums_before(array_call *call, const array_span *counts);

/* Waits, and gives the least or the greatest of a term over a shape that is not empty. */
foil_status run_extreme_to_host(array_call *call, int op, const char *term, array_operand input,
                                array_type total, void *extreme);

/* In reduce.c. */

/* The shape with the axes kept at length 1. */
array_shape reduced_shape(const array_shape *shape, axis_set axes);

/* Checks a reduction's output, which may lack the reduced axes, and gives it those. A pending one
 * is settled first, as `type`. */
foil_status fit_reduced(array_call *call, const char *what, array_span *out, array_type type,
                        const array_shape *shape, axis_set axes);

/* A user's reduction or scan, in place of the inputs and axes that `desc` has. */
typedef struct {
    const foil_reduce_desc *desc;
    const char *term_name;
    operand_list inputs; /* with room for one more */
    array_shape shape;
    axis_set axes;
    bool scan;
} reduction;
foil_status run_reduction(array_call *call, const reduction *task, const array_span *out);

/* The type for its output: the one that `out` has, or else the one that suits the terms. */
foil_status reduction_type(array_call *call, const reduction *task, const array_span *out,
                           array_type *type);

/* In find.c. */

/* The places where a condition holds, which are counted before they are listed. */
typedef struct {
    array_span flags, before; /* `before` has the count of hits ahead of each part of the flags */
    int64_t count;
} hit_list;

/* Waits. The recipe's term is the condition. */
foil_status hits_count(array_call *call, walk_recipe recipe, const array_shape *shape,
                       operand_list inputs, hit_list *hits);

/* Stores their row-major positions in a dense vector of int64 or uint32. */
foil_status hits_store(array_call *call, const hit_list *hits, const array_span *positions);

/* Both, into a temporary of int64. */
foil_status run_findall(array_call *call, walk_recipe recipe, const array_shape *shape,
                        operand_list inputs, array_span *positions);

/* Waits, and gives the first of them, or -1. */
foil_status run_findfirst(array_call *call, walk_recipe recipe, const array_shape *shape,
                          operand_list inputs, int64_t *position);

#endif
