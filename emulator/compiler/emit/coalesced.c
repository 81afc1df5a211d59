/* Writes an access whose lanes lie in a few runs of memory. One scalar test covers the span from
 * its lowest byte to its highest. A load then reads each chunk whole, lays them end to end, and
 * picks each element's lanes with a constant shuffle. A store does the reverse, under a mask. LLVM
 * turns the shuffles into whatever the CPU has.
 *
 *     load a[i]       if (LIKELY(holds && base % 4 == 0 && fits(offset, 128, o2.read_length))) {
 *                         chunk c0 = AT(chunk, host), c1 = AT(chunk, host + 64);
 *                         v9_0 = __builtin_shufflevector(c0, c1, 0, 1, ... 31);
 *                     } else { the host }
 *
 * It assumes the layout that vectorise/coalesce.c attached. Lanes that do not run are inside the
 * tested span too, so reading their places is safe. */
#include "emulator/compiler/emit/writer.h"

#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 64, PREFETCH_BYTES = 4096 };

static const char *index_list(writer *out, const int *indices, int count) {
    enum { MAX_INDEX_TEXT = sizeof ",1023" };
    char *list = arena_allocate(&out->fn->memory, (size_t)count * MAX_INDEX_TEXT), *end = list;
    for (int i = 0; i < count; i++)
        end += snprintf(end, MAX_INDEX_TEXT, ",%d", indices[i]);
    return list;
}

/* Lays vectors of `length` elements end to end, in the variable `all`. */
static void join(writer *out, const char **vectors, int count, int length, int bits) {
    int indices[2 * EMU_MAX_ELEMENTS * EMU_LANES];
    for (; count > 1; count = (count + 1) / 2, length *= 2) {
        for (int i = 0; i < 2 * length; i++)
            indices[i] = i;
        const char *list = index_list(out, indices, 2 * length);
        EMIT(out, "typedef u%d VECTOR(%d) joined%d;", bits, 2 * length, length);
        for (int i = 0; i < count; i += 2) {
            const char *name = EMIT_TEXT(out, "j%d_%d", length, i);
            EMIT(out, "joined%d %s = __builtin_shufflevector(%s, %s%s);", length, name, vectors[i],
                 vectors[i + 1 < count ? i + 1 : i], list);
            vectors[i / 2] = name;
        }
    }
    EMIT(out, "__auto_type all = %s;", vectors[0]);
}

/* Generated code has `base`, lane 0's pointer; `host`, where that is; and `stride0` and so on. */
static const char *distance_text(writer *out, const ir_coalescing *coalescing,
                                 ir_distance distance) {
    const char *text = EMIT_TEXT(out, "%" PRId64 "l", distance.bytes);
    for (int i = 0; i < coalescing->stride_count; i++)
        if (distance.strides[i])
            text = EMIT_TEXT(out, "%s + stride%d * %" PRId64, text, i, distance.strides[i]);
    return text;
}

static const char *chunk_address(writer *out, const ir_value *access, int chunk) {
    const ir_coalescing *coalescing = access->access->coalescing;
    return EMIT_TEXT(out, "host + %s", distance_text(out, coalescing, coalescing->starts[chunk]));
}

static const char *element_text(writer *out, const ir_value *access, int index) {
    if (out->current == &out->helpers)
        return EMIT_TEXT(out, "((vu%d *)w->data)[%d]", 8 * access->access->width, index);
    if (access->op == IR_LOAD)
        return emit_element(out, access, index);
    return emit_operand(out, ir_arg(access, IR_FIRST_ELEMENT + index), true);
}

static void load_chunks(writer *out, const ir_value *load) {
    const ir_coalescing *coalescing = load->access->coalescing;
    const char *vectors[IR_MAX_CHUNKS];
    for (int i = 0; i < coalescing->count; i++) {
        vectors[i] = EMIT_TEXT(out, "c%d", i);
        EMIT(out, "chunk c%d = AT(chunk, %s);", i, chunk_address(out, load, i));
    }
    join(out, vectors, coalescing->count, coalescing->length, 8 * load->access->width);
    for (int e = 0; e < load->access->count; e++) {
        int indices[EMU_LANES];
        for (int lane = 0; lane < EMU_LANES; lane++)
            indices[lane] = coalescing->positions[e * EMU_LANES + lane];
        EMIT(out, "%s = __builtin_shufflevector(all, all%s);", element_text(out, load, e),
             index_list(out, indices, EMU_LANES));
    }
}

/* For each place in the chunk, the element and lane that go there, or -1. Returns those places. */
static uint32_t chunk_sources(const ir_access *shape, int chunk, int *sources) {
    const ir_coalescing *coalescing = shape->coalescing;
    uint32_t places = 0;
    for (int i = 0; i < LINE_BYTES; i++)
        sources[i] = -1;
    for (int lane = 0; lane < EMU_LANES; lane++) {
        for (int e = 0; e < shape->count; e++) {
            int position = coalescing->positions[e * EMU_LANES + lane];
            if (position / coalescing->length != chunk)
                continue;
            sources[position % coalescing->length] = e * EMU_LANES + lane;
            places |= 1U << position % coalescing->length;
        }
    }
    return places;
}

/* Whether each chunk holds one element of consecutive lanes, so that the lanes' mask serves. */
static bool follows_lanes(const ir_access *shape) {
    for (int lane = 0; lane < EMU_LANES; lane++)
        if (shape->coalescing->positions[lane] != lane)
            return false;
    return shape->count == 1;
}

static void store_chunk(writer *out, const ir_value *store, int chunk, bool all_lanes_run) {
    const ir_access *shape = store->access;
    int length = shape->coalescing->length, sources[LINE_BYTES];
    uint32_t places = chunk_sources(shape, chunk, sources);
    const char *address = chunk_address(out, store, chunk);
    if (all_lanes_run && places == ir_ones(length)) {
        EMIT(out, "AT(chunk, %s) = __builtin_shufflevector(all, all%s);", address,
             index_list(out, sources, length));
        return;
    }
    EMIT(out, "store_some%d(%s, __builtin_shufflevector(all, all%s), %s & 0x%xu);",
         8 * shape->width, address, index_list(out, sources, LINE_BYTES / shape->width),
         all_lanes_run ? "~0u" : EMIT_TEXT(out, "m >> %d", chunk * length), places);
}

static bool is_contiguous(const ir_access *shape) {
    const ir_coalescing *coalescing = shape->coalescing;
    return follows_lanes(shape) && coalescing->stride_count == 0 && coalescing->lowest.bytes == 0 &&
           coalescing->end.bytes == EMU_LANES * shape->width;
}

/* No other worker sees threadgroup memory, and a whole vector's room follows it. So idle lanes
 * need not be in bounds, and a store may write back what their places held. */
static bool is_private_run(const ir_value *access) {
    return ir_is_in_threadgroup(access) && is_contiguous(access->access);
}

static void store_chunks(writer *out, const ir_value *store) {
    const ir_access *shape = store->access;
    int bits = 8 * shape->width;
    const char *vectors[EMU_MAX_ELEMENTS];
    for (int e = 0; e < shape->count; e++)
        vectors[e] = element_text(out, store, e);
    if (is_private_run(store)) {
        const char *memory = EMIT_TEXT(out, "AT(vu%d, host)", bits);
        EMIT(out, "if (m == ~0u) %s = %s; else {", memory, vectors[0]);
        EMIT(out, "KEEP_BRANCH; %s = %s; }", memory,
             emit_choice(out, "lanes_of(m)", bits, vectors[0], memory));
        return;
    }
    join(out, vectors, shape->count, EMU_LANES, bits);
    bool has_masked_form = follows_lanes(shape);
    EMIT(out, has_masked_form ? "if (PREFER_WHOLE_STORES && LIKELY(m == ~0u)) {" : "{");
    for (int i = 0; i < shape->coalescing->count; i++)
        store_chunk(out, store, i, true);
    EMIT(out, has_masked_form ? "} else {" : "}");
    for (int i = 0; has_masked_form && i < shape->coalescing->count; i++)
        store_chunk(out, store, i, false);
    if (has_masked_form)
        EMIT(out, "}");
}

/* No CPU's prefetcher follows a tile of a matrix from one round of a loop to the next, as its rows
 * are pages apart. */
static bool fetches_ahead(const ir_value *access) {
    return access->op == IR_LOAD && access->block->loop &&
           access->access->coalescing->stride_count > 0 && !ir_is_in_threadgroup(access);
}

/* Opens an `if`, and fills it. A stride is kept small enough that the span cannot overflow. */
static void try_chunks(writer *out, const ir_value *access, const char *object, const char *holds) {
    const ir_access *shape = access->access;
    const ir_coalescing *coalescing = shape->coalescing;
    bool is_load = access->op == IR_LOAD;
    const char *strides = coalescing->stride_count == 2 ? "(stride0 | stride1)"
                          : coalescing->stride_count    ? "stride0"
                                                        : "0ul";
    ir_distance span = coalescing->end;
    span.bytes -= coalescing->lowest.bytes;
    const char *length = EMIT_TEXT(out, "%s.%s_length", object, is_load ? "read" : "write");
    const char *fits =
        EMIT_TEXT(out, "fits(offset, %s, %s)", distance_text(out, coalescing, span), length);
    if (is_private_run(access))
        fits = EMIT_TEXT(out, "(LIKELY(%s) || fits(offset, (32 - __builtin_clz(m)) * %d, %s))",
                         fits, shape->width, length);
    EMIT(out, "offset = base - %s.first + %" PRId64 "l;", object, coalescing->lowest.bytes);
    EMIT(out, "if (LIKELY(%s && (base | %s) %% %d == 0 && %s >> 40 == 0 && %s%s)) {", holds,
         strides, shape->alignment, strides, fits,
         is_load || follows_lanes(shape) ? "" : " && m == ~0u");
    EMIT(out, "typedef u%d VECTOR(%d) chunk;", 8 * shape->width, coalescing->length);
    EMIT(out, "u64 host = %s.host - %s.first + base;", object, object);
    /* The regions after this one touch no buffer, which leaves time to fetch the next group's. */
    if (is_load && out->fn->is_fissioned && is_contiguous(shape) && !is_private_run(access))
        for (int line = 0; line < EMU_LANES * shape->width; line += LINE_BYTES)
            EMIT(out, "__builtin_prefetch((void *)(host + %d));", PREFETCH_BYTES + line);
    for (int i = 0; fetches_ahead(access) && i < coalescing->count; i++)
        EMIT(out, "FETCH_AHEAD(%s + moved * ROUNDS_AHEAD);", chunk_address(out, access, i));
    (is_load ? load_chunks : store_chunks)(out, access);
}

static const char *coalesced_operand(writer *out, const ir_value *access, int index) {
    bool exists = index < IR_FIRST_STRIDE + access->access->coalescing->stride_count;
    return exists ? emit_name(out, ir_attached(access, index)) : "0";
}

/* Sets `moved` to how far the access has come since it last ran. */
static void follow(writer *out, const ir_value *access) {
    if (!fetches_ahead(access))
        return;
    const char *base = coalesced_operand(out, access, IR_COALESCED_BASE);
    EMIT_TO(out, &emit_current_part(out)->declarations, "u64 last%d = 0;", access->id);
    EMIT(out, "moved = %s - last%d; last%d = %s;", base, access->id, access->id, base);
}

void emit_coalesced(writer *out, const ir_value *access) {
    follow(out, access);
    EMIT(out, "base = %s;", coalesced_operand(out, access, IR_COALESCED_BASE));
    for (int i = 0; i < access->access->coalescing->stride_count; i++)
        EMIT(out, "stride%d = %s;", i, coalesced_operand(out, access, IR_FIRST_STRIDE + i));
    try_chunks(out, access, emit_object(out, ir_arg(access, IR_OWNER)),
               coalesced_operand(out, access, IR_COALESCED_HOLDS));
    EMIT(out, "} else {");
}

static bool move_alike(const ir_value *a, const ir_value *b) {
    const ir_access *x = a->access, *y = b->access;
    return a->op == b->op && x->width == y->width && x->count == y->count &&
           x->alignment == y->alignment && is_private_run(a) == is_private_run(b) &&
           fetches_ahead(a) == fetches_ahead(b) &&
           memcmp(x->coalescing, y->coalescing, sizeof *x->coalescing) == 0;
}

const char *emit_coalesced_call(writer *out, const ir_value *access) {
    size_t number = 0;
    while (number < out->coalesced_helper_count &&
           !move_alike(out->coalesced_helpers[number], access))
        number++;
    if (number == out->coalesced_helper_count) {
        ARENA_PUSH(&out->fn->memory, out->coalesced_helpers, out->coalesced_helper_count, access);
        section *kernel = out->current;
        out->current = &out->helpers;
        EMIT(out,
             "OUT_OF_LINE bool chunks%zu(emu_worker *w, const emu_object *object, u32 m, u64 base, "
             "u64 stride0, u64 stride1%s) { u64 offset;",
             number, fetches_ahead(access) ? ", u64 moved" : "");
        try_chunks(out, access, "object[0]", "true");
        EMIT(out, "return true; }\nreturn false; }");
        out->current = kernel;
    }
    follow(out, access);
    return EMIT_TEXT(out, "%s && chunks%zu(w, objects + %s, m, %s, %s, %s%s)",
                     coalesced_operand(out, access, IR_COALESCED_HOLDS), number,
                     emit_name(out, ir_arg(access, IR_OWNER)),
                     coalesced_operand(out, access, IR_COALESCED_BASE),
                     coalesced_operand(out, access, IR_FIRST_STRIDE),
                     coalesced_operand(out, access, IR_FIRST_STRIDE + 1),
                     fetches_ahead(access) ? ", moved" : "");
}
