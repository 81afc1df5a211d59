/* NumPy's .npy files. Readers take every layout that NumPy writes and hand back row-major elements
 * in the host's byte order. On failure a function returns false and `why` names the file and cause.
 */
#ifndef FOIL_SUPPORT_NPY_H
#define FOIL_SUPPORT_NPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { NPY_MAX_RANK = 64 };

typedef enum {
    NPY_BOOL,
    NPY_I8,
    NPY_U8,
    NPY_I16,
    NPY_U16,
    NPY_I32,
    NPY_U32,
    NPY_I64,
    NPY_U64,
    NPY_F16,
    NPY_BF16, /* read from the 2-byte void type that ml_dtypes writes; written as float32 */
    NPY_F32,
    NPY_F64,
    NPY_C32, /* two halves; written as complex64 */
    NPY_C64,
    NPY_C128,
    NPY_RECORD, /* a structured or void type of `item_size` bytes */
} npy_type;

/* A run of `count` numbers inside a record. Nested records are flattened, and padding is left out.
 */
typedef struct {
    char name[48];
    npy_type type;
    size_t offset;
    size_t count;
    bool big_endian_in_file;
} npy_field;

typedef struct {
    npy_type type;
    size_t item_size; /* writers need it for NPY_RECORD only */
    int rank;
    int64_t shape[NPY_MAX_RANK];
    int64_t count; /* the product of the shape; writers ignore it */
    void *data;    /* from malloc, and never NULL after a read */
    npy_field *fields;
    size_t field_count;
    const char *descr; /* for writers: a record's fields as NumPy lists them, or NULL for bytes */
} npy_array;

typedef struct {
    char text[512];
} npy_error;

bool npy_read(const char *path, npy_array *array, npy_error *why);

/* Reads only the header, which leaves `file` at the first element. False for a file that must be
 * rearranged, and for a bad one, whose fault npy_read will name. Free the array either way. */
bool npy_start_stream(FILE *file, npy_array *array);

/* Reads a file that is already in memory. `name` is for messages. */
bool npy_parse(const void *bytes, size_t size, const char *name, npy_array *array, npy_error *why);

/* Changes the element type by value. Floats round to nearest. A value that the type cannot hold (a
 * fraction or one out of range for an integer, a finite one that would become infinite) is refused
 * by index, and the array is unchanged. A real type makes complex numbers a last axis of length 2.
 */
bool npy_convert(npy_array *array, npy_type type, const char *name, npy_error *why);

/* Writes a row-major array. An existing regular file is replaced only once the new one is whole. */
bool npy_write(const char *path, const npy_array *array, npy_error *why);

void npy_free(npy_array *array);

size_t npy_type_size(npy_type type);      /* 0 for NPY_RECORD */
const char *npy_type_name(npy_type type); /* as NumPy spells it */
npy_type npy_type_part(npy_type type);    /* a complex type's component; any other type itself */

/* The type's letter and size in a header, such as "f4". NULL where NumPy has none. */
const char *npy_type_code(npy_type type);

#endif
