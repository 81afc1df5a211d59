/* What `foil exec` does so that a command's Python finds Foil's Metal. */
#ifndef FOIL_FRAMEWORK_LAUNCHER_H
#define FOIL_FRAMEWORK_LAUNCHER_H

#include <stdbool.h>

/* Sets FOIL_METAL_LIBRARY and extends PYTHONPATH in this process. A failure leaves its cause in
 * errno. */
bool framework_prepare_environment(void);

#endif
