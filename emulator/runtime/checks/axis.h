/* The part of `out-of-bounds` that finds an index which leaves its axis of a foil::view. */
#ifndef FOIL_RUNTIME_AXIS_H
#define FOIL_RUNTIME_AXIS_H

#include "emulator/runtime/worker.h"

void emu_axis_report(worker *self, const program_site *site, int64_t index, int64_t size);

#endif
