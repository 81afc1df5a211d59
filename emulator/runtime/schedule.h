/* Decides who runs next. abi.md gives the rules. */
#ifndef FOIL_RUNTIME_SCHEDULE_H
#define FOIL_RUNTIME_SCHEDULE_H

#include "emulator/runtime/worker.h"

/* Each returns 0 once the worker has nothing left to do. */
uint32_t emu_schedule_general(worker *self);
uint32_t emu_schedule_tuned(worker *self);

#endif
