/* Words the reports of `undefined` and `assert`. The program finds the faults. */
#ifndef FOIL_RUNTIME_UNDEFINED_H
#define FOIL_RUNTIME_UNDEFINED_H

#include "emulator/runtime/worker.h"

/* Each reports the running thread. abi.md says what the two values are. */
void emu_undefined_report(worker *self, const program_site *site, uint64_t a, uint64_t b);
void emu_assert_report(worker *self, const program_site *site);

/* For machine code, whose only such sites are traps and assertions. */
uint64_t emu_trap_lanes(worker *self, uint64_t site, uint64_t mask);

#endif
