#include "emulator/compiler/msl/types.h"

#include "emulator/compiler/msl/handles.h"
#include "emulator/compiler/msl/spelling.h"
#include "support/json.h"

#include <string.h>

const clang_attribute *types_attribute(const clang_declaration *item, const char *name) {
    for (size_t i = item->attribute_count; i-- > 0;)
        if (strcmp(item->attributes[i].name, name) == 0)
            return &item->attributes[i];
    return NULL;
}

const char *types_scalar_name(const clang_type *type) {
    if (type->kind == CLANG_VECTOR || type->kind == CLANG_MATRIX)
        return types_scalar_name(type->element);
    return type->kind == CLANG_SCALAR ? spelling_of_scalar(type->name) : NULL;
}

static const char *name_of(job *work, const clang_type *type) {
    const char *scalar = types_scalar_name(type);
    switch (type->kind) {
    case CLANG_ARRAY:
    case CLANG_POINTER:
    case CLANG_REFERENCE: return "";
    case CLANG_MATRIX:
        return JOB_FORMAT(work, "%s%dx%d", scalar, (int)type->count, (int)type->element->count);
    default: return scalar && !type->element ? scalar : spelling_in_msl(work, type->name);
    }
}

static json_t *make(job *work, const char *kind, const clang_type *type) {
    return job_own_json(work, json_pack("{s:s, s:o, s:I, s:I}", "kind", kind, "name",
                                        json_readable(name_of(work, type)), "size",
                                        (json_int_t)type->size, "alignment",
                                        (json_int_t)type->alignment));
}

/* A member's place in an argument buffer, if it has `[[id(n)]]`. */
static json_t *id_of(const clang_declaration *member) {
    const clang_attribute *id = types_attribute(member, "id");
    return id && id->argument_count == 1 && id->arguments->kind == CLANG_ARGUMENT_INTEGER
               ? json_integer(id->arguments->integer)
               : NULL;
}

json_t *types_describe(job *work, table *known, const clang_type *type) {
    static const char *const kinds[] = {
        [CLANG_VOID] = "opaque",   [CLANG_OPAQUE] = "opaque",   [CLANG_SCALAR] = "scalar",
        [CLANG_VECTOR] = "vector", [CLANG_MATRIX] = "matrix",   [CLANG_ARRAY] = "array",
        [CLANG_STRUCT] = "struct", [CLANG_POINTER] = "pointer", [CLANG_REFERENCE] = "pointer"};
    json_t *result = table_get(known, (uintptr_t)type, 0);
    if (result)
        return result;
    /* A struct that points to itself meets this stand-in. */
    *table_slot(&work->memory, known, (uintptr_t)type, 0) = make(work, "opaque", type);
    result = make(work, kinds[type->kind], type);
    if (handles_describe(type, result))
        return *table_slot(&work->memory, known, (uintptr_t)type, 0) = result;
    if (types_scalar_name(type))
        json_object_set_new(result, "scalar", json_string(types_scalar_name(type)));
    if (type->element)
        json_object_set(result, "element", types_describe(work, known, type->element));
    if (type->kind == CLANG_VECTOR || type->kind == CLANG_MATRIX || type->kind == CLANG_ARRAY)
        json_object_set_new(result, "count", json_integer(type->count));
    if (type->kind == CLANG_STRUCT)
        json_object_set_new(result, "members", json_array());
    for (const clang_declaration *member = type->members;
         member < type->members + type->member_count; member++)
        json_array_append_new(
            json_object_get(result, "members"),
            json_pack("{s:o, s:I, s:O, s:o*}", "name", json_readable(member->name), "offset",
                      (json_int_t)member->offset, "type", types_describe(work, known, member->type),
                      "id", id_of(member)));
    *table_slot(&work->memory, known, (uintptr_t)type, 0) = result;
    return result;
}

const char *types_unsupported(const clang_type *type) {
    return type->kind == CLANG_ARRAY ? types_unsupported(type->element) : type->unsupported;
}
