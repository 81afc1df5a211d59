/* Textures and samplers among clang's types. Each is a handle of 8 bytes. */
#ifndef FOIL_COMPILER_HANDLES_H
#define FOIL_COMPILER_HANDLES_H

#include "emulator/compiler/clang/declarations.h"

#include <jansson.h>

enum { HANDLE_BYTES = 8 };

/* "texture" or "sampler", for one or for an array of them. NULL for any other type. */
const char *handles_kind(const clang_type *type);

/* How many slots there are for parameters with this "space". */
int handles_slot_limit(const char *space);

/* False if it is no texture or sampler. Otherwise its TYPE gains what only those have. */
bool handles_describe(const clang_type *type, json_t *description);

#endif
