/* Making terms, and sweeping a rule over them. */
#include "emulator/compiler/fast_math/terms.h"

#include "support/number.h"

#include <float.h>
#include <math.h>

static number_format format_of(bool is_half) {
    return is_half ? NUMBER_HALF : NUMBER_FLOAT;
}

bool term_can_hold(bool is_half, double value) {
    const double size = fabs(number_round(value, format_of(is_half)));
    return value == 0 || (isfinite(size) && size >= (is_half ? 0x1p-14 : FLT_MIN));
}

term *term_constant(term_graph *graph, bool is_half, double value) {
    arena *memory = &graph->fn->scratch;
    const uint64_t bits = number_encode(value, format_of(is_half));
    void **slot = table_slot(memory, &graph->constants, bits, is_half);
    if (!*slot) {
        term *made = *slot = ARENA_NEW(memory, term, 1);
        *made = (term){.op = TERM_CONSTANT,
                       .is_half = is_half,
                       .constant = number_decode(bits, format_of(is_half)),
                       .value = ir_constant(graph->fn, is_half ? 16 : 32, bits)};
    }
    return *slot;
}

/* A double has so many more digits that rounding twice does no harm. */
term *term_fold(term_graph *graph, term_op op, const term *x, const term *y) {
    if (x->op != TERM_CONSTANT || y->op != TERM_CONSTANT)
        return NULL;
    const double a = x->constant, b = y->constant;
    const double result = op == TERM_ADD        ? a + b
                          : op == TERM_SUBTRACT ? a - b
                          : op == TERM_MULTIPLY ? a * b
                                                : a / b;
    return term_can_hold(x->is_half, result) ? term_constant(graph, x->is_half, result) : NULL;
}

static void append(term_graph *graph, term *each) {
    const int64_t y_rank = each->y ? each->y->rank : 0;
    each->rank = (each->x->rank > y_rank ? each->x->rank : y_rank) + (each->op != TERM_NEGATE);
    ARENA_PUSH(&graph->fn->scratch, graph->rewritten.items, graph->rewritten.count, each);
}

term *term_make(term_graph *graph, term_op op, term *x, term *y) {
    term *made = ARENA_NEW(&graph->fn->scratch, term, 1);
    *made =
        (term){.op = op, .is_half = x->is_half, .x = x, .y = y, .source = graph->source, .uses = 1};
    append(graph, made);
    return made;
}

term *term_negate(term_graph *graph, term *x) {
    if (x->op == TERM_CONSTANT)
        return term_constant(graph, x->is_half, -x->constant);
    return x->op == TERM_NEGATE ? x->x : term_make(graph, TERM_NEGATE, x, NULL);
}

term *term_licensed(term_graph *graph, site_licence licence, term *result) {
    term *source = graph->source;
    if (licence > source->blame.licence)
        source->blame = (term_blame){licence, source->place.location};
    return result;
}

static void add_use(term *operand, term *user) {
    if (!operand)
        return;
    operand->uses++;
    operand->user = user;
}

static void count_uses(term_graph *graph) {
    const term_list *all = &graph->rewritten;
    for (size_t i = 0; i < all->count; i++)
        all->items[i]->uses = 0;
    for (size_t i = 0; i < graph->written.count; i++) {
        term *source = graph->written.items[i];
        source->rewritten = term_current(source->rewritten);
        if (source->outside_uses)
            add_use(source->rewritten, NULL);
    }
    for (size_t i = all->count; i-- > 0;) {
        term *each = all->items[i];
        if (each->uses) {
            add_use(each->x, each);
            add_use(each->y, each);
        }
    }
}

bool term_sweep(term_graph *graph, term_rule *rule) {
    count_uses(graph);
    const term_list before = graph->rewritten;
    graph->rewritten = (term_list){0};
    bool changed = false;
    for (size_t i = 0; i < before.count; i++) {
        term *each = before.items[i];
        if (!each->uses)
            continue;
        each->x = term_current(each->x);
        each->y = term_current(each->y);
        graph->source = each->source;
        each->replacement = rule ? rule(graph, each) : NULL;
        if (each->replacement)
            each->replacement->uses += each->uses - 1;
        else
            append(graph, each);
        changed |= each->replacement != NULL;
    }
    return changed;
}

ir_value *term_wide(ir_builder *b, const term *each) {
    return each->is_half ? ir_convert(b, IR_FROM_HALF, 32, each->value) : each->value;
}
