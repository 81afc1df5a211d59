/* Joins loads, or stores, that lie side by side into one access with several elements, which has
 * one check and far fewer chunks or gathers. The host still reports each under its own site.
 *
 * A first pass pulls constants out of each varying pointer, through extensions only where known
 * bits show that nothing wraps. Value numbering then makes neighbours' bases one value. The second
 * pass collects a block's accesses until something may conflict with them, sorts them by base and
 * offset, and merges each run: loads at the first of them, stores at the last.
 *
 *     %a = load p[2 * i]                  %both = load 2 x p[2 * i]
 *     %b = load p[2 * i + 1]              %a = element.0 %both;  %b = element.1 %both
 *
 * It assumes that any two writable buffers may be one, and that lanes do not race. */
#include "emulator/compiler/vectorise/vectorise.h"

#include <stdlib.h>

enum { MAX_DEPTH = 12, MAX_CANDIDATES = 256 };

static bool cannot_wrap(const ir_value *sum, bool is_signed) {
    uint64_t x = ir_arg(sum, 0)->possible, y = ir_arg(sum, 1)->possible;
    return !(x & y) ||
           (x <= ir_ones(sum->bits - is_signed) && y <= ir_ones(sum->bits - is_signed) - x);
}

/* Takes the constant out of a 64-bit sum, and adds it to `constant`. */
static ir_value *without_constant(ir_builder *b, ir_value *value, uint64_t *constant, int depth);

static ir_value *extension_without_constant(ir_builder *b, ir_value *value, uint64_t *constant) {
    bool is_signed = value->op == IR_SEXT;
    ir_value *x = ir_arg(value, 0);
    while ((x->op == IR_ADD || x->op == IR_OR) && ir_arg(x, 1)->op == IR_CONST &&
           (x->op == IR_ADD ? cannot_wrap(x, is_signed)
                            : !(ir_arg(x, 0)->possible & ir_arg(x, 1)->imm))) {
        *constant +=
            is_signed ? (uint64_t)ir_signed(ir_arg(x, 1)->imm, x->bits) : ir_arg(x, 1)->imm;
        x = ir_arg(x, 0);
    }
    return x == ir_arg(value, 0) ? value : ir_resize(b, x, value->bits, is_signed);
}

static ir_value *without_constant(ir_builder *b, ir_value *value, uint64_t *constant, int depth) {
    if (value->op == IR_CONST) {
        *constant += value->imm;
        return ir_constant(b->fn, 64, 0);
    }
    if (value->op == IR_ZEXT || value->op == IR_SEXT)
        return extension_without_constant(b, value, constant);
    bool scales = value->op == IR_MUL && ir_arg(value, 1)->op == IR_CONST;
    if (depth == MAX_DEPTH || !(scales || value->op == IR_ADD || value->op == IR_OFFSET))
        return value;
    uint64_t inner = 0;
    ir_value *x = without_constant(b, ir_arg(value, 0), &inner, depth + 1);
    ir_value *y =
        scales ? ir_arg(value, 1) : without_constant(b, ir_arg(value, 1), &inner, depth + 1);
    *constant += scales ? inner * y->imm : inner;
    return x == ir_arg(value, 0) && y == ir_arg(value, 1) ? value : ir_binary(b, value->op, x, y);
}

static bool is_mergeable(const ir_value *value) {
    return (value->op == IR_LOAD || value->op == IR_STORE) && ir_arg(value, IR_POINTER)->varying &&
           !value->access->is_volatile && !ir_may_reach_thread(value) &&
           value->access->alignment <= value->access->width;
}

void vectorise_expose_offsets(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (access, block) {
            if (!is_mergeable(access))
                continue;
            ir_builder b = ir_before(fn, access);
            uint64_t constant = 0;
            ir_value *base = without_constant(&b, ir_arg(access, IR_POINTER), &constant, 0);
            access->args[IR_POINTER] = ir_with_constant(&b, IR_OFFSET, base, constant);
        }
    }
}

typedef struct {
    ir_value *access, *base;
    int64_t offset;
    int order;
} candidate;

static candidate describe(ir_value *access, int order) {
    ir_value *pointer = ir_arg(access, IR_POINTER);
    bool has_offset = pointer->op == IR_OFFSET && ir_arg(pointer, 1)->op == IR_CONST;
    return (candidate){access, has_offset ? ir_arg(pointer, 0) : pointer,
                       has_offset ? (int64_t)ir_arg(pointer, 1)->imm : 0, order};
}

static int by_address(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->base != b->base)
        return a->base->id - b->base->id;
    return a->offset == b->offset ? a->order - b->order : a->offset < b->offset ? -1 : 1;
}

static bool follows(const candidate *a, const candidate *b) {
    const ir_access *first = a->access->access, *second = b->access->access;
    return a->base == b->base && a->access->op == b->access->op && first->width == second->width &&
           first->alignment == second->alignment &&
           b->offset == a->offset + first->width * first->count;
}

/* Where the elements of a merged access went. */
typedef struct {
    ir_value *whole;
    int first;
} destination;
typedef IR_MAP(destination) destination_map;

/* Loads move up to the first of them, and stores down to the last. */
static void merge(ir_function *fn, destination_map *merged, const candidate *run, int length) {
    bool is_load = run->access->op == IR_LOAD;
    const candidate *anchor = run;
    for (int i = 1; i < length; i++)
        anchor = (run[i].order < anchor->order) == is_load ? &run[i] : anchor;
    ir_builder b = ir_before(fn, anchor->access);
    ir_value *pointer = ir_with_constant(&b, IR_OFFSET, run->base, (uint64_t)run->offset);
    ir_value *whole =
        ir_emit(&b, run->access->op, 0, 0, IR_ARGS(pointer, ir_arg(anchor->access, IR_OWNER)));
    ir_access *shape = whole->access = ir_copy_access(fn, run->access->access);
    int *parts = ARENA_NEW(&fn->memory, int, (size_t)length);
    shape->count = 0;
    for (int i = 0; i < length; i++) {
        ir_value *part = run[i].access;
        parts[i] = part->site;
        if (!is_load)
            ir_append_args(fn, whole, part->access->count, part->args + IR_FIRST_ELEMENT);
        IR_AT(*merged, part) = (destination){whole, shape->count};
        shape->count += part->access->count;
        ir_remove(part);
    }
    whole->site = ir_add_site(fn, (ir_site){.kind = is_load ? SITE_LOAD : SITE_STORE,
                                            .location = run->access->location,
                                            .count = (uint32_t)shape->count,
                                            .width = (uint32_t)shape->width,
                                            .alignment = (uint32_t)shape->alignment,
                                            .parts = parts,
                                            .part_count = length});
}

typedef struct {
    candidate items[MAX_CANDIDATES];
    int count;
    destination_map merged;
} batch;

static void merge_batch(ir_function *fn, batch *pending) {
    candidate *items = pending->items;
    qsort(items, (size_t)pending->count, sizeof *items, by_address);
    for (int first = 0, end = 1; first < pending->count; first = end++) {
        int elements = items[first].access->access->count;
        while (end < pending->count && follows(&items[end - 1], &items[end]) &&
               (elements += items[end].access->access->count) <= EMU_MAX_ELEMENTS)
            end++;
        if (end - first > 1)
            merge(fn, &pending->merged, &items[first], end - first);
    }
    pending->count = 0;
}

/* One buffer may be bound twice, so only different kinds of memory are known apart. */
static bool may_overlap(const ir_value *a, const ir_value *b) {
    const ir_value *x = ir_arg(a, IR_OWNER), *y = ir_arg(b, IR_OWNER);
    if (x->op != IR_OBJECT_NUMBER || y->op != IR_OBJECT_NUMBER)
        return true;
    return x == y || (x->object->kind == IR_BUFFER && y->object->kind == IR_BUFFER &&
                      !x->object->read_only && !y->object->read_only);
}

/* Whether the batch's accesses may not move across `value`. */
static bool ends_batch(const batch *pending, ir_value *value) {
    if (!ir_is_access(value))
        return ir_has(value, IR_YIELDS) && ir_has(value, IR_EFFECT);
    bool ends = pending->count == MAX_CANDIDATES || value->op == IR_ATOMIC;
    candidate next = describe(value, 0);
    for (int i = 0; i < pending->count && !ends; i++) {
        const candidate *held = &pending->items[i];
        if (value->op == IR_LOAD && held->access->op == IR_LOAD)
            continue;
        const ir_access *shape = held->access->access;
        bool is_beside =
            value->op == held->access->op && next.base == held->base &&
            (next.offset >= held->offset + shape->width * shape->count ||
             held->offset >= next.offset + value->access->width * value->access->count);
        ends = !is_beside && may_overlap(value, held->access);
    }
    return ends;
}

static void merge_kind(ir_function *fn, ir_block *block, batch *pending, ir_op op) {
    int order = 0;
    IR_EACH_VALUE (value, block) {
        if (ends_batch(pending, value))
            merge_batch(fn, pending);
        if (value->op == op && is_mergeable(value))
            pending->items[pending->count++] = describe(value, order++);
    }
    merge_batch(fn, pending);
}

void vectorise_merge_accesses(ir_function *fn) {
    batch *pending = ARENA_NEW(&fn->memory, batch, 1);
    pending->merged = (destination_map)IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        merge_kind(fn, block, pending, IR_LOAD);
        merge_kind(fn, block, pending, IR_STORE);
        IR_EACH_VALUE (element, block) {
            const ir_value *part = element->op == IR_ELEMENT ? ir_arg(element, 0) : NULL;
            if (part && IR_AT(pending->merged, part).whole) {
                element->imm += (uint64_t)IR_AT(pending->merged, part).first;
                element->args[0] = IR_AT(pending->merged, part).whole;
            }
        }
    }
}
