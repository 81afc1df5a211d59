/* Puts the parts together as OpenCL C functions. A kernel of one part is simply `run`.
 *
 * With several, `run` calls one after another. A jump to another part's label returns, and leaves
 * the label's number in `s->next`. A variable that several parts mention becomes a macro for a slot
 * in `s`, so the parts' text is the same either way. Slots are reused as in linear-scan register
 * allocation, over the numbers of the parts, which keeps `s` as small as what is live.
 *
 *     v5 = ...; goto block9;           #define v5 s->vu32_slots[0]
 *     ...                              void part1(...) { v5 = ...; goto block9;
 *     block9: ... v5 ...                                 block9: s->next = 0x20001; goto leave; }
 *                                      void part2(...) { switch (entry) { case 1: goto block9; }
 *                                                        block9: ... v5 ... }
 */
#include "emulator/compiler/emit/writer.h"

enum { ENTRY_BITS = 16, WIDTHS = 7, TYPES = 2 * WIDTHS };

typedef struct {
    int *items;
    size_t count;
} number_list;

typedef struct {
    number_list free[TYPES];
    int counts[TYPES];
} slot_pool;

static void append_lines(text_buffer *source, const section *lines) {
    for (size_t i = 0; i < lines->count; i++) {
        text_puts(source, lines->lines[i]);
        text_putc(source, '\n');
    }
}

static bool is_shared(const writer *out, const symbol *variable) {
    return out->is_partitioned && (variable->lasts || variable->first_part != variable->last_part);
}

static int type_of(const symbol *variable) {
    return __builtin_ctz((unsigned)variable->bits) + variable->varying * WIDTHS;
}

static const char *type_name(writer *out, int type) {
    return emit_type(out, 'u', 1 << type % WIDTHS, type >= WIDTHS);
}

/* A variable that goes into or out of a loop keeps its slot for all of that loop. */
static void widen_to_loops(const writer *out, symbol *variable) {
    const ir_block *first = out->parts[variable->first_part]->block,
                   *last = out->parts[variable->last_part]->block;
    if (variable->lasts) {
        variable->first_part = 0;
        variable->last_part = out->part_count - 1;
        return;
    }
    const ir_loop *left = ir_loop_between(first, last), *entered = ir_loop_between(last, first);
    while (left && variable->first_part > 0 && out->parts[variable->first_part - 1]->block &&
           ir_loop_contains(left, out->parts[variable->first_part - 1]->block))
        variable->first_part--;
    if (entered && out->part_of_block[entered->latch->index] > variable->last_part)
        variable->last_part = out->part_of_block[entered->latch->index];
}

/* Defines the macro of each shared variable but the masks, and returns the slots of each type. */
static slot_pool assign_slots(writer *out, text_buffer *source) {
    arena *memory = &out->fn->memory;
    symbol_list *born = ARENA_NEW(memory, symbol_list, (size_t)out->part_count);
    number_list *dying = ARENA_NEW(memory, number_list, (size_t)out->part_count);
    for (size_t i = 0; i < out->variables.count; i++) {
        symbol *variable = out->variables.items[i];
        if (!is_shared(out, variable) || variable->is_mask)
            continue;
        widen_to_loops(out, variable);
        symbol_list *list = &born[variable->first_part];
        ARENA_PUSH(memory, list->items, list->count, variable);
    }
    slot_pool pool = {0};
    for (int now = 0; now < out->part_count; now++) {
        for (size_t i = 0; i < born[now].count; i++) {
            const symbol *variable = born[now].items[i];
            const int type = type_of(variable);
            number_list *spare = &pool.free[type], *ends = &dying[variable->last_part];
            const int slot = spare->count ? spare->items[--spare->count] : pool.counts[type]++;
            text_printf(source, "#define %s s->%s_slots[%d]\n", variable->name,
                        type_name(out, type), slot);
            ARENA_PUSH(memory, ends->items, ends->count, slot * TYPES + type);
        }
        for (size_t i = 0; i < dying[now].count; i++) {
            number_list *spare = &pool.free[dying[now].items[i] % TYPES];
            ARENA_PUSH(memory, spare->items, spare->count, dying[now].items[i] / TYPES);
        }
    }
    return pool;
}

/* Masks have slots of their own, as each must be 0 until lanes are sent to it. */
static void define_state(writer *out, text_buffer *source) {
    const slot_pool pool = assign_slots(out, source);
    int masks = 0;
    for (size_t i = 0; i < out->variables.count; i++)
        if (out->variables.items[i]->is_mask && is_shared(out, out->variables.items[i]))
            text_printf(source, "#define %s s->masks[%d]\n", out->variables.items[i]->name,
                        masks++);
    text_printf(source, "typedef struct {\nCONTROL(CONTROL_FIELD)\nu32 next, masks[%d];\n",
                masks + 1);
    for (int type = 0; type < TYPES; type++)
        if (pool.counts[type])
            text_printf(source, "%s %s_slots[%d];\n", type_name(out, type), type_name(out, type),
                        pool.counts[type]);
    text_puts(source, "} state;\n");
}

static void declare_own_variables(writer *out) {
    for (size_t i = 0; i < out->variables.count; i++) {
        const symbol *variable = out->variables.items[i];
        if (!is_shared(out, variable))
            EMIT_TO(out, &out->parts[variable->first_part]->declarations, "%s %s%s;",
                    type_name(out, type_of(variable)), variable->name,
                    variable->starts_at_zero ? " = 0" : "");
    }
}

/* Ends the part with a stand-in for each label that it jumps to in another. */
static void add_exits(writer *out, int number) {
    part *from = out->parts[number];
    for (size_t i = 0; i < from->targets.count; i++) {
        symbol *label = from->targets.items[i];
        if (label->home == number)
            continue;
        symbol_list *entries = &out->parts[label->home]->entries;
        if (!label->entry) {
            ARENA_PUSH(&out->fn->memory, entries->items, entries->count, label);
            label->entry = (int)entries->count;
        }
        EMIT_TO(out, &from->body, "%s: s->next = %#x; goto leave;", label->name,
                (unsigned)(label->home << ENTRY_BITS | label->entry));
    }
    EMIT_TO(out, &from->body, "leave: CONTROL(SAVE_CONTROL)");
}

/* After a label, clang gives variables no lifetime markers, which only slow LLVM down. */
static void append_body(text_buffer *source, const part *piece, const char *control) {
    text_printf(source, " {\nstart:;\nLOCALS\n%s\n", control);
    append_lines(source, &piece->declarations);
    if (piece->entries.count) {
        text_puts(source, "switch (entry) {\n");
        for (size_t i = 0; i < piece->entries.count; i++)
            text_printf(source, "case %zu: goto %s;\n", i + 1, piece->entries.items[i]->name);
        text_puts(source, "}\n");
    }
    append_lines(source, &piece->body);
    text_puts(source, "}\n");
}

static void append_dispatcher(const writer *out, text_buffer *source) {
    text_puts(source, "OUT_OF_LINE void run(emu_worker *w, u32 mask) {\n"
                      "state s;\n"
                      "__builtin_memset(&s, 0, (u64)(&s.masks + 1) - (u64)&s);\n"
                      "s.fuel = w->fuel;\n"
                      "u32 next = 0;\n"
                      "do {\n"
                      "s.next = 0;\n");
    text_printf(source, "switch (next >> %d) {\n", ENTRY_BITS);
    for (int i = 0; i < out->part_count; i++)
        text_printf(source, "case %d: part%d(w, mask, &s, next %% %d); break;\n", i, i,
                    1 << ENTRY_BITS);
    text_puts(source, "}\n} while ((next = s.next) != 0);\n}\n");
}

void emit_functions(writer *out, text_buffer *source) {
    append_lines(source, &out->helpers);
    declare_own_variables(out);
    if (!out->is_partitioned) {
        text_puts(source, "OUT_OF_LINE void run(emu_worker *w, u32 mask)");
        append_body(source, out->parts[0], "CONTROL(CONTROL_FIELD)\nfuel = w->fuel;");
        return;
    }
    define_state(out, source);
    for (int i = 0; i < out->part_count; i++)
        add_exits(out, i);
    for (int i = 0; i < out->part_count; i++) {
        text_printf(
            source,
            "OUT_OF_LINE void part%d(emu_worker *w, u32 mask, state *restrict s, u32 entry)", i);
        append_body(source, out->parts[i], "CONTROL(LOAD_CONTROL)");
    }
    append_dispatcher(out, source);
}
