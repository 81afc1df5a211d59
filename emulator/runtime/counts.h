/* The counters of a launch that is measured for coverage. */
#ifndef FOIL_RUNTIME_COUNTS_H
#define FOIL_RUNTIME_COUNTS_H

#include "emulator/runtime/inspection.h"
#include "emulator/runtime/worker.h"

typedef struct worker_counts {
    emu_traffic *traffic; /* by object number */
    size_t counter_count;
    uint64_t counters[];
} worker_counts;

/* Gives the worker counters for this launch, unless it has them. False when memory runs out. */
bool emu_counts_begin(worker *self);

/* Adds the workers' counts up, hands them over and frees them. */
void emu_counts_deliver(emu_launch *launch, const emu_sink *sink);

#endif
