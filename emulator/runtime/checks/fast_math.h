/* The `fast-math` check. */
#ifndef FOIL_RUNTIME_FAST_MATH_H
#define FOIL_RUNTIME_FAST_MATH_H

#include "emulator/runtime/worker.h"

/* `cause` is the site at which the licence was used. For a function, `as_written` is its argument.
 */
void emu_fast_math_report(worker *self, const program_site *site, uint64_t result,
                          uint64_t as_written, uint32_t cause);

#endif
