/* Makes a reflected type for the arrays' elements, so that they compare as buffers do. */
#include "trace/diff/diff_arrays.h"

#include "support/scalar.h"
#include "trace/diff/array_file.h"

#include <stdlib.h>
#include <string.h>

static const foil_data_type *keep_type(arena *storage, foil_data_type type) {
    static const foil_data_type nothing = {.name = ""};
    foil_data_type *kept = arena_array(storage, 1, sizeof *kept);
    if (!kept)
        return &nothing;
    *kept = type;
    return kept;
}

static const foil_data_type *array_of(arena *storage, const foil_data_type *element,
                                      int64_t count) {
    return keep_type(storage, (foil_data_type){.kind = FOIL_DATA_ARRAY,
                                               .size = element->size * count,
                                               .count = count,
                                               .element = element});
}

static const foil_data_type *struct_of(arena *storage, const foil_member *members, size_t count,
                                       size_t size) {
    return keep_type(storage, (foil_data_type){.kind = FOIL_DATA_STRUCT,
                                               .size = (int64_t)size,
                                               .count = members ? (int64_t)count : 0,
                                               .members = members});
}

/* MSL has no double, so that is a float of 8 bytes. */
static foil_scalar scalar_of(npy_type type) {
    foil_scalar scalar = FOIL_SCALAR_BOOL;
    while (scalar < FOIL_SCALAR_FLOAT && scalar_npy_type(scalar) != type)
        scalar++;
    return scalar;
}

static const foil_data_type *number_type(arena *storage, npy_type type) {
    const npy_type part = npy_type_part(type);
    const foil_data_type *scalar =
        keep_type(storage, (foil_data_type){.kind = FOIL_DATA_SCALAR,
                                            .size = (int64_t)npy_type_size(part),
                                            .scalar = scalar_of(part)});
    if (part == type)
        return scalar;
    foil_member *parts = arena_array(storage, 2, sizeof *parts);
    if (parts) {
        parts[0] = (foil_member){.name = "real", .type = scalar};
        parts[1] = (foil_member){.name = "imag", .offset = scalar->size, .type = scalar};
    }
    return struct_of(storage, parts, 2, npy_type_size(type));
}

static const foil_data_type *record_type(arena *storage, const npy_array *array) {
    if (!array->field_count)
        return array_of(storage, number_type(storage, NPY_U8), (int64_t)array->item_size);
    foil_member *members = arena_array(storage, array->field_count, sizeof *members);
    for (size_t i = 0; members && i < array->field_count; i++) {
        const npy_field *field = &array->fields[i];
        const foil_data_type *type = number_type(storage, field->type);
        members[i] = (foil_member){
            .name = field->name,
            .offset = (int64_t)field->offset,
            .type = field->count == 1 ? type : array_of(storage, type, (int64_t)field->count)};
    }
    return struct_of(storage, members, array->field_count, array->item_size);
}

static const char *describe(foil_comparison *comparison, const npy_array *array) {
    text_buffer text = {0};
    text_printf(&text, "%s, shape (", npy_type_name(array->type));
    for (int i = 0; i < array->rank; i++)
        text_printf(&text, "%s%lld", i ? ", " : "", (long long)array->shape[i]);
    text_puts(&text, array->rank == 1 ? ",)" : ")");
    const char *kept = arena_string(&comparison->strings, text_string(&text));
    comparison->strings.failed |= text.failed;
    text_free(&text);
    return kept;
}

static bool same_items(const npy_array *a, const npy_array *b) {
    bool same =
        a->type == b->type && a->item_size == b->item_size && a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++)
        same = a->fields[i].type == b->fields[i].type && a->fields[i].count == b->fields[i].count &&
               a->fields[i].offset == b->fields[i].offset;
    return same;
}

static bool is_float(npy_type type) {
    return type >= NPY_F16 && type <= NPY_C128;
}

static foil_status compare_as(foil_comparison *comparison, array_file files[2], npy_type type) {
    const npy_array *model = &files[0].array;
    layout whole = {.is_single = model->rank == 0};
    whole.type =
        type == NPY_RECORD ? record_type(&whole.storage, model) : number_type(&whole.storage, type);
    const int64_t element_size = whole.type->size;
    for (int axis = model->rank - 1; axis > 0 && model->count; axis--)
        whole.type = array_of(&whole.storage, whole.type, model->shape[axis]);
    const contents a = array_file_contents(&files[0], type);
    const contents b = array_file_contents(&files[1], type);
    const compare_task task = {.a = {.now = &a},
                               .b = {.now = &b},
                               .layout = &whole,
                               .to = a.length,
                               .tolerance = comparison->tolerance,
                               .element_size = element_size};
    const foil_status status =
        whole.storage.failed
            ? core_out_of_memory()
            : comparison_examine(comparison, &task, &(finding){.argument = "element"});
    layout_free(&whole);
    return status;
}

/* Floats meet in the narrower type, so that a float64 reference is rounded once and errors count in
 * the result's own ULP. If a value does not fit there, they meet in the widest. */
static foil_status compare_floats(foil_comparison *comparison, array_file files[2]) {
    const npy_type narrower =
        files[files[1].array.item_size <= files[0].array.item_size].array.type;
    const foil_status status = compare_as(comparison, files, narrower);
    if (status != FOIL_ERROR_INVALID)
        return status;
    return compare_as(comparison, files, npy_type_part(narrower) == narrower ? NPY_F64 : NPY_C128);
}

static foil_status compare_elements(foil_comparison *comparison, array_file files[2]) {
    const npy_type a = files[0].array.type;
    const npy_type b = files[1].array.type;
    if (same_items(&files[0].array, &files[1].array))
        return compare_as(comparison, files, a);
    if (a == NPY_RECORD || b == NPY_RECORD || (npy_type_part(a) == a) != (npy_type_part(b) == b))
        return core_fail(FOIL_ERROR_INVALID,
                         "the elements of %s (%s) and %s (%s) do not correspond", files[0].path,
                         npy_type_name(a), files[1].path, npy_type_name(b));
    if (is_float(a) && is_float(b))
        return compare_floats(comparison, files);
    if (is_float(a) || is_float(b))
        return compare_as(comparison, files, is_float(a) ? a : b);
    return compare_as(comparison, files, a == NPY_U64 || b == NPY_U64 ? NPY_U64 : NPY_I64);
}

static bool same_shape(const npy_array *a, const npy_array *b) {
    return a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

foil_status diff_arrays(const foil_diff_desc *desc, foil_comparison *comparison) {
    const char *const paths[2] = {desc->a, desc->b};
    array_file files[2] = {0};
    outcome *result = comparison_add(comparison, 0, 0);
    foil_status status = result ? FOIL_OK : core_out_of_memory();
    for (int side = 0; side < 2 && status == FOIL_OK; side++) {
        status = array_file_open(paths[side], &files[side]);
        comparison->sides[side].path = arena_string(&comparison->strings, paths[side]);
        comparison->sides[side].contents = describe(comparison, &files[side].array);
    }
    if (status == FOIL_OK && same_shape(&files[0].array, &files[1].array)) {
        status = compare_elements(comparison, files);
    } else if (status == FOIL_OK) {
        result->verdict = VERDICT_KERNEL_DIFFERS;
        result->explanation = "the shapes differ";
    }
    array_file_close(&files[0]);
    array_file_close(&files[1]);
    return status;
}
