/* MTLFunctionConstantValues. */
#include "emulator/framework/metal/programs.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_INDEX = 65535, MOST_COMPONENTS = 4 };

typedef struct mtl_constant_value {
    ns_object base;
    ns_string *name; /* NULL to go by `index` */
    uint64_t index;
    foil_scalar scalar;
    int components;
    uint64_t bytes[MOST_COMPONENTS];
} mtl_constant_value;

extern class_spec mtl_constant_value_class;

/* A value set by name comes before one set by index. Otherwise the latest wins. */
static const mtl_constant_value *find_value(const ns_array *entries,
                                            const foil_constant_info *constant) {
    const mtl_constant_value *by_index = NULL;
    for (size_t i = entries->count; i-- > 0;) {
        const mtl_constant_value *entry = entries->items[i];
        if (entry->name != NULL && strcmp(string_utf8(entry->name), constant->name) == 0)
            return entry;
        if (by_index == NULL && entry->name == NULL && entry->index == (uint64_t)constant->index)
            by_index = entry;
    }
    return by_index;
}

static const char *vector_suffix(int components) {
    static const char *const suffixes[] = {"", "", "2", "3", "4"};
    return suffixes[components];
}

ns_error *constant_values_match(const mtl_constant_values *values, const foil_kernel_info *kernel,
                                foil_constant **constants, int64_t *count) {
    *constants = allocate((size_t)kernel->constant_count, sizeof **constants);
    *count = 0;
    for (int64_t i = 0; i < kernel->constant_count; i++) {
        const foil_constant_info *declared = &kernel->constants[i];
        const mtl_constant_value *given = find_value(values->entries, declared);
        if (given == NULL)
            continue;
        if (given->scalar != declared->scalar || given->components != declared->components) {
            return error_new(MTLLibraryErrorDomain, MTLLibraryErrorCompileFailure,
                             "the function constant %s (%d) is of type %s%s, but its value is of "
                             "type %s%s",
                             declared->name, declared->index, foil_scalar_name(declared->scalar),
                             vector_suffix(declared->components), foil_scalar_name(given->scalar),
                             vector_suffix(given->components));
        }
        (*constants)[(*count)++] = (foil_constant){.name = declared->name,
                                                   .scalar = given->scalar,
                                                   .components = given->components,
                                                   .value = given->bytes};
    }
    return NULL;
}

static mtl_constant_value *add_entry(RECEIVER(mtl_constant_values), const void *value,
                                     uint64_t type) {
    REQUIRE_POINTER(value);
    mtl_constant_value *entry = object_new(&mtl_constant_value_class);
    REQUIRE(data_type_as_vector(type, &entry->scalar, &entry->components),
            "type (%" PRIu64 ") must be the MTLDataType of a scalar or a vector", type);
    memcpy(entry->bytes, value, (size_t)(foil_scalar_size(entry->scalar) * entry->components));
    array_adopt(self->entries, entry);
    return entry;
}

static void set_by_name(RECEIVER(mtl_constant_values), const void *value, uint64_t type,
                        const ns_string *name) {
    add_entry(self, cmd, value, type)->name = object_clone(name);
}

static void set_by_range(RECEIVER(mtl_constant_values), const char *values, uint64_t type,
                         NSRange range) {
    for (uint64_t i = 0; i < range.length; i++) {
        const uint64_t index = range.location + i;
        REQUIRE(index <= LARGEST_INDEX, "index (%" PRIu64 ") must be at most %d", index,
                LARGEST_INDEX);
        add_entry(self, cmd, values, type)->index = index;
        values += data_type_layout(type).size;
    }
}

static void set_by_index(RECEIVER(mtl_constant_values), const void *value, uint64_t type,
                         uint64_t index) {
    set_by_range(self, cmd, value, type, (NSRange){index, 1});
}

static void reset(RECEIVER(mtl_constant_values)) {
    array_clear(self->entries);
}

static void set_defaults(void *object) {
    ((mtl_constant_values *)object)->entries = array_new();
}

static void finish_copy(void *object) {
    mtl_constant_values *copy = object;
    copy->entries = array_new_copy(copy->entries);
}

static void destroy(void *object) {
    object_release(((mtl_constant_values *)object)->entries);
}

static void destroy_entry(void *object) {
    object_release(((mtl_constant_value *)object)->name);
}

class_spec mtl_constant_values_class = {
    .name = "MTLFunctionConstantValues",
    .is_mutable = true,
    .size = sizeof(mtl_constant_values),
    .set_defaults = set_defaults,
    .finish_copy = finish_copy,
    .destroy = destroy,
};

class_spec mtl_constant_value_class = {
    .name = "MTLFunctionConstantValue",
    .is_protocol = true,
    .size = sizeof(mtl_constant_value),
    .destroy = destroy_entry,
};

#include "methods/metal/constant_values.inc"
