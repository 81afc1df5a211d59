/* Control flow for a kernel whose barriers have been fissioned. Each region is a plain loop over
 * the threadgroup's SIMD-groups, and the branches between regions run once for the whole group, so
 * nothing suspends. Inside a region, lanes part and meet as in vectorised.c.
 *
 *     A; barrier; B         simdgroup = 0; region1: A; if (++simdgroup < simdgroups) goto region1;
 *                           simdgroup = 0; region2: B; if (++simdgroup < simdgroups) goto region2;
 *
 * It assumes the marks of vectorise/barrier_fission.c, and that the host hands over a whole
 * threadgroup at once. */
#include "emulator/compiler/emit/writer.h"

static void open_run(writer *out) {
    EMIT(out, "simdgroups = 32 - __builtin_clz(mask); frames = w->frames;");
    emit_clear_masks(out);
}

static void start_region(writer *out) {
    EMIT(out, "simdgroup = 0;");
    emit_label(out, LABEL_REGION, ++out->region);
    EMIT(out, "frame = frames + simdgroup * %" PRId64 "ul; m = w->existing_lanes[simdgroup];",
         emit_frame_bytes(out->fn));
}

static bool runs_once(const ir_value *value) {
    return value->is_per_group || emit_is_up_front(value) || value->op == IR_OBJECT ||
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
        EMIT(out, "if (++simdgroup < simdgroups) %s", emit_jump(out, LABEL_REGION, out->region));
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
            EMIT(out, "%s",
                 to->starts_region ? emit_jump(out, LABEL_BLOCK, to->index)
                                   : emit_jump(out, LABEL_DONE, 0));
        EMIT(out, "}");
    }
}

static void leave(writer *out, const ir_block *block) {
    if (block == out->fn->last) {
        end_region(out);
        emit_label(out, LABEL_DONE, 0);
        EMIT(out, "AT(vu32, w->stops) = EMU_FINISHED; w->fuel = fuel; return;");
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
    .open = open_run, .enter = enter, .yield = yield, .leave = leave};
