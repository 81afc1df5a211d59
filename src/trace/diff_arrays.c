#include "trace/diff_arrays.h"

#include "support/npy.h"
#include "trace/npy_scalars.h"

#include <stdlib.h>
#include <string.h>

static const foil_data_type *keep_type(core_arena *storage, foil_data_type type) {
    static const foil_data_type nothing = {.name = ""};
    foil_data_type *kept = core_arena_alloc(storage, 1, sizeof *kept);
    if (!kept)
        return &nothing;
    *kept = type;
    return kept;
}

static const foil_data_type *array_of(core_arena *storage, const foil_data_type *element,
                                      int64_t count) {
    return keep_type(storage, (foil_data_type){.kind = FOIL_DATA_ARRAY,
                                               .size = element->size * count,
                                               .count = count,
                                               .element = element});
}

static const foil_data_type *struct_of(core_arena *storage, const foil_member *members,
                                       size_t count, size_t size) {
    return keep_type(storage, (foil_data_type){.kind = FOIL_DATA_STRUCT,
                                               .size = (int64_t)size,
                                               .count = members ? (int64_t)count : 0,
                                               .members = members});
}

static const foil_data_type *number_type(core_arena *storage, npy_type type) {
    const npy_type part = npy_type_part(type);
    const foil_data_type *scalar =
        keep_type(storage, (foil_data_type){.kind = FOIL_DATA_SCALAR,
                                            .size = (int64_t)npy_type_size(part),
                                            .scalar = part == NPY_F64 ? FOIL_SCALAR_FLOAT
                                                                      : scalar_of_npy(part)});
    if (part == type)
        return scalar;
    foil_member *parts = core_arena_alloc(storage, 2, sizeof *parts);
    if (parts) {
        parts[0] = (foil_member){.name = "real", .type = scalar};
        parts[1] = (foil_member){.name = "imag", .offset = scalar->size, .type = scalar};
    }
    return struct_of(storage, parts, 2, npy_type_size(type));
}

static const foil_data_type *item_type(core_arena *storage, const npy_array *array) {
    if (array->type != NPY_RECORD)
        return number_type(storage, array->type);
    if (!array->field_count)
        return array_of(storage, number_type(storage, NPY_U8), (int64_t)array->item_size);
    foil_member *members = core_arena_alloc(storage, array->field_count, sizeof *members);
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
    const char *kept = core_arena_string(&comparison->strings, text_string(&text));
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

/* Floats meet in the narrower type, so that a float64 reference is rounded once and errors count in
 * the result's own ULP. Anything else, and what does not fit there, meets in the wider. */
static foil_status unify(npy_array arrays[2], const char *const paths[2]) {
    if (same_items(&arrays[0], &arrays[1]))
        return FOIL_OK;
    const npy_type a = arrays[0].type;
    const npy_type b = arrays[1].type;
    if (a == NPY_RECORD || b == NPY_RECORD || (npy_type_part(a) == a) != (npy_type_part(b) == b))
        return core_fail(FOIL_ERROR_INVALID,
                         "the elements of %s (%s) and %s (%s) do not correspond", paths[0],
                         npy_type_name(a), paths[1], npy_type_name(b));
    const int wider =
        is_float(a) == is_float(b) ? arrays[1].item_size > arrays[0].item_size : is_float(b);
    npy_error why;
    if (is_float(a) && is_float(b) &&
        npy_convert(&arrays[wider], arrays[!wider].type, paths[wider], &why))
        return FOIL_OK;
    const npy_type common = is_float(a) || is_float(b)
                                ? (npy_type_part(a) == a ? NPY_F64 : NPY_C128)
                            : a == NPY_U64 || b == NPY_U64 ? NPY_U64
                                                           : NPY_I64;
    const npy_type target = is_float(a) != is_float(b) ? arrays[wider].type : common;
    for (int side = 0; side < 2; side++) {
        if (!npy_convert(&arrays[side], target, paths[side], &why))
            return core_fail(FOIL_ERROR_INVALID, "%s", why.text);
    }
    return FOIL_OK;
}

static foil_status compare_elements(foil_comparison *comparison, const npy_array arrays[2]) {
    const npy_array *model = &arrays[0];
    layout whole = {.is_single = model->rank == 0};
    whole.type = item_type(&whole.storage, model);
    for (int axis = model->rank - 1; axis > 0; axis--)
        whole.type = array_of(&whole.storage, whole.type, model->shape[axis]);
    const int64_t length = model->count * (int64_t)model->item_size;
    const contents a = {.length = length, .memory = arrays[0].data};
    const contents b = {.length = length, .memory = arrays[1].data};
    const compare_task task = {.a = {.now = &a},
                               .b = {.now = &b},
                               .layout = &whole,
                               .to = length,
                               .tolerance = comparison->tolerance};
    const foil_status status =
        whole.storage.failed
            ? core_out_of_memory()
            : comparison_examine(comparison, &task, &(finding){.argument = "element"});
    layout_free(&whole);
    return status;
}

foil_status diff_arrays(const foil_diff_desc *desc, foil_comparison *comparison) {
    const char *const paths[2] = {desc->a, desc->b};
    npy_array arrays[2] = {0};
    outcome *result = comparison_add(comparison, 0, 0, "", NULL);
    foil_status status = result ? FOIL_OK : core_out_of_memory();
    for (int side = 0; side < 2 && status == FOIL_OK; side++) {
        npy_error why;
        if (!npy_read(paths[side], &arrays[side], &why)) {
            status = core_fail(FOIL_ERROR_FORMAT, "%s", why.text);
            break;
        }
        comparison->sides[side].path = core_arena_string(&comparison->strings, paths[side]);
        comparison->sides[side].contents = describe(comparison, &arrays[side]);
    }
    if (status == FOIL_OK &&
        (arrays[0].rank != arrays[1].rank ||
         memcmp(arrays[0].shape, arrays[1].shape, (size_t)arrays[0].rank * sizeof(int64_t)) != 0)) {
        result->verdict = VERDICT_KERNEL_DIFFERS;
        result->explanation = "the shapes differ";
    } else if (status == FOIL_OK && (status = unify(arrays, paths)) == FOIL_OK && arrays[0].count) {
        status = compare_elements(comparison, arrays);
    }
    npy_free(&arrays[0]);
    npy_free(&arrays[1]);
    return status;
}
