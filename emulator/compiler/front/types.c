#include "emulator/compiler/front/types.h"

#include "support/json.h"

#include <stdlib.h>
#include <string.h>

static const scalar_type scalars[] = {
    {"bool", "bool", 1},
    {"char", "signed char", 1},
    {"uchar", "unsigned char", 1},
    {"short", "short", 2},
    {"ushort", "unsigned short", 2},
    {"int", "int", 4},
    {"uint", "unsigned int", 4},
    {"long", "long", 8},
    {"ulong", "unsigned long", 8},
    {"half", "half", 2},
    {"bfloat", "bfloat", 2},
    {"float", "float", 4},
};
enum { SCALAR_COUNT = sizeof scalars / sizeof *scalars, POINTER_SIZE = 8 };

const scalar_type *types_scalar(int64_t number) {
    return number >= 0 && number < SCALAR_COUNT ? &scalars[number] : NULL;
}

const scalar_type *types_scalar_named(const char *name) {
    for (int i = 0; name && i < SCALAR_COUNT; i++)
        if (strcmp(name, scalars[i].name) == 0 || strcmp(name, scalars[i].in_cxx) == 0)
            return &scalars[i];
    return NULL;
}

static json_t *make(type_reader *reader, const char *kind, const char *name, json_int_t size,
                    json_int_t alignment) {
    return job_own_json(reader->debug.work,
                        json_pack("{s:s, s:o, s:I, s:I}", "kind", kind, "name", json_readable(name),
                                  "size", size, "alignment", alignment));
}

static void set_elements(json_t *type, json_t *element, json_int_t count) {
    json_object_set(type, "element", element);
    json_object_set_new(type, "count", json_integer(count));
}

static json_t *describe_array(type_reader *reader, LLVMMetadataRef type) {
    json_t *result = types_describe(reader, debug_base_type(&reader->debug, type));
    const debug_list dimensions = debug_elements(&reader->debug, type);
    for (unsigned i = dimensions.count; i-- > 0;) {
        const int64_t count = debug_dimension(&reader->debug, dimensions.items[i]);
        json_t *element = result;
        result = make(reader, "array", "", count * json_integer_at(element, "size"),
                      json_integer_at(element, "alignment"));
        set_elements(result, element, count);
    }
    return result;
}

static void add_members(type_reader *reader, LLVMMetadataRef type, json_int_t base,
                        json_t *members) {
    const debug_list elements = debug_elements(&reader->debug, type);
    for (unsigned i = 0; i < elements.count; i++) {
        LLVMMetadataRef member = elements.items[i];
        const int tag = debug_tag(member);
        if ((tag != DWARF_MEMBER && tag != DWARF_INHERITANCE) ||
            LLVMDITypeGetFlags(member) & (LLVMDIFlagStaticMember | LLVMDIFlagBitField))
            continue;
        const json_int_t offset = base + (json_int_t)(LLVMDITypeGetOffsetInBits(member) / 8);
        const char *name = debug_type_name(&reader->debug, member);
        LLVMMetadataRef inner = debug_base_type(&reader->debug, member);
        if (!*name)
            add_members(reader, debug_plain_type(&reader->debug, inner, NULL), offset, members);
        else
            json_array_append_new(members, json_pack("{s:o, s:I, s:O}", "name", json_readable(name),
                                                     "offset", offset, "type",
                                                     types_describe(reader, inner)));
    }
}

/* Debug information has an alignment only where the source asks for one. */
static json_int_t alignment_of(type_reader *reader, LLVMMetadataRef type) {
    json_int_t alignment = LLVMDITypeGetAlignInBits(type) / 8;
    const debug_list elements = debug_elements(&reader->debug, type);
    for (unsigned i = 0; i < elements.count; i++) {
        LLVMMetadataRef member = elements.items[i];
        if ((debug_tag(member) != DWARF_MEMBER && debug_tag(member) != DWARF_INHERITANCE) ||
            LLVMDITypeGetFlags(member) & LLVMDIFlagStaticMember)
            continue;
        json_int_t own = LLVMDITypeGetAlignInBits(member) / 8;
        if (!own)
            own = json_integer_at(types_describe(reader, debug_base_type(&reader->debug, member)),
                                  "alignment");
        const json_int_t offset = (json_int_t)(LLVMDITypeGetOffsetInBits(member) / 8);
        const json_int_t size = (json_int_t)(LLVMDITypeGetSizeInBits(type) / 8);
        const bool is_bits = LLVMDITypeGetFlags(member) & LLVMDIFlagBitField;
        while (own > 1 && ((offset % own != 0 && !is_bits) || size % own != 0)) /* packed */
            own /= 2;
        alignment = own > alignment ? own : alignment;
    }
    return alignment ? alignment : 1;
}

/* The standard library's classes are known by their private members and their namespace. */
static json_t *describe_class(type_reader *reader, LLVMMetadataRef type, const char *name,
                              json_int_t size) {
    json_t *members = job_own_json(reader->debug.work, json_array());
    add_members(reader, type, 0, members);
    const json_t *first = json_array_get(members, 0);
    const char *first_name = first ? json_string_value(json_object_get(first, "name")) : "";
    json_t *inner = json_object_get(first, "type");
    if (strcmp(first_name, "__value") == 0 || strcmp(first_name, "__elements") == 0)
        return inner;
    json_t *result = make(reader, "struct", name, size, alignment_of(reader, type));
    size_t length = 0;
    const char *own_name = LLVMDITypeGetName(type, &length);
    const char *raw = JOB_FORMAT(reader->debug.work, "%.*s", (int)length, length ? own_name : "");
    const bool is_vector = debug_is_in(&reader->debug, type, "__foil") &&
                           (text_starts_with(raw, "vec<") || text_starts_with(raw, "packed_vec<"));
    if (is_vector) {
        json_t *lane = types_describe(reader, debug_template_types(&reader->debug, type).items[0]);
        json_object_set_new(result, "kind", json_string("vector"));
        json_object_set(result, "scalar", json_object_get(lane, "scalar"));
        set_elements(result, lane, strtol(strrchr(raw, ',') + 1, NULL, 10));
    } else if (debug_is_in(&reader->debug, type, "metal") && text_starts_with(raw, "matrix<")) {
        json_t *column = json_object_get(inner, "element");
        const char *scalar = json_string_value(json_object_get(column, "scalar"));
        json_object_set_new(result, "kind", json_string("matrix"));
        json_object_set_new(result, "name",
                            json_sprintf("%s%dx%d", scalar, (int)json_integer_at(inner, "count"),
                                         (int)json_integer_at(column, "count")));
        json_object_set_new(result, "scalar", json_string(scalar));
        set_elements(result, column, json_integer_at(inner, "count"));
    } else {
        json_object_set(result, "members", members);
    }
    return result;
}

static json_t *describe(type_reader *reader, LLVMMetadataRef type) {
    const char *name = debug_type_name(&reader->debug, type);
    const json_int_t size = (json_int_t)(LLVMDITypeGetSizeInBits(type) / 8);
    const scalar_type *scalar = debug_tag(type) == DWARF_BASE ? types_scalar_named(name) : NULL;
    if (scalar) {
        json_t *result = make(reader, "scalar", scalar->name, size, size);
        json_object_set_new(result, "scalar", json_string(scalar->name));
        return result;
    }
    LLVMMetadataRef base = debug_base_type(&reader->debug, type);
    if (debug_tag(type) == DWARF_POINTER || debug_tag(type) == DWARF_REFERENCE) {
        json_t *result = make(reader, "pointer", "", POINTER_SIZE, POINTER_SIZE);
        json_object_set(result, "element", types_describe(reader, base));
        return result;
    }
    if (debug_tag(type) == DWARF_ARRAY)
        return describe_array(reader, type);
    if (debug_tag(type) == DWARF_ENUMERATION && base)
        return types_describe(reader, base);
    if (LLVMGetMetadataKind(type) != LLVMDICompositeTypeMetadataKind ||
        LLVMDITypeGetFlags(type) & LLVMDIFlagFwdDecl)
        return make(reader, "opaque", name, size, 1);
    return describe_class(reader, type, name, size);
}

json_t *types_describe(type_reader *reader, LLVMMetadataRef type) {
    arena *memory = &reader->debug.work->memory;
    LLVMMetadataRef plain = debug_plain_type(&reader->debug, type, NULL);
    json_t *known = table_get(&reader->known, (uintptr_t)plain, 0);
    if (known)
        return known;
    /* A struct that points to itself meets this stand-in. */
    known = make(reader, "opaque", plain ? debug_type_name(&reader->debug, plain) : "void",
                 plain ? (json_int_t)(LLVMDITypeGetSizeInBits(plain) / 8) : 0, 1);
    *table_slot(memory, &reader->known, (uintptr_t)plain, 0) = known;
    if (!plain)
        return known;
    known = describe(reader, plain);
    const char *name = json_string_value(json_object_get(known, "name"));
    if (!*name && json_object_get(known, "members")) {
        while (debug_tag(type) != DWARF_TYPEDEF && type != plain)
            type = debug_base_type(&reader->debug, type);
        json_object_set_new(known, "name", json_readable(debug_type_name(&reader->debug, type)));
    }
    *table_slot(memory, &reader->known, (uintptr_t)plain, 0) = known;
    return known;
}
