/* The standard library marks the one member of a texture `[[handle(shape, access)]]`, and that of a
 * sampler `[[handle]]`. */
#include "emulator/compiler/msl/handles.h"

#include "emulator/compiler/msl/types.h"
#include "emulator/stdlib/foil_internal/texture_abi.h"
#include "support/slots.h"

#include <foil/reflection.h>
#include <string.h>

static const clang_attribute *mark_of(const clang_type *type) {
    return type->kind == CLANG_STRUCT && type->member_count == 1
               ? types_attribute(type->members, "handle")
               : NULL;
}

const char *handles_kind(const clang_type *type) {
    if (type->kind == CLANG_ARRAY)
        return handles_kind(type->element);
    const clang_attribute *mark = mark_of(type);
    return !mark ? NULL : mark->argument_count ? "texture" : "sampler";
}

int handles_slot_limit(const char *space) {
    return strcmp(space, "texture") == 0   ? TEXTURE_SLOT_COUNT
           : strcmp(space, "sampler") == 0 ? SAMPLER_SLOT_COUNT
                                           : SLOT_COUNT;
}

static const char *name_of_shape(int64_t shape) {
#define TEXTURE_TYPE(id, name, axes, faces, is_array, is_multisample)                              \
    if (shape == (EMU_SHAPE(axes, faces, is_array, is_multisample) |                               \
                  (FOIL_TEXTURE_##id == FOIL_TEXTURE_BUFFER) * EMU_SHAPE_BUFFER))                  \
        return name;
#include "support/texture_types.def"
    return "";
}

bool handles_describe(const clang_type *type, json_t *description) {
    static const char *const accesses[] = {"sample", "read", "write", "read_write"};
    const clang_attribute *mark = mark_of(type);
    if (!mark)
        return false;
    json_object_set_new(description, "kind", json_string(handles_kind(type)));
    if (mark->argument_count == 0)
        return true;
    const int64_t shape = mark->arguments[0].integer;
    json_object_update_new(description,
                           json_pack("{s:s, s:s, s:s, s:b}", "texture",
                                     name_of_shape(shape & ~EMU_SHAPE_DEPTH), "scalar",
                                     types_scalar_name(type->members->type->element), "access",
                                     accesses[mark->arguments[1].integer & 3], "depth",
                                     (shape & EMU_SHAPE_DEPTH) != 0));
    return true;
}
