/* The scalar reference: each lane is a coroutine that runs from one stop to the next. */
#include "emulator/compiler/emit/writer.h"

static void enter(writer *out, const ir_block *block) {
    EMIT(out, "b%d:;", block->index);
}

static void yield(writer *out, const ir_value *value) {
    static const char *const rows[] = {"values", "shadows", "origins"};
    int count = ir_own_count(value);
    for (int i = 0; i < value->arg_count; i++)
        EMIT(out, "lanes->%s[%d][lane] = %s;", rows[i / count], i % count,
             emit_name(out, ir_arg(value, i)));
    EMIT(out, "lanes->stops[lane] = %d; goto next; r%d:;", value->site, value->site);
    EMIT_TO(out, &out->resumes, "case %d: goto r%d;", value->site, value->site);
}

static void leave(writer *out, const ir_block *block) {
    if (!block->successors[0]) {
        EMIT(out, "lanes->stops[lane] = EMU_FINISHED; goto next;");
        return;
    }
    for (int i = 0; i < 2 && block->successors[i]; i++) {
        if (i == 0 && block->condition)
            EMIT(out, "if (%s)", emit_name(out, ir_current(block->condition)));
        EMIT(out, "{");
        emit_edge(out, block, block->successors[i], NULL);
        EMIT(out, "goto b%d; }", block->successors[i]->index);
    }
}

const emit_schedule emit_reference = {
    .opening = "u32 simdgroup = w->simdgroup, lane;\n"
               "emu_lanes *lanes = (emu_lanes *)w->lanes + simdgroup;\n"
               "u64 frame = w->frames + simdgroup * w->frame_stride;\n"
               "next:\n"
               "if (!mask) { w->fuel = fuel; return; }\n"
               "w->lane = lane = __builtin_ctz(mask);\n"
               "mask &= mask - 1;\n"
               "switch (lanes->stops[lane])",
    .enter = enter,
    .yield = yield,
    .leave = leave,
};
