/* Writes a vectorised kernel as OpenCL C, in one walk over its blocks in source order.
 *
 * A varying value is a vector of 32 lanes, and a uniform one a scalar. Control flow is labels and
 * `goto`; LLVM finds the loops again. It assumes that divergence is analysed, that collectives are
 * lowered, and that values are spilled. The function `run` runs some SIMD-groups of a threadgroup:
 *
 *     void run(emu_worker *w, u32 mask) {
 *         vu32 v5; ...                   symbols.c
 *         v3 = w->group[0] * ...;        what the whole threadgroup shares, up front
 *     next:                              picks a SIMD-group: vectorised.c or fissioned.c
 *         m = w->existing_lanes[simdgroup];
 *     block0:
 *         v5 = (vu32)(v3) + v4;          statements.c, expressions.c and accesses.c
 *         goto next;
 *     }
 *
 * partition.c cuts a long one into several functions. */
#include "emulator/compiler/emit/writer.h"

static void write_values(writer *out, const emit_schedule *schedule, const ir_block *block,
                         bool up_front) {
    IR_EACH_VALUE (value, block) {
        if (emit_is_up_front(value) != up_front || emit_is_spelled_out(value))
            continue;
        emit_reach_value(out, value);
        if (ir_has(value, IR_YIELDS))
            schedule->yield(out, value);
        emit_statement(out, value);
    }
}

void emit_source(ir_function *fn, text_buffer *source) {
    const emit_schedule *schedule = fn->is_fissioned ? &emit_fissioned : &emit_vectorised;
    writer out = {.fn = fn, .stream_steps = IR_NEW_MAP(fn)};
    emit_plan_parts(&out);
    emit_plan_inlining(&out);
    emit_plan_streams(&out);

    emit_start_part(&out, NULL);
    IR_EACH_BLOCK (block, fn)
        write_values(&out, schedule, block, true);
    schedule->open(&out);
    IR_EACH_BLOCK (block, fn) {
        emit_reach_block(&out, block);
        schedule->enter(&out, block);
        write_values(&out, schedule, block, false);
        schedule->leave(&out, block);
    }
    emit_functions(&out, source);
}
