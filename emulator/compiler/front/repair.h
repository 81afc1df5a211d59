/* Rewrites that need types. clang's errors say where: it refuses a few things that MSL allows. */
#ifndef FOIL_FRONT_REPAIR_H
#define FOIL_FRONT_REPAIR_H

#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/rewrite.h"

/* Whether anything changed, so that compiling again may help. No token is repaired twice. */
bool repair_errors(rewritten *source, diagnostic_list messages);

/* Turns the warnings that Metal counts as errors into errors, and drops those it does not give.
 * Returns whether there is no error. */
bool repair_levels(job *work, diagnostic_list *messages);

#endif
