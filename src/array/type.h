/* Questions about element types. */
#ifndef FOIL_ARRAY_TYPE_H
#define FOIL_ARRAY_TYPE_H

#include "support/npy.h"
#include "support/number.h"

#include <foil/type.h>

typedef const foil_type_info *array_type;

#define TYPE(name) foil_type_get_info(FOIL_##name)

/* The number of the one struct that Foil's own kernels declare. It is not in the table. */
enum { TYPE_PRIVATE = -1 };

static inline bool type_is_integer(array_type type) {
    return type->kind == FOIL_KIND_SIGNED || type->kind == FOIL_KIND_UNSIGNED;
}

static inline bool type_is_real(array_type type) {
    return type->kind <= FOIL_KIND_FLOAT;
}

static inline bool type_is_number(array_type type) {
    return type->kind <= FOIL_KIND_COMPLEX;
}

static inline bool type_is_inexact(array_type type) {
    return type->kind == FOIL_KIND_FLOAT || type->kind == FOIL_KIND_COMPLEX;
}

static inline bool type_is_union(array_type type) {
    return type->kind == FOIL_KIND_UNION;
}

/* The bytes of one element, with a union's selector. */
static inline int64_t type_bytes(array_type type) {
    return type->size + type_is_union(type);
}

static inline array_type type_member(array_type type, int64_t selector) {
    return foil_type_get_info(type->members[selector]);
}

/* -1 if the union has no such member. */
int type_selector(array_type type, array_type member);

/* The unsigned integer of 1, 2, 4 or 8 bytes. */
array_type type_unsigned(int64_t size);

/* A complex type's component; any other type itself. */
array_type type_part(array_type type);

/* Of a float or complex type. */
number_format type_format(array_type type);

/* Of a number. */
npy_type type_to_npy(array_type type);
array_type type_from_npy(npy_type type);

/* NumPy's common type of two numbers, with float32 for float64. */
array_type type_promote(array_type a, array_type b);

/* The same for a C number, which like a Python one raises the result's kind and not its size. */
array_type type_adapt(array_type common, array_type scalar);

/* What sums of two numbers accumulate in: int64, uint64, float32 or complex64. */
array_type type_accumulator(array_type a, array_type b);

/* A number's own type if it is inexact, and otherwise float32. */
static inline array_type type_as_inexact(array_type type) {
    return type_is_inexact(type) ? type : TYPE(F32);
}

/* A number's own type, or the common type of a union's members if those that are not empty are all
 * numbers. Otherwise NULL. */
array_type type_as_number(array_type type);

/* The union of these members, or the only one of them if that is not empty. */
foil_status type_union_of(const foil_type *members, int64_t count, array_type *type);

/* A union without its empty members; any other type itself. NULL if that leaves nothing. */
foil_status type_without_empties(array_type type, array_type *rest);

/* Whether foil_copy takes one to the other. */
bool type_converts(array_type from, array_type to);

/* Narrow floats are computed in float32. Any other type is itself. */
static inline array_type type_widened(array_type type) {
    return type_is_inexact(type) ? type_accumulator(type, type) : type;
}

#endif
