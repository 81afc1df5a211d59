/* Debug information's types as the TYPE of src/core/backend.h. */
#ifndef FOIL_FRONT_TYPES_H
#define FOIL_FRONT_TYPES_H

#include "emulator/compiler/front/debug_info.h"

typedef struct {
    const char *name, *in_cxx;
    int size;
} scalar_type;

/* In the order of __foil_scalar_number in the standard library. NULL past the end. */
const scalar_type *types_scalar(int64_t number);
const scalar_type *types_scalar_named(const char *name);

typedef struct {
    debug_reader debug;
    table known;
} type_reader;

/* The job owns the result, which is the same object each time. */
json_t *types_describe(type_reader *reader, LLVMMetadataRef type);

#endif
