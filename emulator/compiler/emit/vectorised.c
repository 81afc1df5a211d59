/* Control flow for a SIMD-group that runs as vectors, and SIMD-groups as coroutines.
 *
 * `m` has the lanes that run. At a branch that varies, each side's lanes are added to a mask that
 * waits at its target, and the earliest block with waiting lanes runs next. That is Foil's rule for
 * where lanes meet again. Divergence analysis says where lanes may wait, so a uniform branch is an
 * ordinary one, and a block that no lanes wait for has no mask.
 *
 *     if (c) A; else B; C       taken = m & mask_of(c); waiting1 |= taken; waiting2 |= m ^ taken;
 *                               block1: m = waiting1; waiting1 = 0; if (!m) goto block2;
 *                                       A; waiting3 |= m;
 *                               block2: ... B; waiting3 |= m;
 *                               block3: m = waiting3; waiting3 = 0; C
 *
 * At a barrier or a poll the SIMD-group saves its masks in its frame and lets the next one run. It
 * assumes that vectorise/spill.c has done the same for values. */
#include "emulator/compiler/emit/writer.h"

static const ir_block *next_awaited(const ir_function *fn, const ir_block *running,
                                    const ir_block *after) {
    for (int i = after->index + 1; i < fn->block_count; i = (i | 63) + 1) {
        const uint64_t rest = running->waiting[i / 64] >> i % 64;
        if (rest)
            return fn->blocks[i + __builtin_ctzll(rest)];
    }
    return NULL;
}

static const ir_block *first_awaited(const ir_function *fn, const ir_block *running) {
    return next_awaited(fn, running, running);
}

/* Lanes that only go on to finish need none. */
static bool has_mask(const writer *out, const ir_block *block) {
    return block->is_awaited && block != out->fn->last;
}

bool emit_has_every_live_lane(const writer *out, const ir_block *block) {
    const ir_block *awaited = first_awaited(out->fn, block);
    return !awaited || awaited == out->fn->last;
}

/* They are 0 already. Saying so spares LLVM from carrying them from one SIMD-group to the next. */
void emit_clear_masks(writer *out) {
    IR_EACH_BLOCK (block, out->fn)
        if (has_mask(out, block) && !out->is_partitioned)
            EMIT(out, "%s = 0;", emit_waiting_mask(out, block));
}

static void resume(writer *out) {
    EMIT(out, "switch (stop) {");
    IR_EACH_BLOCK (block, out->fn)
        IR_EACH_VALUE (value, block)
            if (ir_suspends(out->fn, value))
                EMIT(out, "case %d: %s", value->site, emit_jump(out, LABEL_RESUME, value->site));
    EMIT(out, "}");
}

/* `left` has the SIMD-groups whose turn is still to come. While all stop whole at one barrier,
 * `agreed`, the host is told nothing, and their next turns start from there, `passed`. Otherwise
 * both are 0. */
static void open_run(writer *out) {
    const char *next = emit_jump(out, LABEL_NEXT, 0);
    EMIT(out, "left = mask; agreed = passed = 0; %s", next);
    emit_label(out, LABEL_PAUSE, 0);
    EMIT(out,
         "if (may_agree && simdgroup == __builtin_ctz(mask) && w->may_pass_barriers &&\n"
         "    m == w->existing_lanes[simdgroup]) { agreed = stop; %s }\n"
         "if (UNLIKELY(agreed)) stop_whole(w, mask ^ left, agreed);\n"
         "agreed = 0;\n"
         "w->stops[simdgroup] = stop;\n"
         "w->stopped_lanes[simdgroup] = m;",
         next);
    emit_label(out, LABEL_NEXT, 0);
    EMIT(out, "if (UNLIKELY(!left)) {\n"
              "if (!agreed) { w->fuel = fuel; return; }\n"
              "left = mask; passed = agreed; agreed = 0;\n"
              "}\n"
              "simdgroup = __builtin_ctz(left);\n"
              "left &= left - 1;\n"
              "frame = w->frames + simdgroup * w->frame_stride;\n"
              "m = w->existing_lanes[simdgroup];");
    emit_clear_masks(out);
    if (!out->fn->resumes)
        return;
    EMIT(out, "stop = passed;\n"
              "if (UNLIKELY(!passed) && (stop = w->stops[simdgroup]) != EMU_AT_START)\n"
              "m = w->stopped_lanes[simdgroup];");
    resume(out);
}

static void enter(writer *out, const ir_block *block) {
    emit_label(out, LABEL_BLOCK, block->index);
    if (block->loop && block->loop->header == block) {
        emit_restart_streams(out, block->loop);
        emit_label(out, LABEL_REPEAT, block->index);
    }
    if (!has_mask(out, block))
        return;
    const char *waiting = emit_waiting_mask(out, block);
    EMIT(out, "m = %s; %s = 0;", waiting, waiting);
    const ir_block *later = first_awaited(out->fn, block);
    if (later)
        EMIT(out, "if (!m) %s", emit_jump(out, LABEL_BLOCK, later->index));
}

static void move_waiting_masks(writer *out, const ir_block *running, bool to_frame) {
    for (const ir_block *block = first_awaited(out->fn, running); block && has_mask(out, block);
         block = next_awaited(out->fn, running, block)) {
        const char *slot =
            EMIT_TEXT(out, "AT(u32, frame + %" PRId64 ")", block->mask_spill_slot - 1);
        const char *mask = emit_waiting_mask(out, block);
        if (to_frame)
            EMIT(out, "%s = %s; %s = 0;", slot, mask, mask);
        else
            EMIT(out, "%s = %s;", mask, slot);
    }
}

static void yield(writer *out, const ir_value *value) {
    if (!ir_suspends(out->fn, value))
        return;
    move_waiting_masks(out, value->block, true);
    if (value->op == IR_BARRIER)
        EMIT(out, "if (LIKELY(agreed == %d && %s)) %s", value->site,
             first_awaited(out->fn, value->block) ? "m == w->existing_lanes[simdgroup]" : "true",
             emit_jump(out, LABEL_NEXT, 0));
    EMIT(out, "stop = %d; may_agree = %d; %s", value->site, value->op == IR_BARRIER,
         emit_jump(out, LABEL_PAUSE, 0));
    emit_label(out, LABEL_RESUME, value->site);
    move_waiting_masks(out, value->block, false);
}

static void send_lanes(writer *out, const ir_block *from, const ir_block *to, const char *mask) {
    emit_edge(out, from, to, to->is_awaited ? mask : NULL);
    if (has_mask(out, to))
        EMIT(out, "%s |= %s;", emit_waiting_mask(out, to), mask);
}

static void go_on(writer *out, const ir_block *from, const ir_block *target) {
    const ir_block *awaited = first_awaited(out->fn, from);
    const ir_block *next = awaited && awaited->index < target->index ? awaited : target;
    EMIT(out, "%s",
         emit_jump(out, next->index > from->index ? LABEL_BLOCK : LABEL_REPEAT, next->index));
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
    if (!yes && out->fn->resumes) {
        EMIT(out, "stop = EMU_FINISHED; may_agree = 0; %s", emit_jump(out, LABEL_PAUSE, 0));
    } else if (!yes) {
        EMIT(out, "%s", emit_jump(out, LABEL_NEXT, 0));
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

const emit_schedule emit_vectorised = {
    .open = open_run, .enter = enter, .yield = yield, .leave = leave};
