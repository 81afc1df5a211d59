#include "emulator/runtime/schedule.h"

#include "emulator/runtime/checks/barrier.h"
#include "emulator/runtime/checks/race/race.h"
#include "emulator/runtime/checks/timeout.h"
#include "emulator/runtime/checks/uninitialized.h"
#include "emulator/runtime/collective.h"
#include "emulator/runtime/group.h"

/* Makes some SIMD-group runnable, in this threadgroup or the next. */
static bool find_work(worker *self) {
    group_state *group = &self->group;
    if (group->runnable)
        return true;
    if (!group->waiting)
        return emu_group_next(self);
    emu_barrier_release(self);
    return true;
}

/* The first runnable SIMD-group from `from` on, going round. */
static uint32_t next_simdgroup(worker *self, uint32_t from) {
    const uint32_t runnable = self->group.runnable;
    if (self->launch->dispatch->seed)
        return emu_group_pick(self, runnable);
    const uint32_t later = (uint32_t)((uint64_t)runnable >> from << from);
    return (uint32_t)__builtin_ctz(later ? later : runnable);
}

static uint32_t earliest_stop(const uint32_t stops[EMU_LANES], uint32_t *mask) {
    uint32_t differences = 0;
    for (int lane = 0; lane < EMU_LANES; lane++)
        differences |= stops[lane] ^ stops[0];
    *mask = UINT32_MAX;
    if (!differences)
        return stops[0];
    uint32_t earliest = EMU_FINISHED;
    for (int lane = 0; lane < EMU_LANES; lane++)
        earliest = stops[lane] < earliest ? stops[lane] : earliest;
    for (int lane = 0; lane < EMU_LANES; lane++)
        *mask ^= (uint32_t)(stops[lane] != earliest) << lane;
    return earliest;
}

/* Acts on where the running SIMD-group stopped. Returns the lanes that go straight on, if any. */
static uint32_t settle_lanes(worker *self) {
    const uint32_t simdgroup = self->abi.simdgroup;
    emu_lanes *lanes = &self->lanes[simdgroup];
    uint32_t mask = 0;
    const uint32_t stop = earliest_stop(lanes->stops, &mask);
    if (stop == EMU_FINISHED) {
        self->group.runnable &= ~(UINT32_C(1) << simdgroup);
        return 0;
    }
    const program_site *site = &self->sites[stop];
    self->abi.fuel -= HOST_CALL_FUEL;
    switch (site->kind) {
    case SITE_BARRIER: emu_barrier_arrive(self, simdgroup, stop, mask); return 0;
    case SITE_POLL:
        self->group.next_lanes[simdgroup] = mask;
        emu_poll(self);
        return 0;
    case SITE_SIMD_BARRIER:
    case SITE_FENCE:
        if (emu_checks(self, EMU_RACE))
            emu_race_synchronize(self, site, mask);
        return mask;
    case SITE_BALLOT:
    case SITE_SHUFFLE:
    case SITE_MATRIX:
    case SITE_COMBINE:
        self->abi.fuel -= COLLECTIVE_FUEL;
        if (self->has_shadows)
            emu_shadow_collective(self, site, lanes, mask);
        emu_collective(self, site, lanes, mask);
        return mask;
    default: return mask;
    }
}

uint32_t emu_schedule_general(worker *self) {
    group_state *group = &self->group;
    const uint32_t mask = group->running ? settle_lanes(self) : 0;
    if (mask)
        return mask;
    const uint32_t from = group->runnable ? self->abi.simdgroup + 1 : 0;
    if (!find_work(self))
        return 0;
    self->abi.simdgroup = next_simdgroup(self, from);
    group->running = UINT32_C(1) << self->abi.simdgroup;
    return group->next_lanes[self->abi.simdgroup];
}

static void settle_simdgroups(worker *self) {
    group_state *group = &self->group;
    if (!self->program->resumes) {
        group->runnable &= ~group->running;
        return;
    }
    FOR_EACH_LANE (simdgroup, group->running) {
        const uint32_t stop = self->abi.stops[simdgroup];
        if (stop == EMU_FINISHED)
            group->runnable &= ~(UINT32_C(1) << simdgroup);
        else if (self->sites[stop].kind == SITE_BARRIER)
            emu_barrier_arrive(self, simdgroup, stop, self->abi.stopped_lanes[simdgroup]);
        else
            emu_poll(self);
    }
}

uint32_t emu_schedule_tuned(worker *self) {
    group_state *group = &self->group;
    settle_simdgroups(self);
    if (!find_work(self))
        return 0;
    const bool seeded = self->launch->dispatch->seed != 0;
    group->running =
        seeded ? UINT32_C(1) << emu_group_pick(self, group->runnable) : group->runnable;
    self->abi.may_pass_barriers = group->running == group->all && !self->abi.has_strays && !seeded;
    return group->running;
}
