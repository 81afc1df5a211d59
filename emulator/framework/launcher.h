/* What `foil exec` does so that a command's Python or Julia finds Foil's Metal. */
#ifndef FOIL_FRAMEWORK_LAUNCHER_H
#define FOIL_FRAMEWORK_LAUNCHER_H

#include "support/arena.h"

/* Sets FOIL_METAL_LIBRARY and FOIL_JULIA, and extends PYTHONPATH in this process. A failure leaves
 * its cause in errno. */
bool framework_prepare_environment(void);

/* After that, the command to run: Julia's gains a flag. NULL when memory runs out. */
const char **framework_adapt_command(arena *memory, const char **command);

#endif
