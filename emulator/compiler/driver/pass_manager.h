/* Runs one pass at a time. Afterwards it frees the pass's notes, and on request verifies the IR or
 * prints it. */
#ifndef FOIL_DRIVER_PASS_MANAGER_H
#define FOIL_DRIVER_PASS_MANAGER_H

#include "emulator/compiler/ir/ir.h"

typedef enum {
#define PASS(prefix, name) ID_##prefix##name,
#include "emulator/compiler/driver/passes.def"
#undef PASS
    PASS_COUNT
} pass_id;

extern const char *const pass_names[PASS_COUNT + 1]; /* ends with NULL */

typedef struct {
    ir_function *fn;
} pass_manager;

/* Whether the pass says that it changed something. One that returns nothing gives false. */
bool pass_manager_run(pass_manager *manager, pass_id pass);
#define RUN(manager, function) pass_manager_run(manager, ID_##function)

#endif
