/* The generated code's variables and labels. Nothing declares them by hand: each mention goes
 * through here, which notes the part that it is in. functions.c then knows which variables are one
 * function's own, and which labels other functions jump to.
 *
 *     %7 = phi ...        v7, and in7 for what the edges into its block leave
 *     %9 = load 2 x ...   v9_0 and v9_1
 *     block 4             the label block4, and waiting4 for the lanes that wait there
 */
#include "emulator/compiler/emit/writer.h"

/* The second word of a symbol's key. */
enum {
    VALUE,
    PHI_INPUT,
    MASK,
    OBJECT,
    FIRST_ELEMENT,
    FIRST_LABEL = FIRST_ELEMENT + EMU_MAX_ELEMENTS
};

/* A new symbol has no name yet. */
static symbol *find(writer *out, int kind, int number) {
    void **slot = table_slot(&out->fn->memory, &out->symbols, (uint64_t)number, (uint64_t)kind);
    if (!*slot) {
        symbol *made = *slot = ARENA_NEW(&out->fn->memory, symbol, 1);
        made->first_part = out->part_count - 1;
        made->last_part = -1;
    }
    return *slot;
}

/* Returns whether this is the part's first mention. */
static bool mention(const writer *out, symbol *mentioned) {
    const bool is_first = mentioned->last_part != out->part_count - 1;
    mentioned->last_part = out->part_count - 1;
    return is_first;
}

static symbol *variable(writer *out, int kind, int number, int bits, bool varying) {
    symbol *found = find(out, kind, number);
    mention(out, found);
    if (found->name)
        return found;
    static const char *const prefixes[] = {[VALUE] = "v", [PHI_INPUT] = "in", [MASK] = "waiting"};
    found->name = kind < FIRST_ELEMENT ? EMIT_TEXT(out, "%s%d", prefixes[kind], number)
                                       : EMIT_TEXT(out, "v%d_%d", number, kind - FIRST_ELEMENT);
    found->bits = bits;
    found->varying = varying;
    ARENA_PUSH(&out->fn->memory, out->variables.items, out->variables.count, found);
    return found;
}

/* What lanes are blended into starts at zero, or LLVM could take the whole blend as undefined. */
const char *emit_value_variable(writer *out, const ir_value *value) {
    symbol *found = variable(out, VALUE, value->id, value->bits, value->varying);
    found->starts_at_zero = value->op == IR_EXIT_COPY;
    found->lasts =
        emit_is_up_front(value) ? found->first_part != found->last_part : value->is_per_group;
    return found->name;
}

const char *emit_phi_variable(writer *out, const ir_value *phi) {
    symbol *found = variable(out, PHI_INPUT, phi->id, phi->bits, phi->varying);
    found->starts_at_zero = phi->block->is_awaited;
    found->lasts = phi->is_per_group;
    return found->name;
}

const char *emit_element(writer *out, const ir_value *load, int index) {
    const int bits = 8 * load->access->width;
    return variable(out, FIRST_ELEMENT + index, load->id, bits, load->varying)->name;
}

const char *emit_waiting_mask(writer *out, const ir_block *block) {
    symbol *found = variable(out, MASK, block->index, 32, false);
    found->starts_at_zero = found->is_mask = true;
    return found->name;
}

/* A part works on a copy of each object's entry, which no store can change. */
const char *emit_object(writer *out, const ir_value *number) {
    if (number->op != IR_OBJECT_NUMBER && number->op != IR_OBJECT)
        return EMIT_TEXT(out, "objects[%s]", emit_name(out, number));
    const int index = number->object->number;
    if (mention(out, find(out, OBJECT, index)))
        EMIT_TO(out, &emit_current_part(out)->declarations, "const emu_object o%d = objects[%d];",
                index, index);
    return EMIT_TEXT(out, "o%d", index);
}

static symbol *label(writer *out, label_kind kind, int number) {
    static const char *const prefixes[] = {
        [LABEL_BLOCK] = "block",   [LABEL_REPEAT] = "repeat", [LABEL_RESUME] = "resume",
        [LABEL_REGION] = "region", [LABEL_PART] = "cut",      [LABEL_NEXT] = "next",
        [LABEL_PAUSE] = "pause",   [LABEL_DONE] = "done"};
    symbol *found = find(out, FIRST_LABEL + (int)kind, number);
    if (!found->name)
        found->name =
            kind < LABEL_NEXT ? EMIT_TEXT(out, "%s%d", prefixes[kind], number) : prefixes[kind];
    return found;
}

void emit_label(writer *out, label_kind kind, int number) {
    symbol *found = label(out, kind, number);
    found->home = out->part_count - 1;
    EMIT(out, "%s:;", found->name);
}

const char *emit_jump(writer *out, label_kind kind, int number) {
    symbol *found = label(out, kind, number);
    symbol_list *targets = &emit_current_part(out)->targets;
    if (mention(out, found))
        ARENA_PUSH(&out->fn->memory, targets->items, targets->count, found);
    return EMIT_TEXT(out, "goto %s;", found->name);
}
