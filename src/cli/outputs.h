/* What `foil run` does with its buffers after the launch. Functions give an exit status. */
#ifndef FOIL_CLI_OUTPUTS_H
#define FOIL_CLI_OUTPUTS_H

#include "cli/bindings.h"

typedef struct {
    cli_list print, save, expect;
    const foil_tolerance *tolerance; /* NULL for the default */
    struct output *planned;
    int planned_count;
} outputs;

/* Checks the flags and reads the expected values, so that a mistake shows before a long launch. */
int outputs_plan(outputs *wanted, const bindings *bound);

int outputs_deliver(const outputs *wanted, bindings *bound);

#endif
