/* An access whose lanes lie in a few runs of memory: whole vectors move, and are shuffled. */
#include "emulator/compiler/emit/writer.h"

#include <stdio.h>
#include <string.h>

enum { LINE_BYTES = 64, MAX_DEPTH = 8, INLINE_BUDGET = 40, PREFETCH_BYTES = 4096 };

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
static const char *distance_text(writer *out, const ir_windows *windows, ir_distance distance) {
    const char *text = EMIT_TEXT(out, "%" PRId64 "l", distance.bytes);
    for (int i = 0; i < windows->stride_count; i++)
        if (distance.strides[i])
            text = EMIT_TEXT(out, "%s + stride%d * %" PRId64, text, i, distance.strides[i]);
    return text;
}

static const char *window_address(writer *out, const ir_value *access, int window) {
    const ir_windows *windows = access->access->windows;
    return EMIT_TEXT(out, "host + %s", distance_text(out, windows, windows->starts[window]));
}

static const char *element_text(writer *out, const ir_value *access, int index) {
    if (out->current == &out->functions)
        return EMIT_TEXT(out, "((vu%d *)w->data)[%d]", 8 * access->access->width, index);
    if (access->op == IR_LOAD)
        return emit_element(out, access, index);
    return emit_operand(out, ir_arg(access, IR_FIRST_ELEMENT + index), true);
}

static void load_windows(writer *out, const ir_value *load) {
    const ir_windows *windows = load->access->windows;
    const char *vectors[IR_MAX_WINDOWS];
    for (int i = 0; i < windows->count; i++) {
        vectors[i] = EMIT_TEXT(out, "w%d", i);
        EMIT(out, "window w%d = AT(window, %s);", i, window_address(out, load, i));
    }
    join(out, vectors, windows->count, windows->length, 8 * load->access->width);
    for (int e = 0; e < load->access->count; e++) {
        int indices[EMU_LANES];
        for (int lane = 0; lane < EMU_LANES; lane++)
            indices[lane] = windows->positions[e * EMU_LANES + lane];
        EMIT(out, "%s = __builtin_shufflevector(all, all%s);", element_text(out, load, e),
             index_list(out, indices, EMU_LANES));
    }
}

/* For each place in the window, the element and lane that go there, or -1. Returns those places. */
static uint32_t window_sources(const ir_access *shape, int window, int *sources) {
    const ir_windows *windows = shape->windows;
    uint32_t places = 0;
    for (int i = 0; i < LINE_BYTES; i++)
        sources[i] = -1;
    for (int lane = 0; lane < EMU_LANES; lane++) {
        for (int e = 0; e < shape->count; e++) {
            int position = windows->positions[e * EMU_LANES + lane];
            if (position / windows->length != window)
                continue;
            sources[position % windows->length] = e * EMU_LANES + lane;
            places |= 1U << position % windows->length;
        }
    }
    return places;
}

/* Whether each window holds one element of consecutive lanes, so that the lanes' mask serves. */
static bool follows_lanes(const ir_access *shape) {
    for (int lane = 0; lane < EMU_LANES; lane++)
        if (shape->windows->positions[lane] != lane)
            return false;
    return shape->count == 1;
}

static void store_window(writer *out, const ir_value *store, int window, bool all_lanes_run) {
    const ir_access *shape = store->access;
    int length = shape->windows->length, sources[LINE_BYTES];
    uint32_t places = window_sources(shape, window, sources);
    const char *address = window_address(out, store, window);
    if (all_lanes_run && places == ir_ones(length)) {
        EMIT(out, "AT(window, %s) = __builtin_shufflevector(all, all%s);", address,
             index_list(out, sources, length));
        return;
    }
    EMIT(out, "store_some%d(%s, __builtin_shufflevector(all, all%s), %s & 0x%xu);",
         8 * shape->width, address, index_list(out, sources, LINE_BYTES / shape->width),
         all_lanes_run ? "~0u" : EMIT_TEXT(out, "m >> %d", window * length), places);
}

static bool is_contiguous(const ir_access *shape) {
    const ir_windows *windows = shape->windows;
    return follows_lanes(shape) && windows->stride_count == 0 && windows->lowest.bytes == 0 &&
           windows->end.bytes == EMU_LANES * shape->width;
}

/* No other worker sees threadgroup memory, and a whole vector's room follows it. So idle lanes
 * need not be in bounds, and a store may write back what their places held. */
static bool is_private_run(const ir_value *access) {
    return ir_is_in_threadgroup(access) && is_contiguous(access->access);
}

static void store_windows(writer *out, const ir_value *store) {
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
    for (int i = 0; i < shape->windows->count; i++)
        store_window(out, store, i, true);
    EMIT(out, has_masked_form ? "} else {" : "}");
    for (int i = 0; has_masked_form && i < shape->windows->count; i++)
        store_window(out, store, i, false);
    if (has_masked_form)
        EMIT(out, "}");
}

/* Opens an `if`, and fills it. A stride is kept small enough that the span cannot overflow. */
static void try_windows(writer *out, const ir_value *access, const char *object,
                        const char *holds) {
    const ir_access *shape = access->access;
    const ir_windows *windows = shape->windows;
    bool is_load = access->op == IR_LOAD;
    const char *strides = windows->stride_count == 2 ? "(stride0 | stride1)"
                          : windows->stride_count    ? "stride0"
                                                     : "0ul";
    ir_distance span = windows->end;
    span.bytes -= windows->lowest.bytes;
    const char *length = EMIT_TEXT(out, "%s.%s_length", object, is_load ? "read" : "write");
    const char *fits =
        EMIT_TEXT(out, "fits(offset, %s, %s)", distance_text(out, windows, span), length);
    if (is_private_run(access))
        fits = EMIT_TEXT(out, "(LIKELY(%s) || fits(offset, (32 - __builtin_clz(m)) * %d, %s))",
                         fits, shape->width, length);
    EMIT(out, "offset = base - %s.first + %" PRId64 "l;", object, windows->lowest.bytes);
    EMIT(out, "if (LIKELY(%s && (base | %s) %% %d == 0 && %s >> 40 == 0 && %s%s)) {", holds,
         strides, shape->alignment, strides, fits,
         is_load || follows_lanes(shape) ? "" : " && m == ~0u");
    EMIT(out, "typedef u%d VECTOR(%d) window;", 8 * shape->width, windows->length);
    EMIT(out, "u64 host = %s.host - %s.first + base;", object, object);
    /* The rounds after this one touch no buffer, which leaves time to fetch the next group's. */
    if (is_load && out->fn->runs_in_rounds && is_contiguous(shape) && !is_private_run(access))
        for (int line = 0; line < EMU_LANES * shape->width; line += LINE_BYTES)
            EMIT(out, "__builtin_prefetch((void *)(host + %d));", PREFETCH_BYTES + line);
    (is_load ? load_windows : store_windows)(out, access);
}

static const char *window_operand(writer *out, const ir_value *access, int index) {
    bool exists = index < IR_FIRST_STRIDE + access->access->windows->stride_count;
    return exists ? emit_name(out, ir_arg(access, ir_access_end(access) + index)) : "0";
}

void emit_windows(writer *out, const ir_value *access) {
    EMIT(out, "base = %s;", window_operand(out, access, IR_WINDOWS_BASE));
    for (int i = 0; i < access->access->windows->stride_count; i++)
        EMIT(out, "stride%d = %s;", i, window_operand(out, access, IR_FIRST_STRIDE + i));
    try_windows(out, access, emit_object(out, ir_arg(access, IR_OWNER)),
                window_operand(out, access, IR_WINDOWS_HOLD));
    EMIT(out, "} else {");
}

static bool move_alike(const ir_value *a, const ir_value *b) {
    const ir_access *x = a->access, *y = b->access;
    return a->op == b->op && x->width == y->width && x->count == y->count &&
           x->alignment == y->alignment && is_private_run(a) == is_private_run(b) &&
           memcmp(x->windows, y->windows, sizeof *x->windows) == 0;
}

const char *emit_shared_windows(writer *out, const ir_value *access) {
    size_t number = 0;
    while (number < out->shared_count && !move_alike(out->shared[number], access))
        number++;
    if (number == out->shared_count) {
        ARENA_PUSH(&out->fn->memory, out->shared, out->shared_count, access);
        out->current = &out->functions;
        EMIT(
            out,
            "OUT_OF_LINE bool windows%zu(emu_worker *w, const emu_object *object, u32 m, u64 base, "
            "u64 stride0, u64 stride1) { u64 offset;",
            number);
        try_windows(out, access, "object[0]", "true");
        EMIT(out, "return true; }\nreturn false; }");
        out->current = &out->body;
    }
    return EMIT_TEXT(out, "%s && windows%zu(w, objects + %s, m, %s, %s, %s)",
                     window_operand(out, access, IR_WINDOWS_HOLD), number,
                     emit_name(out, ir_arg(access, IR_OWNER)),
                     window_operand(out, access, IR_WINDOWS_BASE),
                     window_operand(out, access, IR_FIRST_STRIDE),
                     window_operand(out, access, IR_FIRST_STRIDE + 1));
}

static int loop_depth(const ir_block *block) {
    int depth = 0;
    for (const ir_loop *loop = block->loop; loop && depth < MAX_DEPTH; loop = loop->parent)
        depth++;
    return depth;
}

void emit_plan_windows(writer *out) {
    int costs[MAX_DEPTH + 1] = {0}, total = 0;
    IR_EACH_BLOCK (block, out->fn)
        IR_EACH_VALUE (value, block)
            if (ir_is_access(value) && value->access->windows)
                costs[loop_depth(block)] +=
                    value->access->windows->count + 2 * value->access->count;
    out->inline_depth = MAX_DEPTH + 1;
    while (out->inline_depth > 0 && (total += costs[out->inline_depth - 1]) <= INLINE_BUDGET)
        out->inline_depth--;
}

bool emit_inlines_windows(const writer *out, const ir_value *access) {
    return loop_depth(access->block) >= out->inline_depth;
}
