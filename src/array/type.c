#include "array/type.h"

static const npy_type npy_types[] = {
    [FOIL_BOOL] = NPY_BOOL, [FOIL_I8] = NPY_I8,   [FOIL_U8] = NPY_U8,     [FOIL_I16] = NPY_I16,
    [FOIL_U16] = NPY_U16,   [FOIL_I32] = NPY_I32, [FOIL_U32] = NPY_U32,   [FOIL_I64] = NPY_I64,
    [FOIL_U64] = NPY_U64,   [FOIL_F16] = NPY_F16, [FOIL_BF16] = NPY_BF16, [FOIL_F32] = NPY_F32,
    [FOIL_C32] = NPY_C32,   [FOIL_C64] = NPY_C64, [FOIL_F64] = NPY_F64,   [FOIL_C128] = NPY_C128,
};

npy_type type_to_npy(array_type type) {
    return npy_types[type->type];
}

array_type type_from_npy(npy_type type) {
    for (foil_type number = FOIL_BOOL; number <= FOIL_C128; number++)
        if (npy_types[number] == type)
            return foil_type_get_info(number);
    return NULL;
}

int type_selector(array_type type, array_type member) {
    for (int selector = 0; selector < type->member_count; selector++)
        if (type->members[selector] == member->type)
            return selector;
    return -1;
}

array_type type_unsigned(int64_t size) {
    return size == 1 ? TYPE(U8) : size == 2 ? TYPE(U16) : size == 4 ? TYPE(U32) : TYPE(U64);
}

static array_type signed_type(int64_t size) {
    return size == 2 ? TYPE(I16) : size == 4 ? TYPE(I32) : TYPE(I64);
}

array_type type_part(array_type type) {
    switch (type->type) {
    case FOIL_C32: return TYPE(F16);
    case FOIL_C64: return TYPE(F32);
    case FOIL_C128: return TYPE(F64);
    }
    return type;
}

number_format type_format(array_type type) {
    switch (type_part(type)->type) {
    case FOIL_F16: return NUMBER_HALF;
    case FOIL_BF16: return NUMBER_BFLOAT;
    case FOIL_F32: return NUMBER_FLOAT;
    }
    return NUMBER_DOUBLE;
}

array_type type_promote(array_type a, array_type b) {
    if (a->kind > b->kind)
        return type_promote(b, a);
    if (a == b || a->kind == FOIL_KIND_BOOL)
        return b;
    if (type_is_inexact(b)) {
        const bool fits = type_part(a) == type_part(b) || a->size == 1;
        return fits ? b : b->kind == FOIL_KIND_COMPLEX ? TYPE(C64) : TYPE(F32);
    }
    if (a->kind == b->kind || a->size > b->size)
        return a->size > b->size ? a : b;
    return b->size == 8 ? TYPE(F32) : signed_type(2 * b->size);
}

array_type type_adapt(array_type common, array_type scalar) {
    const bool has_kind =
        type_is_inexact(scalar) ? type_is_inexact(common) : common->kind != FOIL_KIND_BOOL;
    return has_kind ? common : type_promote(common, scalar);
}

array_type type_accumulator(array_type a, array_type b) {
    if (a->kind == FOIL_KIND_COMPLEX || b->kind == FOIL_KIND_COMPLEX)
        return TYPE(C64);
    if (a->kind == FOIL_KIND_FLOAT || b->kind == FOIL_KIND_FLOAT)
        return TYPE(F32);
    return a->type == FOIL_U64 ? a : TYPE(I64);
}

array_type type_as_number(array_type type) {
    if (!type_is_union(type))
        return type_is_number(type) ? type : NULL;
    array_type common = TYPE(BOOL);
    for (int64_t selector = 0; selector < type->member_count; selector++) {
        array_type member = type_member(type, selector);
        if (member->kind == FOIL_KIND_STRUCT)
            return NULL;
        common = type_is_number(member) ? type_promote(common, member) : common;
    }
    return common;
}

bool type_converts(array_type from, array_type to) {
    if (type_is_number(from) && type_is_number(to)) {
        return from->kind != FOIL_KIND_COMPLEX || to->kind == FOIL_KIND_COMPLEX ||
               to->kind == FOIL_KIND_BOOL;
    }
    if (!type_is_union(to))
        return from == to;
    for (int64_t selector = 0; selector < from->member_count; selector++)
        if (type_selector(to, type_member(from, selector)) < 0)
            return false;
    return type_is_union(from) || type_selector(to, from) >= 0;
}
