/* The function `run`, from its parts. */
#include "emulator/compiler/emit/writer.h"

void emit_phi_input(writer *out, const ir_block *from, const ir_value *phi, const char *mask) {
    const char *input = phi->spill_slot ? emit_frame_slot(out, phi->spill_slot - 1, phi)
                                        : EMIT_TEXT(out, "in%d", phi->id);
    const char *value =
        emit_operand(out, ir_arg(phi, ir_predecessor_index(phi->block, from)), phi->varying);
    if (mask && phi->varying)
        value = emit_choice(out, EMIT_TEXT(out, "lanes_of(%s)", mask), phi->bits, value, input);
    EMIT(out, "%s = %s;", input, value);
}

void emit_edge(writer *out, const ir_block *from, const ir_block *to, const char *mask) {
    for (const ir_value *phi = to->first; phi && phi->op == IR_PHI; phi = phi->next)
        emit_phi_input(out, from, phi, mask);
}

static void append_lines(text_buffer *source, const section *part, char separator) {
    for (size_t i = 0; i < part->count; i++) {
        text_puts(source, part->lines[i]);
        text_putc(source, separator);
    }
}

/* LLVM takes time for each loop that it unrolls in proportion to the whole function, so a kernel
 * with hundreds, such as one with inlined long arithmetic, would take minutes to build. */
static const char *attributes_for_run(const ir_function *fn) {
    enum { MANY_LOOPS = 200 };
    int loops = 0;
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            loops += value->op == IR_FUEL;
    return loops >= MANY_LOOPS ? "__attribute__((minsize)) " : "";
}

void emit_source(ir_function *fn, text_buffer *source) {
    const emit_schedule *schedule = fn->is_fissioned    ? &emit_fissioned
                                    : fn->is_vectorised ? &emit_vectorised
                                                        : &emit_reference;
    writer out = {.fn = fn};
    out.current = &out.body;
    for (size_t i = 0; fn->is_vectorised && i < fn->object_count; i++)
        if (fn->objects[i]->kind != IR_THREAD)
            EMIT_TO(&out, &out.declarations, "const emu_object o%zu = objects[%zu];", i + 1, i + 1);
    emit_plan_coalesced(&out);
    emit_plan_reads(&out);
    IR_EACH_BLOCK (block, fn) {
        schedule->enter(&out, block);
        IR_EACH_VALUE (value, block) {
            if (ir_has(value, IR_YIELDS))
                schedule->yield(&out, value);
            emit_statement(&out, value);
        }
        schedule->leave(&out, block);
    }

    append_lines(source, &out.functions, '\n');
    text_printf(source, "#define RESUMES %d\n#define RESET_MASKS ", fn->resumes);
    append_lines(source, &out.resets, ' ');
    text_printf(source, "\n%s", attributes_for_run(fn));
    /* After a label, clang gives variables no lifetime markers, which only slow LLVM down. */
    text_puts(source, "OUT_OF_LINE void run(emu_worker *w, u32 mask) {\nstart:;\n"
                      "const emu_object *objects = (const emu_object *)w->objects;\n"
                      "s64 fuel = w->fuel;\nu64 offset, base, stride0, stride1;\n");
    append_lines(source, &out.declarations, '\n');
    append_lines(source, &out.invariants, '\n');
    text_printf(source, "%s {\n", schedule->opening);
    append_lines(source, &out.resumes, '\n');
    text_puts(source, "}\n");
    append_lines(source, &out.body, '\n');
    text_puts(source, "}\n");
}
