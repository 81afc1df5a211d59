/* The `nan` check. The compiler's passes/nan_origins.c says how it works. */
#ifndef FOIL_RUNTIME_NAN_H
#define FOIL_RUNTIME_NAN_H

#include "emulator/runtime/worker.h"

/* The running thread stores a NaN. `detail` is the key of the address above the origin. */
void emu_nan_store(worker *self, const program_site *site, uint64_t pointer, uint64_t detail);

#endif
