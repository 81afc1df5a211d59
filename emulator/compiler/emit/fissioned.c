/* The vector path when barriers are loops over SIMD-groups; vectorise/barrier_fission.c says when
 * they can be. */
#include "emulator/compiler/emit/writer.h"

static void start_region(writer *out) {
    EMIT(out, "simdgroup = 0; round%d:", ++out->region);
    EMIT(out, "frame = frames + simdgroup * %" PRId64 "ul; m = w->existing_lanes[simdgroup];",
         emit_frame_bytes(out->fn));
}

static bool runs_once(const ir_value *value) {
    return value->is_per_group || value->is_invariant || value->lanes || value->op == IR_OBJECT ||
           value->op == IR_BARRIER || (value->op == IR_PHI && value->spill_slot) ||
           (value->op == IR_FUEL && value->block->ends_region) ||
           (value->op == IR_LOAD && !value->varying && runs_once(ir_arg(value, IR_POINTER)));
}

static void note_work(writer *out, const ir_value *from) {
    for (; from && from->op != IR_BARRIER; from = from->next)
        out->region_has_work |= !runs_once(from);
}

/* A region that does the same for every SIMD-group runs once. */
static void end_region(writer *out) {
    bool repeats = out->region_has_work;
    out->region_has_work = false;
    if (repeats)
        EMIT(out, "if (++simdgroup < simdgroups) goto round%d;", out->region);
}

static void enter(writer *out, const ir_block *block) {
    emit_vectorised.enter(out, block);
    if (block->starts_region || block == out->fn->first)
        start_region(out);
    note_work(out, block->first);
}

static void yield(writer *out, const ir_value *value) {
    if (value->op != IR_BARRIER)
        return;
    end_region(out);
    start_region(out);
    note_work(out, value->next);
}

static void take_edges(writer *out, const ir_block *block, bool for_group) {
    for (int i = 0; i < 2 && block->successors[i]; i++) {
        const ir_block *to = block->successors[i];
        if (block->condition)
            EMIT(out, i ? "else" : "if (%s)", emit_name(out, ir_current(block->condition)));
        EMIT(out, "{");
        for (const ir_value *phi = to->first; phi && phi->op == IR_PHI; phi = phi->next) {
            if (phi->is_per_group == for_group)
                emit_phi_input(out, block, phi, NULL);
            out->region_has_work |= !for_group && !phi->is_per_group;
        }
        if (for_group)
            EMIT(out, to->starts_region ? "goto b%d;" : "goto done;", to->index);
        EMIT(out, "}");
    }
}

static void leave(writer *out, const ir_block *block) {
    if (block == out->fn->last) {
        end_region(out);
        EMIT(out, "done: AT(vu32, w->stops) = EMU_FINISHED; w->fuel = fuel;");
        return;
    }
    if (!block->ends_region) {
        emit_vectorised.leave(out, block);
        return;
    }
    take_edges(out, block, false);
    end_region(out);
    IR_EACH_VALUE (value, block)
        if (value->op == IR_FUEL)
            EMIT(out, "simdgroup = 0; SPEND(%" PRIu64 " * simdgroups, %d)", value->imm,
                 value->site);
    take_edges(out, block, true);
}

const emit_schedule emit_fissioned = {
    .opening = "u32 simdgroup, m, taken, simdgroups = 32 - __builtin_clz(mask);\n"
               "u64 frame, frames = w->frames;\n"
               "RESET_MASKS\n"
               "switch (EMU_AT_START)",
    .enter = enter,
    .yield = yield,
    .leave = leave,
};
