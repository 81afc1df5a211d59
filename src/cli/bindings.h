/* The arguments of `foil run`, and what to do with each afterwards. Functions give an exit status.
 */
#ifndef FOIL_CLI_BINDINGS_H
#define FOIL_CLI_BINDINGS_H

#include "cli/cli.h"
#include "cli/layout.h"

#include <foil/foil.h>

typedef struct {
    foil_pipeline *pipeline;
    foil_argument *arguments;
    const char **names; /* of each argument as it was given, such as `layers[2]` */
    elements *values;   /* likewise */
    cli_list mipmapped;
    int count;
} bindings;

/* Reads each NAME=VALUE and puts it on the device. Release the result even after a failure. */
int bindings_create(foil_pipeline *pipeline, cli_list assignments, cli_list mipmapped,
                    bindings *result);
void bindings_release(bindings *bound);

/* The position of the buffer or texture that `flag` asks for, or -1 after an error message. */
int bindings_find_output(const bindings *bound, const char *flag, const char *name);

/* Copies an argument back into its `values`. */
int bindings_fetch(bindings *bound, int index);

#endif
