/* What the files of the `race` check share. */
#ifndef FOIL_RACE_STATE_H
#define FOIL_RACE_STATE_H

#include "emulator/runtime/checks/race/order.h"
#include "emulator/runtime/checks/race/race.h"

typedef enum { SPACE_DEVICE, SPACE_THREADGROUP, SPACES } race_space;

/* These say who made an access, for reports. */
typedef struct {
    const emu_program *program;
    uint32_t threads[3], group_size[3];
} past_dispatch;

typedef struct {
    uint32_t start, dispatch, position[3];
} past_group;

struct race_state {
    uint32_t now;
    uint32_t last_barrier_time; /* whatever its flags */
    race_history history;
    race_order orders[SPACES];
    past_dispatch *dispatches;
    past_group *groups;
    size_t dispatch_count, dispatch_capacity, group_count, group_capacity;
};

/* In order of gravity. */
typedef enum {
    RACE_NONE,
    RACE_SAME_VALUE,
    RACE_AFTER_READ,
    RACE_LOCK_STEP,
    RACE_HARMFUL
} race_gravity;

typedef struct {
    race_gravity gravity;
    past_access other;
    uint64_t offset;
} race_conflict;

void emu_race_check(worker *self, const program_site *site, const bound_object *object,
                    uint64_t offset, access_kind kind, const uint8_t *written);
void emu_race_report(worker *self, const program_site *site, const bound_object *object,
                     race_conflict conflict);

static inline uint32_t emu_running_thread(const worker *self) {
    return self->abi.simdgroup * EMU_LANES + self->abi.lane;
}

static inline past_access emu_race_this_access(const worker *self, const program_site *site,
                                               access_kind kind) {
    return (past_access){.time = self->race->now,
                         .thread = emu_running_thread(self),
                         .kind = kind,
                         .site = site->short_number};
}

#endif
