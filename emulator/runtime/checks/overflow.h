/* Words the `overflow` check's reports. The program finds the faults. */
#ifndef FOIL_RUNTIME_OVERFLOW_H
#define FOIL_RUNTIME_OVERFLOW_H

#include "emulator/runtime/worker.h"

void emu_overflow_report(worker *self, const program_site *site, uint64_t a, uint64_t b,
                         uint32_t address_site);

#endif
