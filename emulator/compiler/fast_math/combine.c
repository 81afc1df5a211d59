/* Rewrites of one term and its operands. They are the ones that LLVM's instruction combiner, which
 * Apple's compiler has, makes under the flags of relaxed math. Apple's output shows that it leaves
 * `x * (1 / y)` alone, and so does this. Below, c and d are constants. */
#include "emulator/compiler/fast_math/terms.h"

#include <math.h>

static bool is_constant(const term *x) {
    return x->op == TERM_CONSTANT;
}

static bool equals(const term *x, double number) {
    return is_constant(x) && x->constant == number;
}

/* The other operand of a sum or product that has `wanted` as one, or NULL. */
static term *beside(const term *whole, term_op op, const term *wanted) {
    if (whole->op != op)
        return NULL;
    return whole->x == wanted ? whole->y : whole->y == wanted ? whole->x : NULL;
}

static term *cancelled(term_graph *graph, term *result) {
    return term_licensed(graph, LICENCE_CANCEL, result);
}

static term *regrouped(term_graph *graph, term_op op, term *x, term *y) {
    return term_licensed(graph, LICENCE_REGROUP, term_make(graph, op, x, y));
}

/* y * (1 - t) + x * t  =>  y + t * (x - y) */
static term *factor_blend(term_graph *graph, const term *first, const term *second) {
    for (int side = 0; side < 2; side++) {
        term *rest = side ? first->x : first->y, *y = side ? first->y : first->x;
        term *x = term_is_once(rest, TERM_SUBTRACT) && equals(rest->x, 1)
                      ? beside(second, TERM_MULTIPLY, rest->y)
                      : NULL;
        if (x) {
            term *span = term_make(graph, TERM_SUBTRACT, x, y);
            return regrouped(graph, TERM_ADD, y, term_make(graph, TERM_MULTIPLY, rest->y, span));
        }
    }
    return NULL;
}

/* x * z + y * z  =>  (x + y) * z, and likewise for a difference or a common divisor. */
static term *factor(term_graph *graph, term_op op, const term *left, const term *right) {
    if (term_is_once(left, TERM_DIVIDE) && term_is_once(right, TERM_DIVIDE) && left->y == right->y)
        return regrouped(graph, TERM_DIVIDE, term_make(graph, op, left->x, right->x), left->y);
    if (!term_is_once(left, TERM_MULTIPLY) || !term_is_once(right, TERM_MULTIPLY))
        return NULL;
    term *blend = op == TERM_ADD ? factor_blend(graph, left, right) : NULL;
    if (blend || (op == TERM_ADD && (blend = factor_blend(graph, right, left))))
        return blend;
    for (int side = 0; side < 2; side++) {
        term *z = side ? left->x : left->y, *y = beside(right, TERM_MULTIPLY, z);
        if (y)
            return regrouped(graph, TERM_MULTIPLY,
                             term_make(graph, op, side ? left->y : left->x, y), z);
    }
    return NULL;
}

/* x * c + x  =>  x * (c + 1), and likewise for a difference. */
static term *collect(term_graph *graph, term_op op, term *left, term *right) {
    term *one = term_constant(graph, left->is_half, 1), *c = NULL;
    if (left->op == TERM_MULTIPLY && left->x == right && (c = term_fold(graph, op, left->y, one)))
        return regrouped(graph, TERM_MULTIPLY, right, c);
    if (right->op == TERM_MULTIPLY && right->x == left && (c = term_fold(graph, op, one, right->y)))
        return regrouped(graph, TERM_MULTIPLY, left, c);
    return factor(graph, op, left, right);
}

/* (x + c) + d  =>  x + (c + d)        (c - x) + d  =>  (c + d) - x */
static term *add_constant(term_graph *graph, term *x, const term *d) {
    if (equals(d, 0))
        return x;
    const bool adds = x->op == TERM_ADD;
    term *sum =
        adds || x->op == TERM_SUBTRACT ? term_fold(graph, TERM_ADD, adds ? x->y : x->x, d) : NULL;
    if (!sum)
        return NULL;
    if (equals(sum, 0))
        return cancelled(graph, adds ? x->x : term_negate(graph, x->y));
    return adds ? regrouped(graph, TERM_ADD, x->x, sum) : regrouped(graph, x->op, sum, x->y);
}

static term *combine_sum(term_graph *graph, term *x, term *y) {
    if (y->op == TERM_NEGATE)
        return term_make(graph, TERM_SUBTRACT, x, y->x);
    if (x->op == TERM_NEGATE)
        return term_make(graph, TERM_SUBTRACT, y, x->x);
    if (x->op == TERM_SUBTRACT && x->y == y)
        return cancelled(graph, x->x);
    if (y->op == TERM_SUBTRACT && y->y == x)
        return cancelled(graph, y->x);
    return is_constant(y) ? add_constant(graph, x, y) : collect(graph, TERM_ADD, x, y);
}

static term *cancel_difference(term_graph *graph, term *x, term *y) {
    term *rest = NULL;
    if (x == y && graph->source->mode == IR_FAST_MATH)
        return cancelled(graph, term_constant(graph, x->is_half, 0));
    if ((rest = beside(x, TERM_ADD, y)))
        return cancelled(graph, rest);
    if ((rest = beside(y, TERM_ADD, x)))
        return cancelled(graph, term_negate(graph, rest));
    if (y->op == TERM_SUBTRACT && y->x == x)
        return cancelled(graph, y->y);
    if (x->op == TERM_SUBTRACT && x->x == y)
        return cancelled(graph, term_negate(graph, x->y));
    return NULL;
}

static term *combine_difference(term_graph *graph, term *x, term *y) {
    term *simpler = cancel_difference(graph, x, y);
    if (simpler)
        return simpler;
    if (equals(x, 0))
        return term_negate(graph, y);
    if (is_constant(y) || y->op == TERM_NEGATE)
        return term_make(graph, TERM_ADD, x, term_negate(graph, y));
    if (term_is_once(x, TERM_NEGATE))
        return term_negate(graph, term_make(graph, TERM_ADD, x->x, y));
    if ((simpler = collect(graph, TERM_SUBTRACT, x, y)))
        return simpler;
    /* (x - y) - z  =>  x - (y + z) */
    if (term_is_once(x, TERM_SUBTRACT))
        return regrouped(graph, TERM_SUBTRACT, x->x, term_make(graph, TERM_ADD, x->y, y));
    return NULL;
}

/* (x * c) * d  =>  x * (c * d)        (x + c) * d  =>  x * d + c * d
 * (c / x) * d  =>  (c * d) / x        (c - x) * d  =>  c * d - x * d */
static term *multiply_by_constant(term_graph *graph, term *x, term *d) {
    if (fabs(d->constant) == 1)
        return d->constant > 0 ? x : term_negate(graph, x);
    if (x->op == TERM_NEGATE)
        return term_make(graph, TERM_MULTIPLY, x->x, term_negate(graph, d));
    if (!x->y || equals(d, 0) || (x->op != TERM_MULTIPLY && x->uses > 1))
        return NULL;
    const bool is_last = x->op == TERM_MULTIPLY || x->op == TERM_ADD;
    term *product = term_fold(graph, TERM_MULTIPLY, is_last ? x->y : x->x, d);
    if (!product)
        return NULL;
    term *rest = is_last ? x->x : x->y;
    if (x->op == TERM_ADD || x->op == TERM_SUBTRACT)
        rest = term_make(graph, TERM_MULTIPLY, rest, d);
    return regrouped(graph, x->op, is_last ? rest : product, is_last ? product : rest);
}

/* (x * y) * x  =>  (x * x) * y */
static term *square_first(term_graph *graph, const term *product, term *x) {
    term *y = product->uses == 1 ? beside(product, TERM_MULTIPLY, x) : NULL;
    if (!y || y == x)
        return NULL;
    return regrouped(graph, TERM_MULTIPLY, term_make(graph, TERM_MULTIPLY, x, x), y);
}

static term *combine_product(term_graph *graph, term *x, term *y) {
    if (is_constant(y))
        return multiply_by_constant(graph, x, y);
    if (x->op == TERM_NEGATE)
        return term_negate(graph, term_make(graph, TERM_MULTIPLY, x->x, y));
    if (y->op == TERM_NEGATE)
        return term_negate(graph, term_make(graph, TERM_MULTIPLY, x, y->x));
    term *squared = square_first(graph, x, y);
    return squared ? squared : square_first(graph, y, x);
}

static term *combine_quotient(term_graph *graph, term *x, term *y) {
    term *c = term_fold(graph, TERM_DIVIDE, term_constant(graph, x->is_half, 1), y);
    if (c) {
        int exponent;
        const bool is_exact = fabs(frexp(y->constant, &exponent)) == 0.5;
        return term_licensed(graph, is_exact ? LICENCE_NONE : LICENCE_RECIPROCAL,
                             term_make(graph, TERM_MULTIPLY, x, c));
    }
    /* c / (x * d)  =>  (c / d) / x */
    if (y->op == TERM_MULTIPLY && (c = term_fold(graph, TERM_DIVIDE, x, y->y)))
        return regrouped(graph, TERM_DIVIDE, c, y->x);
    /* (x / y) / z  =>  x / (y * z)        z / (x / y)  =>  (y * z) / x */
    if (term_is_once(x, TERM_DIVIDE) && !is_constant(y))
        return regrouped(graph, TERM_DIVIDE, x->x, term_make(graph, TERM_MULTIPLY, x->y, y));
    if (term_is_once(y, TERM_DIVIDE))
        return regrouped(graph, TERM_DIVIDE, term_make(graph, TERM_MULTIPLY, y->y, x), y->x);
    return NULL;
}

static term *combine_negation(term_graph *graph, const term *negation) {
    term *x = negation->x;
    if (is_constant(x) || x->op == TERM_NEGATE)
        return term_negate(graph, x);
    /* That is how a difference looks once clang has contracted it. */
    if (negation->user && negation->user->op == TERM_ADD)
        return NULL;
    if (term_is_once(x, TERM_SUBTRACT))
        return term_make(graph, TERM_SUBTRACT, x->y, x->x);
    if (term_is_once(x, TERM_MULTIPLY) && is_constant(x->y))
        return term_make(graph, TERM_MULTIPLY, x->x, term_negate(graph, x->y));
    return NULL;
}

term *fast_math_combine(term_graph *graph, term *each) {
    if (each->op == TERM_MOVE)
        return each->x->x ? NULL : each->x;
    if (each->op == TERM_NEGATE)
        return combine_negation(graph, each);
    if (is_constant(each->x) && is_constant(each->y))
        return term_fold(graph, each->op, each->x, each->y);
    if (is_constant(each->x) && (each->op == TERM_ADD || each->op == TERM_MULTIPLY)) {
        term *constant = each->x;
        each->x = each->y;
        each->y = constant;
    }
    switch (each->op) {
    case TERM_ADD: return combine_sum(graph, each->x, each->y);
    case TERM_SUBTRACT: return combine_difference(graph, each->x, each->y);
    case TERM_MULTIPLY: return combine_product(graph, each->x, each->y);
    default: return combine_quotient(graph, each->x, each->y);
    }
}
