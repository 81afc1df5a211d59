/* `foil check --min-std`: the oldest language version in which a file compiles. */
#ifndef FOIL_CLI_OLDEST_LANGUAGE_H
#define FOIL_CLI_OLDEST_LANGUAGE_H

#include "cli/source_flags.h"

/* Prints it, with the error that rules out the one before, and gives an exit status. */
int oldest_language_print(const source_flags *flags, foil_device *device, const char *path);

#endif
