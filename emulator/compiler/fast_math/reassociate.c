/* Reassociation by rank (Briggs and Cooper), as LLVM does it. A tree of sums, or of products, whose
 * inner results have no other use is taken apart into its operands. Constants are folded, opposite
 * operands cancel, and a factor that several share is taken out. The rest are joined again from the
 * lowest rank up, so constants come first, and then what is ready earliest.
 *
 *     sum + (a * b + c * d)   =>   (sum + a * b) + c * d
 *     a * b + 1 + a * c       =>   a * (b + c) + 1
 */
#include "emulator/compiler/fast_math/terms.h"

#include <stdlib.h>
#include <string.h>

/* The searches among a tree's operands are quadratic or worse, so a larger one is only sorted. */
enum { MAX_SEARCHED = 64 };

typedef struct {
    term *term;
    bool is_negated;
    size_t depth;    /* in the tree that it came from */
    size_t position; /* keeps the sort stable */
} operand;

typedef struct {
    operand *items;
    size_t count, capacity;
} operands;

static void add(term_graph *graph, operands *list, term *each, bool is_negated) {
    if (list->count == list->capacity)
        list->items =
            arena_extend(&graph->fn->scratch, list->items, list->capacity++, sizeof *list->items);
    list->items[list->count++] = (operand){.term = each, .is_negated = is_negated};
}

static void drop(operands *list, size_t index) {
    memmove(list->items + index, list->items + index + 1,
            (--list->count - index) * sizeof *list->items);
}

static bool is_sum(const term *each) {
    return each->op == TERM_ADD || each->op == TERM_SUBTRACT;
}

static bool is_same_kind(const term *a, const term *b) {
    return is_sum(a) ? is_sum(b) : a->op == b->op;
}

/* Those nearer the root come first. */
static operands take_apart(term_graph *graph, term *root) {
    operands found = {0}, pending = {0};
    add(graph, &pending, root, false);
    for (size_t i = 0; i < pending.count; i++) {
        const operand inner = pending.items[i];
        for (int side = 0; side < 2; side++) {
            term *each = side ? inner.term->y : inner.term->x;
            operands *list = each->uses == 1 && is_same_kind(root, each) ? &pending : &found;
            add(graph, list, each, inner.is_negated != (side && inner.term->op == TERM_SUBTRACT));
            list->items[list->count - 1].depth = inner.depth + 1;
        }
    }
    return found;
}

static int by_falling_rank(const void *left, const void *right) {
    const operand *a = left, *b = right;
    if (a->term->rank != b->term->rank)
        return a->term->rank > b->term->rank ? -1 : 1;
    return a->position < b->position ? -1 : a->position > b->position;
}

static void sort(operands *list) {
    for (size_t i = 0; i < list->count; i++)
        list->items[i].position = i;
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, by_falling_rank);
}

static term *with_sign(term_graph *graph, operand each) {
    return each.is_negated ? term_negate(graph, each.term) : each.term;
}

/* Leaves one constant, unless that would be out of range, and none that changes nothing. */
static void fold_constants(term_graph *graph, term_op op, operands *list) {
    const operands all = *list;
    term *total = NULL;
    *list = (operands){0};
    for (size_t i = 0; i < all.count; i++) {
        const operand each = all.items[i];
        term *folded = each.term->op == TERM_CONSTANT ? with_sign(graph, each) : NULL;
        if (folded && total)
            folded = term_fold(graph, op, total, folded);
        if (folded && total && op == TERM_ADD && folded->constant == 0)
            term_licensed(graph, LICENCE_CANCEL, folded);
        if (folded)
            total = folded;
        else
            add(graph, list, each.term, each.is_negated);
    }
    if (total && total->constant != (op == TERM_ADD ? 0 : 1))
        add(graph, list, total, false);
}

static term *join(term_graph *graph, term_op op, operands list, bool is_half) {
    if (list.count == 0)
        return term_constant(graph, is_half, op == TERM_ADD ? 0 : 1);
    sort(&list);
    term *result = with_sign(graph, list.items[list.count - 1]);
    for (size_t i = list.count - 1; i-- > 0;) {
        term *next = with_sign(graph, list.items[i]);
        /* The order decides which product is fused. */
        result = i + 2 == list.count ? term_make(graph, op, next, result)
                                     : term_make(graph, op, result, next);
    }
    return result;
}

/* The position of the first `wanted` from `start` on, or the count. */
static size_t find(const operands *list, size_t start, const term *wanted) {
    while (start < list->count && list->items[start].term != wanted)
        start++;
    return start;
}

/* x * x * y * y * z  =>  (x * y) * (x * y) * z */
static term *build_product(term_graph *graph, operands list, bool is_half) {
    fold_constants(graph, TERM_MULTIPLY, &list);
    if (list.count > MAX_SEARCHED)
        return join(graph, TERM_MULTIPLY, list, is_half);
    operands pairs = {0}, singles = {0};
    for (size_t i = 0; i < list.count; i++) {
        const size_t twin = find(&singles, 0, list.items[i].term);
        const bool is_pair = twin < singles.count;
        add(graph, is_pair ? &pairs : &singles, list.items[i].term, false);
        if (is_pair)
            drop(&singles, twin);
    }
    if (pairs.count < 2)
        return join(graph, TERM_MULTIPLY, list, is_half);
    term *root = build_product(graph, pairs, is_half);
    root->uses++;
    term *square = term_make(graph, TERM_MULTIPLY, root, root);
    add(graph, &singles, term_licensed(graph, LICENCE_REGROUP, square), false);
    return join(graph, TERM_MULTIPLY, singles, is_half);
}

/* x + y - x  =>  y */
static void cancel_opposites(term_graph *graph, operands *list) {
    for (size_t i = 0; i < list->count;) {
        const operand each = list->items[i];
        size_t at = find(list, i + 1, each.term);
        while (at < list->count && list->items[at].is_negated == each.is_negated)
            at = find(list, at + 1, each.term);
        if (at == list->count) {
            i++;
            continue;
        }
        drop(list, at);
        drop(list, i);
        term_licensed(graph, LICENCE_CANCEL, each.term);
    }
}

/* A constant counts as a factor of its opposite. */
static size_t find_factor(const operands *factors, const term *wanted) {
    size_t at = 0;
    for (; at < factors->count; at++) {
        const term *each = factors->items[at].term;
        if (each == wanted || (each->op == TERM_CONSTANT && wanted->op == TERM_CONSTANT &&
                               each->constant == -wanted->constant))
            break;
    }
    return at;
}

/* The first factor to be found in the most operands, if that is more than one. */
static term *commonest_factor(const operands *factors, size_t count) {
    term *best = NULL;
    size_t most = 1;
    for (size_t i = 1; i < count; i++) {
        for (size_t f = 0; f < factors[i].count; f++) {
            term *each = factors[i].items[f].term;
            size_t times = 1;
            for (size_t earlier = 0; earlier < i; earlier++)
                times += find_factor(&factors[earlier], each) < factors[earlier].count;
            if (times > most) {
                most = times;
                best = each;
            }
        }
    }
    return best;
}

static term *build_sum(term_graph *graph, operands list, bool is_half);

static bool take_out_factor(term_graph *graph, operands *list, bool is_half) {
    sort(list);
    operands *factors = ARENA_NEW(&graph->fn->scratch, operands, list->count + 1);
    for (size_t i = 0; i < list->count; i++) {
        if (term_is_once(list->items[i].term, TERM_MULTIPLY))
            factors[i] = take_apart(graph, list->items[i].term);
        factors[i].count *= factors[i].count <= MAX_SEARCHED;
        sort(&factors[i]);
    }
    term *common = commonest_factor(factors, list->count);
    if (!common)
        return false;
    operands inside = {0}, outside = {0};
    for (size_t i = 0; i < list->count; i++) {
        const operand each = list->items[i];
        const size_t at = find_factor(&factors[i], common);
        if (at == factors[i].count) {
            add(graph, &outside, each.term, each.is_negated);
            continue;
        }
        const bool is_opposite = factors[i].items[at].term != common;
        drop(&factors[i], at);
        add(graph, &inside, build_product(graph, factors[i], is_half),
            each.is_negated != is_opposite);
    }
    operands product = {0};
    add(graph, &product, build_sum(graph, inside, is_half), false);
    add(graph, &product, common, false);
    add(graph, &outside, join(graph, TERM_MULTIPLY, product, is_half), false);
    *list = outside;
    term_licensed(graph, LICENCE_REGROUP, common);
    return true;
}

static term *build_sum(term_graph *graph, operands list, bool is_half) {
    if (list.count <= MAX_SEARCHED) {
        cancel_opposites(graph, &list);
        while (take_out_factor(graph, &list, is_half))
            continue;
    }
    fold_constants(graph, TERM_ADD, &list);
    return join(graph, TERM_ADD, list, is_half);
}

/* Whether the tree is a chain that is in order already, with at most one constant. */
static bool keeps_grouping(operands list) {
    size_t constants = 0;
    for (size_t i = 0; i < list.count; i++) {
        const operand *each = &list.items[i];
        const size_t depth = i + 1 < list.count ? i + 1 : i;
        constants += each->term->op == TERM_CONSTANT;
        if (each->depth != depth ||
            (depth > 1 && each->term->rank > list.items[depth - 2].term->rank))
            return false;
    }
    return constants <= 1;
}

term *fast_math_reassociate(term_graph *graph, term *each) {
    if ((!is_sum(each) && each->op != TERM_MULTIPLY) ||
        (each->uses == 1 && each->user && is_same_kind(each, each->user)))
        return NULL;
    const operands list = take_apart(graph, each);
    if (list.count == 2 && each->op == TERM_SUBTRACT)
        return NULL;
    if (!keeps_grouping(list))
        term_licensed(graph, LICENCE_REGROUP, each);
    return (is_sum(each) ? build_sum : build_product)(graph, list, each->is_half);
}
