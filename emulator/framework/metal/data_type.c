/* MTLDataType, whose numbers run from each scalar through its vectors to its matrices. */
#include "emulator/framework/metal/programs.h"

enum { MOST_COMPONENTS = 4 };

static const uint64_t scalar_types[] = {
    [FOIL_SCALAR_FLOAT] = 3, [FOIL_SCALAR_HALF] = 16,  [FOIL_SCALAR_INT] = 29,
    [FOIL_SCALAR_UINT] = 33, [FOIL_SCALAR_SHORT] = 37, [FOIL_SCALAR_USHORT] = 41,
    [FOIL_SCALAR_CHAR] = 45, [FOIL_SCALAR_UCHAR] = 49, [FOIL_SCALAR_BOOL] = 53,
    [FOIL_SCALAR_LONG] = 81, [FOIL_SCALAR_ULONG] = 85, [FOIL_SCALAR_BFLOAT] = 121,
};

uint64_t data_type_of_vector(foil_scalar scalar, int64_t components) {
    const bool exists = scalar != FOIL_SCALAR_NONE && components <= MOST_COMPONENTS;
    return exists ? scalar_types[scalar] + (uint64_t)components - 1 : MTL_TYPE_NONE;
}

/* Matrices go 2x2, 2x3, 2x4, 3x2 and so on, columns first. */
static uint64_t data_type_of_matrix(const foil_data_type *type) {
    if (type->scalar != FOIL_SCALAR_FLOAT && type->scalar != FOIL_SCALAR_HALF)
        return MTL_TYPE_NONE;
    const int64_t position = ((type->count - 2) * 3) + (type->element->count - 2);
    return scalar_types[type->scalar] + MOST_COMPONENTS + (uint64_t)position;
}

uint64_t data_type_of(const foil_data_type *type) {
    switch (type->kind) {
    case FOIL_DATA_SCALAR: return data_type_of_vector(type->scalar, 1);
    case FOIL_DATA_VECTOR: return data_type_of_vector(type->scalar, type->count);
    case FOIL_DATA_MATRIX: return data_type_of_matrix(type);
    case FOIL_DATA_ARRAY: return MTL_TYPE_ARRAY;
    case FOIL_DATA_STRUCT: return MTL_TYPE_STRUCT;
    case FOIL_DATA_POINTER: return MTL_TYPE_POINTER;
    default: return MTL_TYPE_NONE;
    }
}

bool data_type_as_vector(uint64_t data_type, foil_scalar *scalar, int *components) {
    for (int i = FOIL_SCALAR_NONE + 1; i < FOIL_COUNT(scalar_types); i++) {
        if (data_type - scalar_types[i] < MOST_COMPONENTS) {
            *scalar = (foil_scalar)i;
            *components = (int)(data_type - scalar_types[i]) + 1;
            return true;
        }
    }
    return false;
}
