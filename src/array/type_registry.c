/* The table of element types. Entries never change or go away, so reading takes no lock. */
#include "array/call.h"
#include "core/process.h"
#include "support/hash.h"
#include "support/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define BUILT_IN(id, what, text, msl, bytes, aligned)                                              \
    [FOIL_##id] = {.type = FOIL_##id,                                                              \
                   .kind = FOIL_KIND_##what,                                                       \
                   .name = (text),                                                                 \
                   .msl_name = (msl),                                                              \
                   .size = (bytes),                                                                \
                   .alignment = (aligned)}

static const foil_type_info built_in[] = {
    BUILT_IN(BOOL, BOOL, "bool", "bool", 1, 1),
    BUILT_IN(I8, SIGNED, "int8", "char", 1, 1),
    BUILT_IN(U8, UNSIGNED, "uint8", "uchar", 1, 1),
    BUILT_IN(I16, SIGNED, "int16", "short", 2, 2),
    BUILT_IN(U16, UNSIGNED, "uint16", "ushort", 2, 2),
    BUILT_IN(I32, SIGNED, "int32", "int", 4, 4),
    BUILT_IN(U32, UNSIGNED, "uint32", "uint", 4, 4),
    BUILT_IN(I64, SIGNED, "int64", "long", 8, 8),
    BUILT_IN(U64, UNSIGNED, "uint64", "ulong", 8, 8),
    BUILT_IN(F16, FLOAT, "float16", "half", 2, 2),
    BUILT_IN(BF16, FLOAT, "bfloat16", "bfloat", 2, 2),
    BUILT_IN(F32, FLOAT, "float32", "float", 4, 4),
    BUILT_IN(C32, COMPLEX, "complex32", "foil::complex<half>", 4, 2),
    BUILT_IN(C64, COMPLEX, "complex64", "foil::complex<float>", 8, 4),
    BUILT_IN(F64, FLOAT, "float64", "", 8, 8),
    BUILT_IN(C128, COMPLEX, "complex128", "", 16, 8),
    BUILT_IN(NOTHING, EMPTY, "nothing", "foil::nothing", 0, 1),
    BUILT_IN(MISSING, EMPTY, "missing", "foil::missing", 0, 1),
};

enum { FIRST_USER_TYPE = 256, MAX_USER_TYPES = 1 << 16, MAX_MEMBERS = 256, MAX_ALIGNMENT = 256 };

typedef struct {
    foil_type_info info;
    hash128 identity;
    bool alignment_is_guessed;
} user_type;

static user_type *user_types[MAX_USER_TYPES];
static atomic_int user_type_count;
static core_shared registry_lock = {CORE_SHARED};

const foil_type_info *foil_type_get_info(foil_type type) {
    if (type < FIRST_USER_TYPE)
        return type > 0 && type < FOIL_COUNT(built_in) ? &built_in[type] : NULL;
    const int index = type - FIRST_USER_TYPE;
    return index < atomic_load(&user_type_count) ? &user_types[index]->info : NULL;
}

static size_t string_size(const char *string) {
    return string ? strlen(string) + 1 : 0;
}

static void *take(char **room, const void *data, size_t size) {
    if (size == 0)
        return NULL;
    *room += size;
    return memcpy(*room - size, data, size);
}

/* A deep copy in one block. */
static user_type *copy_type(const foil_type_info *info) {
    const size_t fields_size = (size_t)info->field_count * sizeof(foil_field);
    const size_t members_size = (size_t)info->member_count * sizeof(foil_type);
    size_t size = sizeof(user_type) + fields_size + members_size + string_size(info->name) +
                  string_size(info->msl_name) + string_size(info->source);
    for (int64_t i = 0; i < info->field_count; i++)
        size += string_size(info->fields[i].name);
    user_type *copy = malloc(size);
    if (!copy)
        return NULL;
    char *room = (char *)(copy + 1);
    foil_field *fields = take(&room, info->fields, fields_size);
    copy->info = *info;
    copy->info.fields = fields;
    copy->info.members = take(&room, info->members, members_size);
    copy->info.name = take(&room, info->name, string_size(info->name));
    copy->info.msl_name = take(&room, info->msl_name, string_size(info->msl_name));
    copy->info.source = take(&room, info->source, string_size(info->source));
    for (int64_t i = 0; i < info->field_count; i++)
        fields[i].name = take(&room, fields[i].name, string_size(fields[i].name));
    return copy;
}

static hash128 identity_of(const foil_type_info *info) {
    hash128 hash = {0};
    const int64_t layout[] = {info->kind, info->size, info->alignment};
    hash_add(&hash, layout, sizeof layout);
    hash_add_string(&hash, info->msl_name);
    hash_add_string(&hash, info->source);
    for (int64_t i = 0; i < info->member_count; i++)
        hash_add(&hash, &info->members[i], sizeof(foil_type));
    for (int64_t i = 0; i < info->field_count; i++) {
        const foil_field *field = &info->fields[i];
        const int64_t place[] = {field->type, field->offset, field->size};
        hash_add(&hash, place, sizeof place);
        hash_add_string(&hash, field->name);
    }
    return hash;
}

static foil_status intern(const foil_type_info *info, bool alignment_is_guessed, foil_type *type) {
    hash128 identity = identity_of(info);
    hash_add(&identity, &alignment_is_guessed, sizeof alignment_is_guessed);
    core_shared_lock(&registry_lock);
    const int count = atomic_load(&user_type_count);
    int index = 0;
    while (index < count && !hash_equal(user_types[index]->identity, identity))
        index++;
    if (index == count && count < MAX_USER_TYPES && (user_types[index] = copy_type(info))) {
        user_types[index]->identity = identity;
        user_types[index]->alignment_is_guessed = alignment_is_guessed;
        user_types[index]->info.type = FIRST_USER_TYPE + index;
        atomic_store(&user_type_count, count + 1);
    }
    core_shared_unlock(&registry_lock);
    if (!foil_type_get_info(FIRST_USER_TYPE + index))
        return core_fail(FOIL_ERROR_MEMORY, "there is no room for the type %s", info->name);
    *type = FIRST_USER_TYPE + index;
    return FOIL_OK;
}

static foil_status check_field(array_call *call, const foil_field *field,
                               const foil_struct_desc *desc) {
    DEMAND(call, field->name, "a field has no `name`");
    array_type type;
    TRY(call_element_type(call, field->name, field->type, &type));
    DEMAND(call, !type_is_union(type), "field `%s` is a union", field->name);
    DEMAND(call, field->size > 0 && field->size % type->size == 0,
           "field `%s` has %" PRId64 " bytes, which is no multiple of a %s", field->name,
           field->size, type->name);
    DEMAND(call, field->offset >= 0 && field->offset <= desc->size - field->size,
           "field `%s` lies outside the struct", field->name);
    DEMAND(call, (field->offset | desc->size | desc->alignment) % type->alignment == 0,
           "field `%s` is not aligned for a %s", field->name, type->name);
    return FOIL_OK;
}

foil_status foil_type_struct(const foil_struct_desc *desc, foil_type *type) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, type);
    CHECK_DESC(call, desc);
    DEMAND(call, desc->name && *desc->name, "`name` is missing");
    DEMAND(call, desc->size >= 0 && desc->size <= INT32_MAX, "`size` is out of range");
    DEMAND(call, desc->field_count >= 0 && (desc->fields || desc->field_count == 0),
           "`fields` does not match `field_count`");
    const int64_t natural = desc->size == 0 ? 1 : (desc->size | 16) & -(desc->size | 16);
    const int64_t alignment = desc->alignment ? desc->alignment : natural;
    DEMAND(call,
           alignment > 0 && alignment <= (desc->size ? MAX_ALIGNMENT : 1) &&
               (alignment & (alignment - 1)) == 0 && desc->size % alignment == 0,
           "`alignment` must be a power of two that divides the size");
    for (int64_t i = 0; i < desc->field_count; i++)
        TRY(check_field(call, &desc->fields[i], desc));
    return intern(&(foil_type_info){.kind = desc->size ? FOIL_KIND_STRUCT : FOIL_KIND_EMPTY,
                                    .name = desc->name,
                                    .msl_name = desc->name,
                                    .size = desc->size,
                                    .alignment = alignment,
                                    .source = desc->source,
                                    .fields = desc->fields,
                                    .field_count = desc->field_count},
                  desc->alignment == 0, type);
}

/* A union's name takes memory to spell, which a warm call must not need. */
static foil_type find_union(const foil_type *members, int64_t count) {
    for (int index = atomic_load(&user_type_count) - 1; index >= 0; index--) {
        array_type known = &user_types[index]->info;
        if (known->member_count == count &&
            memcmp(known->members, members, (size_t)count * sizeof *members) == 0)
            return known->type;
    }
    return 0;
}

foil_status type_union_of(const foil_type *members, int64_t count, array_type *type) {
    const bool is_plain = count == 1 && foil_type_get_info(members[0])->kind != FOIL_KIND_EMPTY;
    foil_type id = is_plain ? members[0] : find_union(members, count);
    if (!id)
        TRY(foil_type_union(members, count, &id));
    *type = foil_type_get_info(id);
    return FOIL_OK;
}

foil_status type_without_empties(array_type type, array_type *rest) {
    foil_type members[MAX_MEMBERS];
    int64_t count = 0;
    for (int64_t selector = 0; selector < type->member_count; selector++)
        if (type_member(type, selector)->kind != FOIL_KIND_EMPTY)
            members[count++] = type->members[selector];
    *rest = type_is_union(type) ? NULL : type;
    return count > 0 ? type_union_of(members, count, rest) : FOIL_OK;
}

foil_status foil_type_union(const foil_type *members, int64_t member_count, foil_type *type) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, type);
    DEMAND(call, members && member_count >= 1 && member_count <= MAX_MEMBERS,
           "`members` must list 1 to %d types", MAX_MEMBERS);
    foil_type_info info = {.kind = FOIL_KIND_UNION, .alignment = 1, .members = members};
    for (int64_t i = 0; i < member_count; i++) {
        array_type member = foil_type_get_info(members[i]);
        if (!member || member->kind != FOIL_KIND_EMPTY)
            TRY(call_element_type(call, "members", members[i], &member));
        DEMAND(call, !type_is_union(member), "`members` includes the union %s", member->name);
        DEMAND(call, type_selector(&info, member) < 0, "`members` lists %s twice", member->name);
        info.member_count++;
        info.size = larger(info.size, member->size);
        info.alignment = larger(info.alignment, member->alignment);
    }
    for (int64_t i = 0; i < member_count; i++) {
        array_type member = type_member(&info, i);
        DEMAND(call,
               members[i] < FIRST_USER_TYPE || info.size % member->alignment == 0 ||
                   !user_types[members[i] - FIRST_USER_TYPE]->alignment_is_guessed,
               "the slot's size depends on the `alignment` of %s, which was not given",
               member->name);
    }
    info.size = divide_up(info.size, info.alignment) * info.alignment;

    text_buffer name = {0}, msl_name = {0};
    for (int64_t i = 0; i < member_count; i++) {
        text_printf(&name, "%s%s", i ? ", " : "union(", type_member(&info, i)->name);
        text_printf(&msl_name, "%s%s", i ? ", " : "foil::variant<",
                    type_member(&info, i)->msl_name);
    }
    text_putc(&name, ')');
    text_putc(&msl_name, '>');
    info.name = text_string(&name);
    info.msl_name = text_string(&msl_name);
    const foil_status status =
        name.failed || msl_name.failed ? core_out_of_memory() : intern(&info, false, type);
    text_free(&name);
    text_free(&msl_name);
    return status;
}
