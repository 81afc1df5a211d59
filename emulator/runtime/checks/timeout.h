/* The `timeout` check, and cancelling. */
#ifndef FOIL_RUNTIME_TIMEOUT_H
#define FOIL_RUNTIME_TIMEOUT_H

#include "emulator/runtime/worker.h"

enum {
    FUEL_SLICE = 1 << 21,       /* between two looks at the limits */
    FIRST_FUEL_SLICE = 1 << 17, /* about as long as it takes to wake another worker */
    /* This keeps a slice short when the host does the work. */
    HOST_CALL_FUEL = 60,
    INTERPRETER_SLOWNESS = 4, /* how much of a slice an interpreted step uses */
};

void emu_timeout_begin(emu_launch *launch);

/* Looks at the limits. `site` is a loop's, or 0 between threadgroups. Gives 0 if the launch is
 * over.
 */
uint64_t emu_refuel(worker *self, uint64_t site);

/* A threadgroup spends fuel as a loop's step does, so that a kernel with no loop can be stopped
 * too. False if the launch is over. */
static inline bool emu_timeout_begin_group(worker *self) {
    const emu_program *program = self->program;
    self->times.group_cpu = self->times.group_since = 0;
    self->abi.fuel -= (int64_t)program->cost * self->simdgroup_count *
                          (program->code ? INTERPRETER_SLOWNESS : 1) +
                      HOST_CALL_FUEL;
    return self->abi.fuel >= 0 || emu_refuel(self, 0);
}

/* Notes a turn of a polling loop, which may be waiting for another worker. */
void emu_poll(worker *self);

#endif
