/* A barrier opens once every SIMD-group waits or has finished. Lanes that miss one are remembered,
 * and reported only if they reach another. */
#include "emulator/runtime/checks/barrier.h"

#include "emulator/runtime/checks/race/race.h"
#include "emulator/runtime/checks/skipped_barrier.h"
#include "emulator/runtime/fault.h"

static void report(worker *self, uint32_t simdgroup, uint32_t lanes, uint32_t skipped,
                   uint32_t reached) {
    self->abi.simdgroup = simdgroup;
    self->abi.lane = (uint32_t)__builtin_ctz(lanes);
    fault_record *fault = emu_fault_error(self, EMU_BARRIER_DIVERGENCE, skipped);
    if (!fault)
        return;
    emu_fault_say(fault, "only some threads of the threadgroup reach this barrier");
    emu_fault_note(fault, reached, "the others skip it, and wait here");
}

void emu_barrier_arrive(worker *self, uint32_t simdgroup, uint32_t site, uint32_t lanes) {
    group_state *group = &self->group;
    const uint32_t absent = self->abi.existing_lanes[simdgroup] & ~lanes;
    const uint32_t late = group->skipped_lanes[simdgroup] & lanes;
    if (late)
        report(self, simdgroup, late, group->skipped_barriers[simdgroup], site);
    if (absent & ~group->skipped_lanes[simdgroup]) {
        group->skipped_barriers[simdgroup] = site;
        self->has_strays = true;
    }
    group->skipped_lanes[simdgroup] = absent;
    group->barriers[simdgroup] = site;
    group->next_lanes[simdgroup] = lanes;
    group->runnable &= ~(UINT32_C(1) << simdgroup);
    group->waiting |= UINT32_C(1) << simdgroup;
}

void emu_barrier_release(worker *self) {
    group_state *group = &self->group;
    uint32_t earliest = EMU_FINISHED;
    FOR_EACH_LANE (simdgroup, group->waiting)
        if (group->barriers[simdgroup] < earliest)
            earliest = group->barriers[simdgroup];
    /* Only those at the earliest barrier go on, so that the group falls back into step and one
     * mistake gives one report. */
    uint32_t released = 0;
    FOR_EACH_LANE (simdgroup, group->waiting)
        if (group->barriers[simdgroup] == earliest)
            released |= UINT32_C(1) << simdgroup;
    if (emu_checks(self, EMU_RACE))
        emu_race_barrier(self, &self->sites[earliest]);
    if (self->watches_skips)
        emu_skips_note_release(self, earliest, released);
    group->runnable = released;
    group->waiting &= ~released;
    if (group->waiting) {
        self->has_strays = true;
        const int other = __builtin_ctz(group->waiting);
        report(self, (uint32_t)other, group->next_lanes[other], earliest, group->barriers[other]);
    }
}
