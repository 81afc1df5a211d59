/* Walks: one launch of a generated kernel over a shape. kernels/plan.h describes how it is cut. */
#ifndef FOIL_ARRAY_WALK_H
#define FOIL_ARRAY_WALK_H

#include "array/kernels/plan.h"
#include "array/operand.h"
#include "support/hash.h"
#include "support/text.h"

#include <foil/pipeline.h>

/* The text of a kernel. Each piece is an expression, or statements that end in `return`. */
typedef struct {
    const char *kernel; /* its name, for reports and traces */
    const char *term;
    const char *term_name; /* for diagnostics; NULL for "expression" */
    array_type result;     /* of the term; NULL if it is statements that give nothing */
    const char *library;   /* a file of kernels/ that the text needs, or NULL */
    const char *preamble;
    const char *key, *less; /* for kernels/merge.metal, over elements of type `ordered` */
    array_type ordered;
    const char *combine; /* for a fold of `total`; NULL for the built-in operators */
    array_type total;    /* NULL for a map */
    bool is_from_user;   /* if not, structs need no declaration, and their fields are hidden */
    bool fast_math;
    bool is_deduced;  /* the term returns whatever type it has, and `result` is NULL */
    bool skips_empty; /* where the term is an empty member, the last input stands in */
} walk_recipe;

typedef struct {
    const walk_recipe *recipe;
    array_shape shape;       /* the lanes lie along the last axis, and steps along the one before */
    array_operand *operands; /* the kernel's own, and then those that the term takes */
    int64_t count, own_count;
    int64_t lane_tile, step_tile;
    int64_t fold_flags, fold_operator;
    bool is_flat; /* walk_launch decides */
} array_walk;

/* Copies the operands into memory that the next walk reuses, and broadcasts them to the shape. */
foil_status walk_begin(array_call *call, array_walk *walk, operand_list own, operand_list inputs);

/* Whether it has a stride for each of the walk's axes. */
static inline bool operand_moves(const array_operand *operand) {
    return operand->kind == OPERAND_ARRAY || operand->kind == OPERAND_INDEX;
}

void walk_insert_axis(array_walk *walk, int axis);
void walk_move_last(array_walk *walk, axis_set axes);

/* Shortens the axes from `first` up to `end`: drops those of length 1, and joins those that every
 * operand steps through evenly. Before that, it orders them as `lead` lies in memory, unless that
 * is NULL. At least one axis remains. Gives the new end. */
int walk_simplify(array_walk *walk, int first, int end, const array_operand *lead);

foil_status walk_launch(array_call *call, array_walk *walk);

/* Where each operand's record is in the table: `*at` moves past the record that it gives. */
int64_t walk_record(const array_operand *operand, int64_t *at);

/* Whether a bound pointer is at the first element. If not, the record has the distance to that. */
static inline bool walk_binds_exactly(const array_walk *walk, const array_operand *operand) {
    return walk->is_flat && operand->kind == OPERAND_ARRAY;
}

/* The arrays and views past this many are reached by address. */
enum { WALK_BOUND_ARRAYS = 30 };

/* In source.c. */
foil_status walk_pipeline(array_call *call, const array_walk *walk, foil_pipeline **pipeline);

/* Covers all that a walk's source depends on, and is much cheaper. */
hash128 source_key(const array_walk *walk);

/* Writes a deduced term, and names its type `foil_deduced`. */
void source_write_deduced(text_buffer *text, const array_walk *walk);

#endif
