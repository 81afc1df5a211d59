#include "support/npy_internal.h"

#include "support/file.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Foil needs a little-endian host");

enum { MAGIC_SIZE = 6, MAX_HEADER = 1 << 20, HEADER_ALIGNMENT = 64, FIRST_READ = 1 << 20 };
static const char magic[] = "\x93NUMPY";

static const struct {
    const char *name, *code;
    size_t size;
} types[] = {
    [NPY_BOOL] = {"bool", "b1", 1},     [NPY_I8] = {"int8", "i1", 1},
    [NPY_U8] = {"uint8", "u1", 1},      [NPY_I16] = {"int16", "i2", 2},
    [NPY_U16] = {"uint16", "u2", 2},    [NPY_I32] = {"int32", "i4", 4},
    [NPY_U32] = {"uint32", "u4", 4},    [NPY_I64] = {"int64", "i8", 8},
    [NPY_U64] = {"uint64", "u8", 8},    [NPY_F16] = {"float16", "f2", 2},
    [NPY_BF16] = {"bfloat16", "V2", 2}, [NPY_F32] = {"float32", "f4", 4},
    [NPY_F64] = {"float64", "f8", 8},   [NPY_C32] = {"complex32", NULL, 4},
    [NPY_C64] = {"complex64", "c8", 8}, [NPY_C128] = {"complex128", "c16", 16},
    [NPY_RECORD] = {"record", NULL, 0},
};

size_t npy_type_size(npy_type type) {
    return types[type].size;
}

const char *npy_type_name(npy_type type) {
    return types[type].name;
}

const char *npy_type_code(npy_type type) {
    return types[type].code;
}

npy_type npy_type_part(npy_type type) {
    switch (type) {
    case NPY_C32: return NPY_F16;
    case NPY_C64: return NPY_F32;
    case NPY_C128: return NPY_F64;
    default: return type;
    }
}

bool npy_refuse(npy_error *why, const char *name, const char *format, ...) {
    int used = snprintf(why->text, sizeof why->text, "%.300s: ", name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why->text + used, sizeof why->text - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

void npy_free(npy_array *array) {
    free(array->data);
    free(array->fields);
    *array = (npy_array){0};
}

static void swap_bytes(unsigned char *at, npy_type type, size_t count) {
    size_t width = npy_type_size(npy_type_part(type));
    for (unsigned char *end = at + count * npy_type_size(type); at < end; at += width)
        for (size_t i = 0; i < width / 2; i++) {
            unsigned char byte = at[i];
            at[i] = at[width - 1 - i];
            at[width - 1 - i] = byte;
        }
}

static void to_host_order(npy_array *array, bool big_endian) {
    unsigned char *data = array->data;
    if (big_endian)
        swap_bytes(data, array->type, (size_t)array->count);
    for (size_t f = 0; f < array->field_count; f++) {
        const npy_field *field = &array->fields[f];
        for (size_t i = 0; field->big_endian_in_file && i < (size_t)array->count; i++)
            swap_bytes(data + i * array->item_size + field->offset, field->type, field->count);
    }
}

static bool to_row_major(npy_array *array) {
    if (array->rank < 2 || array->count == 0)
        return true;
    size_t size = array->item_size, target = 0;
    unsigned char *rows = malloc((size_t)array->count * size);
    if (!rows)
        return false;
    size_t stride[NPY_MAX_RANK], step = size;
    int64_t index[NPY_MAX_RANK] = {0};
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        stride[axis] = step;
        step *= (size_t)array->shape[axis];
    }
    for (size_t i = 0; i < (size_t)array->count; i++) {
        memcpy(rows + target, (unsigned char *)array->data + i * size, size);
        for (int axis = 0; axis < array->rank; axis++) {
            target += stride[axis];
            if (++index[axis] < array->shape[axis])
                break;
            target -= stride[axis] * (size_t)index[axis];
            index[axis] = 0;
        }
    }
    free(array->data);
    array->data = rows;
    return true;
}

/* Grows with what the stream really holds, so that a header cannot claim memory. */
static void *read_exactly(FILE *file, size_t size, const char *what, const char *name,
                          npy_error *why) {
    char *data = NULL;
    size_t have = 0, capacity = size < FIRST_READ ? size : FIRST_READ;
    for (;;) {
        char *grown = realloc(data, capacity ? capacity : 1);
        if (!grown) {
            npy_refuse(why, name, "out of memory for %zu bytes", size);
            break;
        }
        data = grown;
        have += fread(data + have, 1, capacity - have, file);
        if (have == size)
            return data;
        if (have < capacity) {
            npy_refuse(why, name, "the file is cut short: its %s needs %zu bytes and has %zu", what,
                       size, have);
            break;
        }
        capacity = size / 4 < capacity ? size : capacity * 4;
    }
    free(data);
    return NULL;
}

static bool read_header_length(FILE *file, const char *name, size_t *length, npy_error *why) {
    unsigned char start[MAGIC_SIZE + 2] = {0};
    size_t got = fread(start, 1, sizeof start, file);
    if (ferror(file))
        return npy_refuse(why, name, "cannot read it: %s", strerror(errno));
    if (memcmp(start, "PK\x03\x04", 4) == 0)
        return npy_refuse(why, name, "this is a .npz archive; save one array with numpy.save");
    if (got < sizeof start || memcmp(start, magic, MAGIC_SIZE) != 0)
        return npy_refuse(why, name, "not a .npy file");
    int major = start[MAGIC_SIZE], minor = start[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return npy_refuse(why, name, "it has .npy version %d.%d, and Foil reads 1.0 to 3.0", major,
                          minor);
    uint32_t stated = 0;
    if (fread(&stated, major == 1 ? 2 : 4, 1, file) != 1)
        return npy_refuse(why, name, "the file is cut short in its header");
    *length = stated;
    return stated <= MAX_HEADER || npy_refuse(why, name, "its header is larger than 1 MiB");
}

static bool read_header(FILE *file, const char *name, npy_array *array, npy_storage *storage,
                        npy_error *why) {
    size_t length = 0, bytes;
    if (!read_header_length(file, name, &length, why))
        return false;
    char *header = read_exactly(file, length, "header", name, why);
    bool parsed = header && npy_parse_header(header, length, name, array, storage, why);
    free(header);
    if (!parsed)
        return false;
    return !__builtin_mul_overflow(array->count, array->item_size, &bytes) ||
           npy_refuse(why, name, "the shape has too many elements");
}

bool npy_start_stream(FILE *file, npy_array *array) {
    npy_storage storage = {0};
    npy_error unused;
    if (!read_header(file, "", array, &storage, &unused))
        return false;
    for (size_t i = 0; i < array->field_count; i++)
        storage.big_endian |= array->fields[i].big_endian_in_file;
    return !storage.big_endian && (!storage.fortran_order || array->rank < 2);
}

static bool read_array(FILE *file, const char *name, npy_array *array, npy_error *why) {
    npy_storage storage = {0};
    if (!read_header(file, name, array, &storage, why))
        return false;
    array->data = read_exactly(file, (size_t)array->count * array->item_size, "data", name, why);
    if (!array->data)
        return false;
    to_host_order(array, storage.big_endian);
    return !storage.fortran_order || to_row_major(array) || npy_refuse(why, name, "out of memory");
}

static bool read_and_close(FILE *file, const char *name, npy_array *array, npy_error *why) {
    *array = (npy_array){0};
    if (!file)
        return npy_refuse(why, name, "cannot read it: %s", strerror(errno));
    bool whole = read_array(file, name, array, why);
    (void)fclose(file);
    if (!whole)
        npy_free(array);
    return whole;
}

bool npy_read(const char *path, npy_array *array, npy_error *why) {
    return read_and_close(fopen(path, "rbe"), path, array, why);
}

bool npy_parse(const void *bytes, size_t size, const char *name, npy_array *array, npy_error *why) {
    /* Some C libraries refuse an empty stream. */
    FILE *file = fmemopen(size ? (void *)bytes : "", size ? size : 1, "r");
    return read_and_close(file, name, array, why);
}

static bool write_header(FILE *file, const npy_array *array) {
    text_buffer text = {0};
    text_puts(&text, "{'descr': ");
    if (array->descr)
        text_puts(&text, array->descr);
    else if (array->type == NPY_RECORD)
        text_printf(&text, "'|V%zu'", array->item_size);
    else
        text_printf(&text, "'%c%s'", npy_type_size(array->type) == 1 ? '|' : '<',
                    npy_type_code(array->type));
    text_puts(&text, ", 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < array->rank; axis++)
        text_printf(&text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    text_printf(&text, "%s), }", array->rank == 1 ? "," : "");
    /* Version 2 differs only in having four bytes for the header's length. */
    const int version = text.length + HEADER_ALIGNMENT > UINT16_MAX ? 2 : 1;
    const int prefix = MAGIC_SIZE + 2 + 2 * version, used = (int)text.length;
    const int length =
        (prefix + used + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - prefix;
    const bool written = !text.failed && fprintf(file, "%s%c%c", magic, version, 0) > 0 &&
                         fwrite(&length, 2, (size_t)version, file) == (size_t)version &&
                         fprintf(file, "%-*s\n", length - 1, text_string(&text)) > 0;
    text_free(&text);
    return written;
}

static bool write_array(FILE *file, const void *context) {
    const npy_array *array = context;
    size_t count = (size_t)array->count;
    return write_header(file, array) &&
           (count == 0 || fwrite(array->data, array->item_size, count, file) == count);
}

bool npy_write(const char *path, const npy_array *array, npy_error *why) {
    npy_array stored = *array;
    stored.count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        stored.count *= array->shape[axis];
    if (array->type != NPY_RECORD)
        stored.item_size = npy_type_size(array->type);
    bool widen = array->type == NPY_BF16 || array->type == NPY_C32;
    if (widen && !npy_convert_copy(&stored, array->type == NPY_C32 ? NPY_C64 : NPY_F32, path, why))
        return false;
    bool written = file_replace(path, write_array, &stored) ||
                   npy_refuse(why, path, "cannot write it: %s", strerror(errno));
    if (widen)
        free(stored.data);
    return written;
}
