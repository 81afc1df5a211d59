/* What the files of the pass apply_fast_math share.
 *
 * The pass reads the arithmetic that the importer has marked as relaxed or fast into a graph of
 * terms, where a half operation is one node and a contracted one is two. It keeps that graph as the
 * source wrote it, rewrites a copy, and makes new values of the copy. Everything lives in the
 * function's scratch arena. */
#ifndef FOIL_FAST_MATH_TERMS_H
#define FOIL_FAST_MATH_TERMS_H

#include "emulator/compiler/passes/passes.h"

typedef enum {
    TERM_INPUT, /* a value that the pass does not look into */
    TERM_CONSTANT,
    TERM_MOVE, /* into or out of a vector, which no rewrite looks through */
    TERM_NEGATE,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
} term_op;

/* The gravest liberty that went into a result, and where it was taken. */
typedef struct {
    site_licence licence;
    int location;
} term_blame;

typedef struct term term;
struct term {
    term_op op;
    bool is_half;
    term *x, *y;     /* NULL where it has no such operand */
    double constant; /* finite, and 0 or normal */
    ir_value *value; /* NULL until it has one */
    int64_t rank;    /* higher for what is ready later */
    term *source;    /* the operation as written that it is, or stands for */

    /* Of an operation as written. */
    ir_builder place; /* just after it */
    ir_math_mode mode;
    bool contracts, is_lane;
    int outside_uses; /* by what is no term */
    term *rewritten;
    term_blame blame;
    bool has_reciprocal; /* of a variable went into it */

    /* Of the copy. Counts are exact when a sweep starts, and may be too high within it. */
    int uses;
    term *user; /* the only one, if `uses` is 1 and that is a term */
    term *replacement;

    /* For check.c. */
    ir_value *error, *least;
};

/* Operands come before their users. Inputs and constants are not listed. */
typedef struct {
    term **items;
    size_t count;
} term_list;

typedef IR_MAP(term *) term_map;

typedef struct {
    ir_function *fn;
    term_list written, rewritten;
    term_map terms;      /* by value, as written */
    ir_bool_map is_read; /* the value is a part of a term */
    table constants;
    term *source; /* of the term that a rule is looking at */
} term_graph;

/* terms.c */

term *term_constant(term_graph *graph, bool is_half, double value);
/* Whether a constant may have this value, once it is rounded. */
bool term_can_hold(bool is_half, double value);
/* `x op y` for two constants, or NULL if it overflows or underflows. */
term *term_fold(term_graph *graph, term_op op, const term *x, const term *y);

/* Adds exactly this to the copy. */
term *term_make(term_graph *graph, term_op op, term *x, term *y);
term *term_negate(term_graph *graph, term *x);
/* Notes what a rule has done to get `result`, and returns that. */
term *term_licensed(term_graph *graph, site_licence licence, term *result);

static inline term *term_current(term *each) {
    while (each && each->replacement)
        each = each->replacement;
    return each;
}

/* Whether it is such an operation, and has one use. */
static inline bool term_is_once(const term *each, term_op op) {
    return each->op == op && each->uses == 1;
}

/* Gives what replaces a term, or NULL. */
typedef term *term_rule(term_graph *graph, term *each);
/* Drops what is unused, and tries the rule on each term of the copy. False if it never applied.
 * The rule may be NULL. */
bool term_sweep(term_graph *graph, term_rule *rule);

/* The value as a float. */
ir_value *term_wide(ir_builder *b, const term *each);

/* equal.c: by value, the first that is sure to have the same bits. NULL stands for itself. */
ir_value_map fast_math_find_equals(ir_function *fn);
/* Whether what one block has made may stand for a later twin in another. */
bool fast_math_is_available(const ir_function *fn, const ir_block *made, const ir_block *needed);

static inline ir_value *fast_math_first(ir_value_map *equals, ir_value *value) {
    return IR_AT(*equals, value) ? IR_AT(*equals, value) : value;
}

/* read.c fills `written`, and `rewritten` with its copy. */
void fast_math_read(term_graph *graph, ir_value_map *equals);

term_rule fast_math_combine, fast_math_reassociate, fast_math_invert_divisor;

/* check.c */

/* Reports where `condition` holds, with the result and what it would be as written. */
void fast_math_report(ir_builder *b, ir_value *condition, site_effect effect, term_blame blame,
                      ir_value *result, ir_value *as_written);
/* Reports the results that differ by more than rounding. */
void fast_math_check_results(term_graph *graph);

/* twins.c reports the decisions that move. `results` has the term for each value that stands for
 * one outside the graph. Other values from `first_made` on are the pass's own. */
void fast_math_check_decisions(ir_function *fn, term_map *results, int first_made);

#endif
