/* Values in .npy files and raw files. */
#include "cli/values.h"

#include "cli/cli.h"
#include "support/file.h"
#include "support/scalar.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool take_bytes(const char *name, const char *path, const void *bytes, int64_t length,
                       elements *result) {
    const layout *type = &result->type;
    if (length % type->size != 0)
        return !cli_error("%s: '%s' holds %lld bytes, which is no multiple of the %lld in %s", name,
                          path, (long long)length, (long long)type->size, type->name);
    if (!values_allocate(name, length / type->size * type->slot_count, result))
        return false;
    memcpy(result->bytes, bytes, length);
    return true;
}

/* Converts every `stride` bytes of a file's data into one slot of every element. */
static bool convert_slot(const char *name, const char *path, const char *from, npy_type from_type,
                         size_t stride, int64_t slot, elements *result) {
    const size_t size = npy_type_size(from_type);
    npy_array column = {.type = from_type, .item_size = size, .rank = 1, .count = result->count};
    column.shape[0] = result->count;
    column.data = calloc(result->count, size);
    if (!column.data)
        return !cli_error("out of memory");
    for (int64_t i = 0; i < result->count; i++)
        memcpy((char *)column.data + i * size, from + i * stride, size);
    npy_error why;
    const layout_slot *to = &result->type.slots[slot];
    const bool fits = npy_convert(&column, scalar_npy_type(to->scalar), path, &why);
    for (int64_t i = 0; fits && i < result->count; i++)
        memcpy(result->bytes + i * result->type.size + to->offset,
               (char *)column.data + i * column.item_size, column.item_size);
    npy_free(&column);
    return fits || !cli_error("%s: %s", name, why.text);
}

static bool take_numbers(const char *name, const char *path, const npy_array *array,
                         elements *result) {
    bool fits = values_allocate(name, array->count, result);
    const int64_t slots = result->type.slot_count;
    for (int64_t slot = 0; fits && slot < slots; slot++)
        fits = convert_slot(name, path, (char *)array->data + slot * array->item_size, array->type,
                            slots * array->item_size, slot, result);
    return fits;
}

/* Fields go to slots in order, so NumPy's padding need not be the kernel's. */
static bool take_fields(const char *name, const char *path, const npy_array *array,
                        elements *result) {
    int64_t slot = 0;
    if (!values_allocate(name, array->count * result->type.slot_count, result))
        return false;
    for (const npy_field *field = array->fields; field < array->fields + array->field_count;
         field++) {
        const npy_type part = npy_type_part(field->type);
        const size_t end = field->offset + field->count * npy_type_size(field->type);
        for (size_t at = field->offset; at < end; at += npy_type_size(part))
            if (!convert_slot(name, path, (char *)array->data + at, part, array->item_size, slot++,
                              result))
                return false;
    }
    return true;
}

static int64_t count_field_scalars(const npy_array *array) {
    int64_t count = 0;
    for (size_t i = 0; i < array->field_count; i++) {
        const npy_field *field = &array->fields[i];
        if (field->type == NPY_RECORD)
            return 0;
        count += (int64_t)field->count * (npy_type_part(field->type) == field->type ? 1 : 2);
    }
    return count;
}

/* Whether the last axis has room for the padding too, as four columns do for a float3. */
static bool has_padded_rows(const npy_array *array, const layout *type) {
    return array->rank > 1 &&
           array->shape[array->rank - 1] == type->size / foil_scalar_size(type->common);
}

bool values_from_npy(const char *name, const char *path, npy_array *array, elements *result) {
    const layout *type = &result->type;
    npy_error why;
    if (array->type == NPY_RECORD && count_field_scalars(array) == type->slot_count)
        return take_fields(name, path, array, result);
    const bool is_raw = array->type == NPY_RECORD || (array->type == NPY_U8 && !type->common);
    const npy_type wanted =
        type->common ? scalar_npy_type(type->common) : npy_type_part(array->type);
    if (!is_raw && !npy_convert(array, wanted, path, &why))
        return !cli_error("%s: %s", name, why.text);
    if (is_raw || (type->common && has_padded_rows(array, type)) ||
        (layout_is_dense(type) && array->count % type->slot_count == 0))
        return take_bytes(name, path, array->data, array->count * (int64_t)array->item_size,
                          result);
    return take_numbers(name, path, array, result);
}

static bool read_npy(const char *name, const char *path, elements *result) {
    npy_array array;
    npy_error why;
    if (!npy_read(path, &array, &why))
        return !cli_error("%s: %s", name, why.text);
    const bool fits = values_from_npy(name, path, &array, result);
    npy_array *header = cli_alloc(1, sizeof *header);
    *header = (npy_array){.rank = array.rank, .count = array.count};
    memcpy(header->shape, array.shape, sizeof array.shape);
    result->file = header;
    npy_free(&array);
    return fits;
}

bool values_read_file(const char *name, const char *path, layout type, elements *result) {
    *result = (elements){.type = type};
    const char *extension = strrchr(path, '.');
    if (extension && (text_equal_any_case(extension, ".npy") || strcmp(extension, ".npz") == 0))
        return read_npy(name, path, result);
    size_t length = 0;
    char *bytes = file_read(path, &length);
    if (!bytes)
        return !cli_error("%s: cannot read '%s': %s", name, path, strerror(errno));
    const bool fits = take_bytes(name, path, bytes, (int64_t)length, result);
    free(bytes);
    return fits;
}

static npy_array describe(const elements *values) {
    const layout *type = &values->type;
    npy_array array = {.type = NPY_RECORD,
                       .item_size = type->size,
                       .rank = 1,
                       .shape = {values->count, type->slot_count},
                       .data = values->bytes};
    if (!type->common)
        return array;
    array.rank = type->slot_count > 1 ? 2 : 1;
    if (values->file && values->file->count == elements_scalar_count(values))
        array = *values->file;
    array.type = scalar_npy_type(type->common);
    array.data = elements_gather(values, 0, 1);
    return array;
}

bool values_save(const char *path, const elements *values) {
    if (text_ends_with(path, ".bin"))
        return file_write_atomic(path, values->bytes, elements_length(values)) ||
               !cli_error("cannot write '%s': %s", path, strerror(errno));
    const npy_array array = describe(values);
    npy_error why;
    return npy_write(path, &array, &why) || !cli_error("%s", why.text);
}
