/* Finds the accesses whose lanes lie in a few runs of memory, so that whole vectors can move.
 *
 * The pointer's affine form gives each element's place. Lanes whose strides have the same counts
 * are a known distance apart, so their elements are sorted and covered greedily with chunks of one
 * power-of-two length. No chunk reaches past its lanes' elements, so one test of the two ends
 * checks them all. The layout is kept if the chunks are few or dense; otherwise the access stays a
 * gather.
 *
 *     load a[2 * i]         load [coalesced %holds, %base]  chunks=4 length=16
 *                           starts=[0, 64, 128, 188]  positions=[0, 2, 4, ...]
 *
 * It assumes what affine.c does. emit/coalesced.c writes the result. */
#include "emulator/compiler/vectorise/affine.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHUNK_BYTES = 64,
    MAX_SPARSE_CHUNKS = 8, /* more are only worth it when they are at least half full */
};

typedef struct {
    int leader;       /* the first lane with this lane's counts */
    int64_t position; /* in elements from lane 0 */
    int index;        /* element * 32 + lane */
} element;

typedef struct {
    element elements[EMU_MAX_ELEMENTS * EMU_LANES];
    int element_count;
    element starts[IR_MAX_CHUNKS];
    ir_coalescing coalescing;
} cover;

static int by_address(const void *left, const void *right) {
    const element *a = left, *b = right;
    if (a->leader != b->leader)
        return a->leader - b->leader;
    return a->position == b->position ? 0 : a->position < b->position ? -1 : 1;
}

static int leader_of(const affine *form, int lane) {
    for (int leader = 0;; leader++) {
        bool matches = true;
        for (int i = 0; i < form->term_count; i++)
            matches &= form->terms[i].counts[leader] == form->terms[i].counts[lane];
        if (matches)
            return leader;
    }
}

static bool list_elements(cover *c, const affine *form, const ir_access *shape) {
    c->element_count = shape->count * EMU_LANES;
    for (int i = 0; i < c->element_count; i++) {
        int64_t offset = form->offsets[i % EMU_LANES];
        if (offset % shape->width || offset % shape->alignment)
            return false;
        c->elements[i] =
            (element){leader_of(form, i % EMU_LANES), offset / shape->width + i / EMU_LANES, i};
    }
    qsort(c->elements, (size_t)c->element_count, sizeof *c->elements, by_address);
    return true;
}

/* No chunk reaches past its lanes' elements, so the last of a run may overlap the one before. */
static bool try_length(cover *c, int length) {
    ir_coalescing *coalescing = &c->coalescing;
    coalescing->count = 0;
    coalescing->length = length;
    for (int first = 0, end = 0; first < c->element_count; first = end) {
        while (end < c->element_count && c->elements[end].leader == c->elements[first].leader)
            end++;
        int64_t last_start = c->elements[end - 1].position - length + 1, start = 0;
        if (last_start < c->elements[first].position)
            return false;
        for (int i = first; i < end; i++) {
            const element *next = &c->elements[i];
            if (i == first || next->position >= start + length) {
                if (coalescing->count == IR_MAX_CHUNKS)
                    return false;
                start = next->position < last_start ? next->position : last_start;
                c->starts[coalescing->count++] = (element){next->leader, start, 0};
            }
            coalescing->positions[next->index] =
                (uint16_t)((coalescing->count - 1) * length + next->position - start);
        }
    }
    return true;
}

/* The shortest chunks that are no more in number than the longest would be. */
static bool choose_length(cover *c, int width) {
    int best_length = 0, best_count = IR_MAX_CHUNKS;
    int longest = MAX_CHUNK_BYTES / width < EMU_LANES ? MAX_CHUNK_BYTES / width : EMU_LANES;
    for (int length = longest; length >= 1; length /= 2) {
        if (try_length(c, length) && c->coalescing.count <= best_count) {
            best_length = length;
            best_count = c->coalescing.count;
        }
    }
    if (!best_length || !try_length(c, best_length))
        return false;
    bool is_dense = best_length > 1 && best_count * best_length <= 2 * c->element_count;
    return best_count <= MAX_SPARSE_CHUNKS || is_dense;
}

static ir_coalescing *measure(ir_function *fn, const cover *c, const affine *form,
                              const ir_access *shape) {
    ir_coalescing *coalescing = ARENA_NEW(&fn->memory, ir_coalescing, 1);
    coalescing->count = c->coalescing.count;
    coalescing->length = c->coalescing.length;
    memcpy(coalescing->positions, c->coalescing.positions,
           (size_t)c->element_count * sizeof *coalescing->positions);
    coalescing->stride_count = form->term_count;
    coalescing->lowest.bytes = affine_least(form->offsets);
    coalescing->end.bytes = affine_most(form->offsets) + shape->width * shape->count;
    for (int w = 0; w < coalescing->count; w++)
        coalescing->starts[w].bytes = c->starts[w].position * shape->width;
    for (int i = 0; i < form->term_count; i++) {
        coalescing->end.strides[i] = affine_most(form->terms[i].counts);
        for (int w = 0; w < coalescing->count; w++)
            coalescing->starts[w].strides[i] = form->terms[i].counts[c->starts[w].leader];
    }
    return coalescing;
}

static void coalesce(ir_function *fn, affine_cache *cache, ir_value *access, cover *c) {
    ir_value *pointer = ir_arg(access, IR_POINTER);
    const ir_value *owner = ir_arg(access, IR_OWNER);
    bool is_thread = owner->op == IR_OBJECT_NUMBER && owner->object->kind == IR_THREAD;
    if (!pointer->varying || owner->varying || is_thread || access->access->is_volatile)
        return;
    const affine *form = affine_of(fn, cache, pointer);
    if (!form || !list_elements(c, form, access->access) ||
        !choose_length(c, access->access->width))
        return;
    ir_value *operands[] = {form->holds, form->base, form->terms[0].stride, form->terms[1].stride};
    ir_attach(fn, access, IR_COALESCED, IR_FIRST_STRIDE + form->term_count, operands);
    ir_coalescing *coalescing = access->access->coalescing = measure(fn, c, form, access->access);
    coalescing->has_address_expression = address_expression_attach(fn, access, pointer);
    if (coalescing->has_address_expression)
        access->args[IR_POINTER] = ir_constant(fn, 64, 0);
}

void vectorise_coalesce(ir_function *fn) {
    cover *c = ARENA_NEW(&fn->memory, cover, 1);
    affine_cache cache = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_LOAD || value->op == IR_STORE)
                coalesce(fn, &cache, value, c);
}
