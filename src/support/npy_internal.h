#ifndef FOIL_SUPPORT_NPY_INTERNAL_H
#define FOIL_SUPPORT_NPY_INTERNAL_H

#include "support/npy.h"

typedef struct {
    bool fortran_order;
    bool big_endian;
} npy_storage;

/* Writes "name: message" to `why` and returns false. */
__attribute__((format(printf, 3, 4))) bool npy_refuse(npy_error *why, const char *name,
                                                      const char *format, ...);

/* Fills everything in `array` but its data from the header's Python dictionary. */
bool npy_parse_header(const char *text, size_t length, const char *name, npy_array *array,
                      npy_storage *storage, npy_error *why);

/* As npy_convert, but the old data is left to the caller. */
bool npy_convert_copy(npy_array *array, npy_type type, const char *name, npy_error *why);

#endif
