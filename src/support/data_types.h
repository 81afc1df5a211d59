/* Metal's numbers (MTLDataType) for scalars and their vectors. */
#ifndef FOIL_SUPPORT_DATA_TYPES_H
#define FOIL_SUPPORT_DATA_TYPES_H

#include <foil/reflection.h>

uint64_t metal_data_type(foil_scalar scalar, int components);

/* False for any other type. */
bool metal_split_data_type(uint64_t data_type, foil_scalar *scalar, int *components);

#endif
