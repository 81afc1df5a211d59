/* An access whose lanes lie in a few runs of memory: whole vectors move, and are shuffled. */
#include "emulator/compiler/emit/writer.h"

#include <stdio.h>

enum { LINE_BYTES = 64 };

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
            EMIT(out, "joined%d %s = __builtin_shufflevector(%s, %s%s);", length, name,
                 vectors[i], vectors[i + 1 < count ? i + 1 : i], list);
            vectors[i / 2] = name;
        }
    }
    EMIT(out, "__auto_type all = %s;", vectors[0]);
}

static const char *window_address(writer *out, const ir_value *access, int window) {
    const ir_value *distance = ir_arg(access, ir_access_end(access) + IR_FIRST_WINDOW + window);
    return EMIT_TEXT(out, "lowest + %s", emit_name(out, distance));
}

static void load_windows(writer *out, const ir_value *load) {
    const ir_windows *windows = load->access->windows;
    int bits = 8 * load->access->width;
    const char **vectors = ARENA_NEW(&out->fn->memory, const char *, (size_t)windows->count);
    for (int i = 0; i < windows->count; i++) {
        vectors[i] = EMIT_TEXT(out, "w%d", i);
        EMIT(out, "window w%d = AT(window, %s);", i, window_address(out, load, i));
    }
    join(out, vectors, windows->count, windows->length, bits);
    for (int e = 0; e < load->access->count; e++) {
        int indices[EMU_LANES];
        for (int lane = 0; lane < EMU_LANES; lane++)
            indices[lane] = windows->positions[e * EMU_LANES + lane];
        EMIT(out, "%s = __builtin_shufflevector(all, all%s);", emit_element(out, load, e),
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
    EMIT(out, "store_some%d(%s, __builtin_shufflevector(all, all%s), %s & 0x%xu);", 8 * shape->width, address,
         index_list(out, sources, LINE_BYTES / shape->width),
         all_lanes_run ? "~0u" : EMIT_TEXT(out, "m >> %d", window * length), places);
}

static void store_windows(writer *out, const ir_value *store) {
    const ir_access *shape = store->access;
    const char *vectors[EMU_MAX_ELEMENTS];
    for (int e = 0; e < shape->count; e++)
        vectors[e] = emit_operand(out, ir_arg(store, IR_FIRST_ELEMENT + e), true);
    join(out, vectors, shape->count, EMU_LANES, 8 * shape->width);
    bool has_masked_form = follows_lanes(shape);
    EMIT(out, has_masked_form ? "if (PREFER_WHOLE_STORES && m == ~0u) {" : "{");
    for (int i = 0; i < shape->windows->count; i++)
        store_window(out, store, i, true);
    EMIT(out, has_masked_form ? "} else {" : "}");
    for (int i = 0; has_masked_form && i < shape->windows->count; i++)
        store_window(out, store, i, false);
    if (has_masked_form)
        EMIT(out, "}");
}

void emit_windows(writer *out, const ir_value *access) {
    const ir_access *shape = access->access;
    int first = ir_access_end(access);
    bool is_load = access->op == IR_LOAD;
    const char *object = emit_object(out, ir_arg(access, IR_OWNER));
    const char *lowest = emit_name(out, ir_arg(access, first + IR_WINDOWS_LOWEST));
    EMIT(out, "if (LIKELY(%s && fits(%s - %s.first, %s, %s.%s_length)%s)) {",
         emit_name(out, ir_arg(access, first + IR_WINDOWS_HOLD)), lowest, object,
         emit_name(out, ir_arg(access, first + IR_WINDOWS_SPAN)), object, is_load ? "read" : "write",
         is_load || follows_lanes(shape) ? "" : " && m == ~0u");
    EMIT(out, "typedef u%d VECTOR(%d) window;", 8 * shape->width, shape->windows->length);
    EMIT(out, "u64 lowest = %s.host - %s.first + %s;", object, object, lowest);
    (is_load ? load_windows : store_windows)(out, access);
    EMIT(out, "} else {");
}
