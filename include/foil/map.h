/* Broadcast: one fused kernel from an MSL expression over arrays and scalars.
 *
 * Wherever the array API takes an expression, it may instead be statements that end in `return`.
 * `result` names the type that it returns. docs/arrays.md has the types that inputs take. */
#ifndef FOIL_MAP_H
#define FOIL_MAP_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

typedef struct foil_map_desc {
    const char *expression;
    foil_inputs inputs;   /* each array broadcasts to the output's shape */
    const char *preamble; /* MSL that comes first: helper functions, structs */
    bool fast_math;       /* Metal's default mode, instead of safe math and precise functions */
    uint64_t reserved[8];
} foil_map_desc;

foil_status foil_map(foil_array *out, const char *expression, foil_inputs inputs);
foil_status foil_map_with(foil_array *out, const foil_map_desc *desc);

/* The shape that the inputs broadcast to, and NumPy's common type for them, with float32 standing
 * in for float64. Either output may be NULL. */
foil_status foil_broadcast_result(foil_inputs inputs, foil_shape *shape, foil_type *type);

FOIL_END_DECLS

#endif
