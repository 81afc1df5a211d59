/* Runs one pass at a time. Afterwards it frees the pass's notes, and on request verifies the IR or
 * prints it. */
#ifndef FOIL_DRIVER_PASS_MANAGER_H
#define FOIL_DRIVER_PASS_MANAGER_H

#include "emulator/compiler/ir/text.h"

typedef enum {
    ID_import, /* no pass, but it can be dumped after */
#define PASS(prefix, name) ID_##prefix##name,
#include "emulator/compiler/driver/passes.def"
#undef PASS
    PASS_COUNT
} pass_id;

extern const char *const pass_names[PASS_COUNT + 1]; /* ends with NULL */

typedef struct {
    ir_function *fn;
    bool verifies;
    /* "all", or names with commas between. `NAME:N` is only the Nth run. May be NULL. */
    const char *dump_after;
    ir_labels *labels; /* may be NULL */
    int runs[PASS_COUNT];
} pass_manager;

/* The pass that `item`, in such a list, starts with, or -1. */
int pass_named(const char *item);
/* The item after it, or NULL. */
const char *pass_list_next(const char *item);

/* Whether the pass says that it changed something. One that returns nothing gives false. */
bool pass_manager_run(pass_manager *manager, pass_id pass);
#define RUN(manager, function) pass_manager_run(manager, ID_##function)

/* What follows each pass. */
void pass_manager_finish(pass_manager *manager, pass_id pass);

#endif
