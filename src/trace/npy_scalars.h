/* MSL's scalars as NumPy's. */
#ifndef FOIL_TRACE_NPY_SCALARS_H
#define FOIL_TRACE_NPY_SCALARS_H

#include "support/npy.h"

#include <foil/reflection.h>

_Static_assert(FOIL_SCALAR_FLOAT - FOIL_SCALAR_BOOL == NPY_F32 - NPY_BOOL,
               "both list the scalars in one order");

static inline npy_type npy_of_scalar(foil_scalar scalar) {
    return (npy_type)(scalar - FOIL_SCALAR_BOOL + NPY_BOOL);
}

static inline foil_scalar scalar_of_npy(npy_type type) {
    return (foil_scalar)(type - NPY_BOOL + FOIL_SCALAR_BOOL);
}

#endif
