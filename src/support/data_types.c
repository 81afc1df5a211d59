#include "support/data_types.h"

enum { VECTOR_TYPES = 4 };

/* Each scalar is followed by its three vectors, and float and half then by their nine matrices. */
static const uint64_t first_data_type[] = {
    [FOIL_SCALAR_FLOAT] = 3, [FOIL_SCALAR_HALF] = 16,  [FOIL_SCALAR_INT] = 29,
    [FOIL_SCALAR_UINT] = 33, [FOIL_SCALAR_SHORT] = 37, [FOIL_SCALAR_USHORT] = 41,
    [FOIL_SCALAR_CHAR] = 45, [FOIL_SCALAR_UCHAR] = 49, [FOIL_SCALAR_BOOL] = 53,
    [FOIL_SCALAR_LONG] = 81, [FOIL_SCALAR_ULONG] = 85, [FOIL_SCALAR_BFLOAT] = 121,
};

uint64_t metal_data_type(foil_scalar scalar, int components) {
    return first_data_type[scalar] + (uint64_t)components - 1;
}

bool metal_split_data_type(uint64_t data_type, foil_scalar *scalar, int *components) {
    for (int i = FOIL_SCALAR_BOOL; i < FOIL_COUNT(first_data_type); i++) {
        if (data_type - first_data_type[i] < VECTOR_TYPES) {
            *scalar = (foil_scalar)i;
            *components = (int)(data_type - first_data_type[i]) + 1;
            return true;
        }
    }
    return false;
}
