/* A misspelt key in foil.json would otherwise leave its default in force without a word. */
#ifndef FOIL_CORE_UNKNOWN_KEYS_H
#define FOIL_CORE_UNKNOWN_KEYS_H

#include "core/config/project_file.h"

/* Prints a warning for each key and back end that Foil does not know. `variables` names the keys
 * that the environment can also set. */
void unknown_keys_warn(const project_file *file, const foil_option *variables, int64_t count);

#endif
