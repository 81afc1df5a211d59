/* Turns events into ticks of the clock and edges of happens-before. */
#include "emulator/runtime/checks/race/detector.h"

#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

/* Past these, a kernel that fences without end, or touches gigabytes, would fill memory. */
enum { MAX_NODES = 1 << 22 };
static const size_t max_history_bytes = (size_t)1 << 31;

void detector_forget(race_detector *self) {
    history_clear(&self->history);
    history_clear(&self->constants);
    order_forget(&self->order, ++self->now);
}

/* Only the running threadgroup and its dispatch survive. */
static void restart_clock(race_detector *self) {
    history_free(&self->history);
    history_free(&self->constants);
    order_free(&self->order);
    memset(&self->order, 0, sizeof self->order);
    memset(self->fence_times, 0, sizeof self->fence_times);
    order_forget(&self->order, 1);
    if (self->group_count) {
        self->groups[0] = self->groups[self->group_count - 1];
        self->groups[0].start = 0;
        self->group_count = 1;
    }
    self->now = self->last_barrier_time = 1;
}

static uint32_t tick(race_detector *self) {
    if (self->now >= UINT32_MAX - 4)
        restart_clock(self);
    if (self->order.node_count > MAX_NODES ||
        self->history.taken + self->constants.taken > max_history_bytes)
        detector_forget(self);
    return ++self->now;
}

bool detector_begin(race_detector *self, const emu_launch *launch, bool continues) {
    tick(self);
    history_clear(&self->constants);
    if (!continues || self->dispatch_count == 0) {
        detector_forget(self);
        self->dispatch_count = self->group_count = 0;
    }
    if (!GROW(self->dispatches, self->dispatch_capacity, self->dispatch_count + 1))
        return false;
    past_dispatch *entry = &self->dispatches[self->dispatch_count++];
    entry->program = launch->program;
    memcpy(entry->threads, launch->dispatch->threads, sizeof entry->threads);
    memcpy(entry->group_size, launch->dispatch->group_size, sizeof entry->group_size);
    return true;
}

void detector_free(race_detector *self) {
    history_free(&self->history);
    history_free(&self->constants);
    order_free(&self->order);
    free(self->dispatches);
    free(self->groups);
}

static void begin_group(race_detector *self, emu_launch *launch, const race_event *event) {
    const uint32_t time = tick(self);
    order_begin_group(&self->order, time);
    self->turn = event->group.turn;
    self->thread_count = event->group.thread_count;
    if (!self->is_device) {
        self->order.horizon = time;
        self->group_count = 0;
    }
    if (!GROW(self->groups, self->group_capacity, self->group_count + 1)) {
        emu_out_of_memory(launch);
        return;
    }
    const uint32_t *position = event->group.position;
    self->groups[self->group_count++] =
        (past_group){.start = time,
                     .dispatch = (uint32_t)self->dispatch_count - 1,
                     .position = {position[0], position[1], position[2]}};
}

static void synchronize(race_detector *self, const race_event *event, site_scope scope,
                        bool is_whole) {
    const lane_event lanes = {.simdgroup = event->simdgroup,
                              .lanes = event->lanes,
                              .time = tick(self),
                              .is_whole = is_whole};
    if (self->is_for_textures)
        FOR_EACH_LANE (lane, event->lanes)
            self->fence_times[event->simdgroup * EMU_LANES + lane] = lanes.time;
    if (scope > SCOPE_THREAD)
        order_join_lanes(&self->order, lanes);
    if (scope > SCOPE_SIMDGROUP)
        order_fence(&self->order, lanes,
                    scope == SCOPE_DEVICE && self->is_device ? REACH_DEVICE : REACH_GROUP);
}

/* An atomic in any address space can order accesses in all. */
static void apply_atomic(race_detector *self, worker *reporter, const race_event *event) {
    const uint32_t lane = (uint32_t)__builtin_ctz(event->lanes);
    const bool is_in_device = event->object->buffer != NULL;
    const atomic_event atomic = {.address = race_address(event->object, event->offset),
                                 .thread = event->simdgroup * EMU_LANES + lane,
                                 .reach = is_in_device ? REACH_DEVICE : REACH_GROUP,
                                 .reads = event->site->operation != OPERATOR_STORE,
                                 .writes = event->kind == ACCESS_ATOMIC_WRITE};
    if (event->site->is_ordered && atomic.writes)
        synchronize(self, event, SCOPE_DEVICE, false);
    order_atomic(&self->order, atomic);
    if (event->site->is_ordered && atomic.reads)
        synchronize(self, event, SCOPE_DEVICE, false);
    if (race_space_of(event->object) == detector_space(self))
        race_check_lane(self, reporter, event, lane, event->offset);
}

void detector_apply(race_detector *self, worker *reporter, const race_event *event) {
    emu_launch *launch = reporter->launch;
    if (self->is_device && (event->type == EVENT_ACCESS || event->type == EVENT_ATOMIC) &&
        event->object->aliases_constant)
        race_check_constants(self, reporter, event);
    switch (event->type) {
    case EVENT_GROUP: begin_group(self, launch, event); break;
    case EVENT_BARRIER:
        self->last_barrier_time = tick(self);
        if (detector_is_ordered_by(self, launch, event->site))
            order_barrier(&self->order, self->thread_count, self->now);
        break;
    case EVENT_SYNCHRONIZE:
        if (detector_is_ordered_by(self, launch, event->site))
            synchronize(self, event,
                        event->site->kind == SITE_FENCE ? event->site->scope : SCOPE_SIMDGROUP,
                        event->is_whole);
        break;
    case EVENT_ACCESS: race_check_lanes[launch->isa](self, reporter, event); break;
    case EVENT_ATOMIC: apply_atomic(self, reporter, event); break;
    }
    if (self->order.out_of_memory)
        emu_out_of_memory(launch);
}
