/* The runtime's checks and faults, in core's terms. */
#include "emulator/device/emulator.h"

enum { MAX_FRAMES = 64 };

#define SAME_CHECK(name)                                                                           \
    _Static_assert(FOIL_CHECK_##name == 1U << EMU_##name, "an emu_check is a foil_check's bit")
SAME_CHECK(OUT_OF_BOUNDS);
SAME_CHECK(MISALIGNED);
SAME_CHECK(BARRIER_DIVERGENCE);
SAME_CHECK(TIMEOUT);
SAME_CHECK(RACE);
SAME_CHECK(UNINITIALIZED);
SAME_CHECK(INACTIVE_LANE);
SAME_CHECK(OVERFLOW);
SAME_CHECK(API_MISUSE);
SAME_CHECK(ASSERT);
SAME_CHECK(UNDEFINED);
SAME_CHECK(FAST_MATH);
SAME_CHECK(NAN);
SAME_CHECK(SAMPLED);
SAME_CHECK(ASSERT_CALLS);

unsigned emulator_kernel_checks(const backend_settings *settings) {
    return settings->checks & ~(unsigned)FOIL_CHECK_UNSYNCHRONIZED;
}

static int64_t convert_frames(const emu_frame *from, size_t count, foil_frame to[MAX_FRAMES]) {
    const size_t kept = count < MAX_FRAMES ? count : MAX_FRAMES;
    for (size_t i = 0; i < kept; i++)
        to[i] = (foil_frame){.file = from[i].file,
                             .function = from[i].function,
                             .line = from[i].line,
                             .column = from[i].column};
    return (int64_t)kept;
}

void emulator_report(const backend_sink *sink, const backend_dispatch *command,
                     const emu_fault *fault) {
    foil_frame frames[MAX_FRAMES];
    foil_frame note_frames[MAX_FRAMES];
    const foil_report report = {
        .kind = (foil_check)(1U << fault->kind),
        .is_warning = fault->is_warning,
        .message = fault->message,
        .frames = frames,
        .frame_count = convert_frames(fault->frames, fault->frame_count, frames),
        .has_thread = fault->has_thread,
        .thread = {fault->thread[0], fault->thread[1], fault->thread[2]},
        .group = {fault->group[0], fault->group[1], fault->group[2]},
        .count = (int64_t)fault->count,
        .note = fault->note,
        .note_frames = note_frames,
        .note_frame_count =
            convert_frames(fault->note_frames, fault->note_frame_count, note_frames),
    };
    sink->report(sink->context, command, &report);
}
