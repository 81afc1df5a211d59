/* Turns what a dispatch does into ticks of the clock and edges of happens-before. */
#include "emulator/runtime/checks/race/state.h"

#include "emulator/runtime/objects.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

/* Past these, a kernel that fences without end, or touches gigabytes, would fill memory. */
enum { MAX_NODES = 1 << 22, MAX_CELLS = 1 << 26 };

static void forget(race_state *race) {
    race->now++;
    history_clear(&race->history);
    for (int space = 0; space < SPACES; space++)
        order_forget(&race->orders[space], race->now);
}

/* Only the running threadgroup and its dispatch survive. */
static void restart_clock(race_state *race) {
    history_free(&race->history);
    for (int space = 0; space < SPACES; space++) {
        order_free(&race->orders[space]);
        memset(&race->orders[space], 0, sizeof race->orders[space]);
        order_forget(&race->orders[space], 1);
    }
    if (race->group_count) {
        race->groups[0] = race->groups[race->group_count - 1];
        race->groups[0].start = 0;
        race->group_count = 1;
    }
    race->now = race->last_barrier_time = 1;
}

static uint32_t tick(race_state *race) {
    if (race->now >= UINT32_MAX - 2)
        restart_clock(race);
    const size_t nodes =
        race->orders[SPACE_DEVICE].node_count + race->orders[SPACE_THREADGROUP].node_count;
    if (nodes > MAX_NODES || race->history.taken > MAX_CELLS)
        forget(race);
    return ++race->now;
}

static bool overlap(const bound_object *a, const bound_object *b) {
    return (uintptr_t)a->host < (uintptr_t)b->host + b->length &&
           (uintptr_t)b->host < (uintptr_t)a->host + a->length;
}

static bool is_tracked(const emu_launch *launch, const bound_object *object) {
    const object_kind kind = object->declaration->kind;
    if (kind != OBJECT_BUFFER)
        return kind == OBJECT_THREADGROUP || kind == OBJECT_THREADGROUP_ARGUMENT;
    if (!object->buffer || object->buffer->id == 0)
        return false;
    if (!object->declaration->only_read || launch->dispatch->concurrent ||
        launch->dispatch->concurrent_with_next)
        return true;
    for (size_t i = 1; i < launch->object_count; i++) {
        const bound_object *other = &launch->objects[i];
        if (other->buffer && !other->declaration->only_read && overlap(object, other))
            return true;
    }
    return false;
}

bool emu_race_begin(emu_launch *launch) {
    if (!launch->race && !(launch->race = calloc(1, sizeof *launch->race)))
        return false;
    race_state *race = launch->race;
    const emu_dispatch *dispatch = launch->dispatch;
    for (bound_object *each = launch->objects + 1; each < launch->objects + launch->object_count;
         each++)
        if (is_tracked(launch, each))
            each->order = &race->orders[each->buffer ? SPACE_DEVICE : SPACE_THREADGROUP];
    tick(race);
    if (!dispatch->concurrent || race->dispatch_count == 0) {
        forget(race);
        race->dispatch_count = race->group_count = 0;
    }
    if (!GROW(race->dispatches, race->dispatch_capacity, race->dispatch_count + 1))
        return false;
    past_dispatch *entry = &race->dispatches[race->dispatch_count++];
    entry->program = launch->program;
    memcpy(entry->threads, dispatch->threads, sizeof entry->threads);
    memcpy(entry->group_size, dispatch->group_size, sizeof entry->group_size);
    return true;
}

void emu_race_end(emu_launch *launch) {
    race_state *race = launch->race;
    for (int space = 0; space < SPACES; space++)
        if (race->orders[space].out_of_memory)
            emu_out_of_memory(launch);
    if (!launch->dispatch->concurrent_with_next) {
        forget(race);
        race->dispatch_count = 0;
    }
}

void emu_race_destroy(race_state *race) {
    if (!race)
        return;
    history_free(&race->history);
    for (int space = 0; space < SPACES; space++)
        order_free(&race->orders[space]);
    free(race->dispatches);
    free(race->groups);
    free(race);
}

void emu_race_begin_group(worker *self) {
    race_state *race = self->launch->race;
    const uint32_t time = tick(race);
    for (int space = 0; space < SPACES; space++)
        order_begin_group(&race->orders[space], time);
    race->orders[SPACE_THREADGROUP].horizon = time;
    if (!GROW(race->groups, race->group_capacity, race->group_count + 1)) {
        emu_out_of_memory(self->launch);
        return;
    }
    const uint32_t *position = self->abi.group;
    race->groups[race->group_count++] =
        (past_group){.start = time,
                     .dispatch = (uint32_t)race->dispatch_count - 1,
                     .position = {position[0], position[1], position[2]}};
}

static bool orders_space(const worker *self, const program_site *site, int space) {
    return site->kind == SITE_ATOMIC || self->launch->dispatch->options.lenient_barriers ||
           site->flags & (space == SPACE_DEVICE ? MEMORY_DEVICE : MEMORY_THREADGROUP);
}

void emu_race_barrier(worker *self, const program_site *site) {
    race_state *race = self->launch->race;
    race->last_barrier_time = tick(race);
    for (int space = 0; space < SPACES; space++)
        if (orders_space(self, site, space))
            order_barrier(&race->orders[space], self->simdgroup_count * EMU_LANES, race->now);
}

static site_scope scope_of(const program_site *site) {
    if (site->kind == SITE_FENCE)
        return site->scope;
    return site->kind == SITE_ATOMIC ? SCOPE_DEVICE : SCOPE_SIMDGROUP;
}

/* Lanes that have finished take part in a barrier, as finished threads do in a threadgroup's. */
void emu_race_synchronize(worker *self, const program_site *site, uint32_t lanes,
                          uint32_t finished) {
    race_state *race = self->launch->race;
    const site_scope scope = scope_of(site);
    if (scope == SCOPE_THREAD)
        return;
    const lane_event event = {
        .simdgroup = self->abi.simdgroup,
        .lanes = lanes,
        .time = tick(race),
        .is_whole = lanes == self->abi.existing_lanes[self->abi.simdgroup] ||
                    (site->kind == SITE_SIMD_BARRIER && (lanes | finished) == UINT32_MAX),
    };
    for (int space = 0; space < SPACES; space++) {
        if (!orders_space(self, site, space))
            continue;
        order_join_lanes(&race->orders[space], event);
        if (scope > SCOPE_SIMDGROUP)
            order_fence(&race->orders[space], event,
                        scope == SCOPE_DEVICE && space == SPACE_DEVICE ? REACH_DEVICE
                                                                       : REACH_GROUP);
    }
}

void emu_race_atomic(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset, bool wrote) {
    const uint32_t lane = UINT32_C(1) << self->abi.lane;
    const atomic_event event = {.address = (uintptr_t)emu_object_byte(self, object, offset),
                                .thread = emu_running_thread(self),
                                .reach = object->buffer ? REACH_DEVICE : REACH_GROUP,
                                .reads = site->operation != OPERATOR_STORE,
                                .writes = wrote};
    if (site->is_ordered && wrote)
        emu_race_synchronize(self, site, lane, 0);
    for (int space = 0; space < SPACES; space++)
        order_atomic(&self->launch->race->orders[space], event);
    if (site->is_ordered && event.reads)
        emu_race_synchronize(self, site, lane, 0);
    emu_race_check(self, site, object, offset, wrote ? ACCESS_ATOMIC_WRITE : ACCESS_ATOMIC_READ,
                   NULL);
}
