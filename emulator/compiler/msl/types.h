/* clang's types as the TYPE of src/core/backend.h. */
#ifndef FOIL_COMPILER_TYPES_H
#define FOIL_COMPILER_TYPES_H

#include "emulator/compiler/base/job.h"
#include "emulator/compiler/clang/declarations.h"

/* The last attribute with this name, or NULL. */
const clang_attribute *types_attribute(const clang_declaration *item, const char *name);

/* MSL's name for a scalar, or for a vector's lane. NULL for any other type. */
const char *types_scalar_name(const clang_type *type);

/* `known` holds the descriptions made so far, which the job owns. */
json_t *types_describe(job *work, table *known, const clang_type *type);

/* The feature that a value of this type needs and Foil lacks, or NULL. */
const char *types_unsupported(const clang_type *type);

#endif
