/* The `timeout` check, and cancelling. */
#ifndef FOIL_RUNTIME_TIMEOUT_H
#define FOIL_RUNTIME_TIMEOUT_H

#include "emulator/runtime/worker.h"

enum {
    FUEL_SLICE = 1 << 21,       /* between two looks at the limits */
    FIRST_FUEL_SLICE = 1 << 17, /* about as long as it takes to wake another worker */
    /* This keeps the count near real time when the host does the work. */
    HOST_CALL_FUEL = 60,
    INTERPRETER_SLOWNESS = 4, /* how much of a slice an interpreted step uses */
};

void emu_timeout_begin(emu_launch *launch);

uint64_t emu_refuel(worker *self, uint64_t site);

/* Notes a turn of a polling loop, which may be waiting for another worker. */
void emu_poll(worker *self);

#endif
