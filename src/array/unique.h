/* Reductions by key, as a step of other operations. */
#ifndef FOIL_ARRAY_UNIQUE_H
#define FOIL_ARRAY_UNIQUE_H

#include "array/call.h"

#include <foil/reduce.h>

/* `keys` is a vector, and `values` has a row for each of them. It waits, and gives temporaries. */
foil_status run_reduce_by_key(array_call *call, foil_op op, const array_span *keys,
                              const array_span *values, array_type type, array_span *distinct,
                              array_span *totals);

#endif
