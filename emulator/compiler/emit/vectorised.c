/* The vector path: a SIMD-group runs as vectors. Lanes that part ways wait in a mask at the block
 * where they go on, and the earliest block with lanes runs next. */
#include "emulator/compiler/emit/writer.h"

static const char *waiting_mask(writer *out, const ir_block *block) {
    return EMIT_TEXT(out, "waiting%d", block->index);
}

static const ir_block *first_awaited(const ir_function *fn, const ir_block *running) {
    for (int i = running->index + 1; i < fn->block_count; i++)
        if (ir_waits_at(running, fn->blocks[i]))
            return fn->blocks[i];
    return NULL;
}

static void enter(writer *out, const ir_block *block) {
    EMIT(out, "b%d:;", block->index);
    if (!block->is_awaited || block == out->fn->last)
        return;
    const char *waiting = waiting_mask(out, block);
    EMIT_TO(out, &out->declarations, "u32 %s;", waiting);
    EMIT_TO(out, &out->resets, "%s = 0;", waiting);
    EMIT(out, "m = %s; %s = 0;", waiting, waiting);
    const ir_block *later = first_awaited(out->fn, block);
    if (later)
        EMIT(out, "if (!m) goto b%d;", later->index);
}

static void move_waiting_masks(writer *out, const ir_block *running, bool to_frame) {
    for (int i = running->index + 1; i < out->fn->block_count - 1; i++) {
        const ir_block *block = out->fn->blocks[i];
        if (!ir_waits_at(running, block))
            continue;
        const char *spill_slot =
            EMIT_TEXT(out, "AT(u32, frame + %" PRId64 ")", block->mask_spill_slot - 1);
        const char *mask = waiting_mask(out, block);
        EMIT(out, "%s = %s;", to_frame ? spill_slot : mask, to_frame ? mask : spill_slot);
    }
}

static void yield(writer *out, const ir_value *value) {
    if (!ir_suspends(out->fn, value))
        return;
    move_waiting_masks(out, value->block, true);
    if (value->op == IR_BARRIER)
        EMIT(out, "if (LIKELY(agreed == %d && %s)) goto next;", value->site,
             first_awaited(out->fn, value->block) ? "m == w->existing_lanes[simdgroup]" : "true");
    EMIT(out, "stop = %d; may_agree = %d; goto pause; r%d:;", value->site, value->op == IR_BARRIER,
         value->site);
    move_waiting_masks(out, value->block, false);
    EMIT_TO(out, &out->resumes, "case %d: goto r%d;", value->site, value->site);
}

static void send_lanes(writer *out, const ir_block *from, const ir_block *to, const char *mask) {
    emit_edge(out, from, to, to->is_awaited ? mask : NULL);
    if (to->is_awaited && to != out->fn->last)
        EMIT(out, "%s |= %s;", waiting_mask(out, to), mask);
}

static void go_on(writer *out, const ir_block *from, const ir_block *target) {
    const ir_block *awaited = first_awaited(out->fn, from);
    EMIT(out, "goto b%d;",
         awaited && awaited->index < target->index ? awaited->index : target->index);
}

/* A SIMD-group that lies wholly past a limit skips the work on its mask. */
static void find_taken(writer *out, const ir_value *condition) {
    const ir_value *mask = condition->op == IR_SPREAD ? ir_arg(condition, 0) : NULL;
    if (!mask)
        EMIT(out, "taken = m & mask_of(%s);", emit_name(out, condition));
    else if (mask->op == IR_SELECT && mask->block == condition->block &&
             ir_is_constant(ir_arg(mask, 2), 0))
        EMIT(out, "taken = 0; if (%s) { KEEP_BRANCH; taken = m & %s; }",
             emit_name(out, ir_arg(mask, 0)), emit_name(out, ir_arg(mask, 1)));
    else
        EMIT(out, "taken = m & %s;", emit_name(out, mask));
}

static void leave(writer *out, const ir_block *block) {
    const ir_block *yes = block->successors[0], *no = block->successors[1];
    const ir_value *condition = block->condition ? ir_current(block->condition) : NULL;
    if (!yes) {
        EMIT(out,
             out->fn->resumes ? "stop = EMU_FINISHED; may_agree = 0; goto pause;" : "goto next;");
    } else if (condition && condition->varying) {
        find_taken(out, condition);
        send_lanes(out, block, yes, "taken");
        send_lanes(out, block, no, "(m ^ taken)");
        go_on(out, block, yes->index < no->index ? yes : no);
    } else {
        for (int i = 0; i < 2 && block->successors[i]; i++) {
            EMIT(out, "%s{",
                 i == 0 && condition ? EMIT_TEXT(out, "if (%s) ", emit_name(out, condition)) : "");
            send_lanes(out, block, block->successors[i], "m");
            go_on(out, block, block->successors[i]);
            EMIT(out, "}");
        }
    }
}

/* While every SIMD-group of a round stops whole at one barrier, `agreed`, the host is told nothing,
 * and the next round starts from there, `passed`. Otherwise both are 0. */
const emit_schedule emit_vectorised = {
    .opening = "u32 simdgroup, m, taken, stop, may_agree, left = mask, agreed = 0, passed = 0;\n"
               "u64 frame;\n"
               "goto next;\n"
               "pause:\n"
               "if (may_agree && simdgroup == __builtin_ctz(mask) && w->may_pass_barriers &&\n"
               "    m == w->existing_lanes[simdgroup]) { agreed = stop; goto next; }\n"
               "if (UNLIKELY(agreed)) stop_whole(w, mask ^ left, agreed);\n"
               "agreed = 0;\n"
               "w->stops[simdgroup] = stop;\n"
               "w->stopped_lanes[simdgroup] = m;\n"
               "next:\n"
               "if (UNLIKELY(!left)) {\n"
               "if (!agreed) { w->fuel = fuel; return; }\n"
               "left = mask; passed = agreed; agreed = 0;\n"
               "}\n"
               "simdgroup = __builtin_ctz(left);\n"
               "left &= left - 1;\n"
               "frame = w->frames + simdgroup * w->frame_stride;\n"
               "m = w->existing_lanes[simdgroup];\n"
               "stop = passed;\n"
               "if (RESUMES && UNLIKELY(!passed) && (stop = w->stops[simdgroup]) != EMU_AT_START)\n"
               "m = w->stopped_lanes[simdgroup];\n"
               "RESET_MASKS\n"
               "switch (stop)",
    .enter = enter,
    .yield = yield,
    .leave = leave,
};
