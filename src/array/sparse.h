/* The handle behind foil_sparse. */
#ifndef FOIL_ARRAY_SPARSE_H
#define FOIL_ARRAY_SPARSE_H

#include "array/handle.h"

#include <foil/sparse.h>

struct foil_sparse {
    atomic_int_fast64_t references;
    array_shape shape;
    foil_array *offsets, *columns, *values;
};

typedef struct {
    array_shape shape;
    array_span offsets, columns, values;
} sparse_spans;

foil_status take_sparse(array_call *call, const char *what, const foil_sparse *matrix,
                        sparse_spans *spans);

#endif
