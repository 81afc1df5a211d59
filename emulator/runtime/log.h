/* What kernels write with os_log. */
#ifndef FOIL_RUNTIME_LOG_H
#define FOIL_RUNTIME_LOG_H

#include "emulator/runtime/worker.h"

/* Both pointers are the kernel's. */
void emu_log(worker *self, uint64_t format, uint64_t words, uint64_t count);

/* Hands over the lines in the order of their threadgroups, and forgets them. */
void emu_log_deliver(emu_launch *launch, const emu_sink *sink);

#endif
