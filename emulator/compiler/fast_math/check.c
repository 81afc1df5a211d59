/* The `fast-math` check, for results that a rewrite changes by more than rounding. Each result that
 * leaves the graph is also computed as written, from the same inputs.
 *
 * Two orders of one sum differ a little, and if its operands nearly cancel, that is large beside
 * the result. So the difference must be a noticeable part of all of these:
 *
 *   - the result;
 *   - the running error bound, over the unit roundoff, of whichever order is the more accurate;
 *   - the smallest operand other than 0, with products multiplied out. This asks that some operand
 *     be lost, so it does not apply where the rewrite has cancelled terms.
 *
 * The first test comes first, and the bytecode computes the others only when it passes. */
#include "emulator/compiler/fast_math/terms.h"

#include <math.h>

/* What part is noticeable, and what is too small to notice at all. */
static const struct {
    double part, negligible;
} limits[] = {{0x1p-10, 0x1p-100}, {0x1p-5, 0x1p-14}}; /* by `is_half` */

/* An operand of a sum counts as at least this. Ordinary code loses smaller ones with no harm, as
 * `x - max - log(sum)` does when one x stands out. */
#define SMALLEST_OPERAND 0x1p-4

void fast_math_report(ir_builder *b, ir_value *condition, site_effect effect, term_blame blame,
                      ir_value *result, ir_value *as_written) {
    const ir_site site = {.kind = SITE_FAST_MATH,
                          .location = b->location,
                          .licence = blame.licence,
                          .effect = effect};
    const ir_site cause = {.kind = SITE_FAST_MATH, .location = blame.location};
    ir_value *number = ir_constant(b->fn, 32, (uint64_t)ir_add_site(b->fn, site));
    ir_value *x = ir_resize(b, result, 64, true), *y = ir_resize(b, as_written, 64, true);
    ir_emit(b, IR_REPORT, 0, 0,
            IR_ARGS(condition, number, x, y,
                    ir_constant(b->fn, 32, (uint64_t)ir_add_site(b->fn, cause))));
}

static ir_value *magnitude(ir_builder *b, ir_value *x) {
    return ir_with_constant(b, IR_AND, x, ir_sign_bit(32) - 1);
}

static ir_value *size_of(ir_builder *b, const term *each) {
    return magnitude(b, term_wide(b, each));
}

/* In these two, NULL stands for 0. */
static ir_value *plus(ir_builder *b, ir_value *x, ir_value *y) {
    return x && y ? ir_binary(b, IR_FADD, x, y) : x ? x : y;
}

static ir_value *scaled(ir_builder *b, ir_value *x, ir_op op, const term *by) {
    return x ? ir_binary(b, op, x, size_of(b, by)) : NULL;
}

static ir_value *smaller(ir_builder *b, ir_value *x, ir_value *y) {
    return ir_select(b, ir_binary(b, IR_FLT, y, x), y, x);
}

/* Half has so few digits that ordinary sums lose operands, so these count in full. */
static ir_value *inherited_error(ir_builder *b, const term *each) {
    const term *x = each->x, *y = each->y;
    ir_value *from_x = x->error, *from_y = y->error;
    if (each->op == TERM_MULTIPLY) {
        from_x = scaled(b, from_x, IR_FMUL, y);
        from_y = scaled(b, from_y, IR_FMUL, x);
    } else if (each->op == TERM_DIVIDE) {
        from_x = scaled(b, from_x, IR_FDIV, y);
        from_y = scaled(b, scaled(b, from_y, IR_FMUL, each), IR_FDIV, y);
    } else if (each->is_half && x->op != TERM_CONSTANT && y->op != TERM_CONSTANT) {
        from_x = plus(b, from_x, size_of(b, x));
        from_y = plus(b, from_y, size_of(b, y));
    }
    return plus(b, from_x, from_y);
}

static void bound_error(term *each) {
    ir_builder *b = &each->source->place;
    if (!each->y) {
        each->error = each->x->error;
        return;
    }
    ir_value *inherited = inherited_error(b, each);
    each->error = plus(b, inherited, size_of(b, each));
}

/* Infinite for 0, so that any other wins. */
static ir_value *least_of(ir_builder *b, const term *each) {
    if (each->least)
        return each->least;
    ir_value *size = size_of(b, each);
    return ir_select(b, ir_with_constant(b, IR_EQ, size, 0), ir_float(b, 32, INFINITY), size);
}

static void find_least(term *each) {
    ir_builder *b = &each->source->place;
    ir_value *x = least_of(b, each->x);
    switch (each->op) {
    case TERM_MOVE:
    case TERM_NEGATE: each->least = x; break;
    case TERM_MULTIPLY: each->least = ir_binary(b, IR_FMUL, x, least_of(b, each->y)); break;
    case TERM_DIVIDE: each->least = scaled(b, x, IR_FDIV, each->y); break;
    default: {
        ir_value *least = smaller(b, x, least_of(b, each->y));
        ir_value *lowest = ir_float(b, 32, SMALLEST_OPERAND);
        each->least = ir_select(b, ir_binary(b, IR_FLT, least, lowest), lowest, least);
    }
    }
}

/* True too if either is NaN. */
static ir_value *reaches(ir_builder *b, ir_value *difference, ir_value *limit) {
    return ir_not(b, ir_binary(b, IR_FLT, difference, limit));
}

static ir_value *and_also(ir_builder *b, ir_value *first, ir_value *second) {
    return ir_binary(b, IR_AND, first, second);
}

static void check_result(term *source) {
    ir_builder *b = &source->place;
    const term *rewritten = source->rewritten;
    ir_value *part = ir_float(b, 32, limits[source->is_half].part);
    ir_value *negligible = ir_float(b, 32, limits[source->is_half].negligible);
    ir_value *result = term_wide(b, rewritten), *as_written = term_wide(b, source);
    ir_value *difference = magnitude(b, ir_binary(b, IR_FSUB, result, as_written));
    ir_value *is_changed = reaches(
        b, difference, ir_make(b, IR_FMA, 32, 0, IR_ARGS(magnitude(b, result), part, negligible)));
    if (source->error && rewritten->error) {
        ir_value *error = smaller(b, source->error, rewritten->error);
        is_changed =
            and_also(b, is_changed, reaches(b, difference, ir_binary(b, IR_FMUL, error, part)));
    }
    if (source->blame.licence < LICENCE_CANCEL) {
        ir_value *least = ir_binary(b, IR_FMUL, least_of(b, rewritten), part);
        is_changed = and_also(b, is_changed, reaches(b, difference, least));
    }
    /* Equal infinities, and two NaNs, have a difference of NaN. */
    is_changed = and_also(b, is_changed, ir_not(b, ir_binary(b, IR_FEQ, result, as_written)));
    ir_value *is_number = ir_binary(b, IR_FEQ, result, result);
    is_number = ir_binary(b, IR_OR, is_number, ir_binary(b, IR_FEQ, as_written, as_written));
    fast_math_report(b, and_also(b, is_changed, is_number), EFFECT_VALUE, source->blame, result,
                     as_written);
}

/* A constant's reciprocal costs no more than rounding. A variable's may be infinite, or 0. */
static bool needs_check(const term *source) {
    return source->outside_uses &&
           (source->blame.licence > LICENCE_RECIPROCAL || source->has_reciprocal);
}

void fast_math_check_results(term_graph *graph) {
    bool is_needed = false;
    for (size_t i = 0; i < graph->written.count; i++)
        is_needed |= needs_check(graph->written.items[i]);
    if (!is_needed)
        return;
    for (size_t i = 0; i < graph->rewritten.count; i++) {
        bound_error(graph->rewritten.items[i]);
        find_least(graph->rewritten.items[i]);
    }
    for (size_t i = 0; i < graph->written.count; i++) {
        term *each = graph->written.items[i];
        bound_error(each);
        if (needs_check(each))
            check_result(each);
    }
}
