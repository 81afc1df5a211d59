/* The value of a program-scope constant, once a pipeline has given the function constants. */
#ifndef FOIL_IMPORT_EVALUATE_H
#define FOIL_IMPORT_EVALUATE_H

#include "emulator/compiler/import/translation.h"

/* `symbol` is an integer or a bool, and is read as unsigned. An undefined function constant counts
 * as 0. The translation needs no kernel, inputs or variant. False if the initialisers cannot run.
 */
bool import_evaluate(const msl_translation *translation, const char *symbol, int64_t *value);

#endif
