/* Values: the arrays and scalars that expressions and kernels take. */
#ifndef FOIL_VALUE_H
#define FOIL_VALUE_H

#include <foil/type.h>
#include <foil/value_list.h>

FOIL_BEGIN_DECLS

typedef struct foil_array foil_array;

typedef enum foil_value_kind {
    FOIL_VALUE_NONE = 0,
    FOIL_VALUE_ARRAY = 1,
    FOIL_VALUE_INTEGER = 2,
    FOIL_VALUE_REAL = 3,
    FOIL_VALUE_ELEMENT = 4,
    FOIL_VALUE_INDEX = 5
} foil_value_kind;

/* Make one with FOIL_VALUE or the functions below. A zeroed one means "not given". */
typedef struct foil_value {
    foil_value_kind kind;
    foil_type type;
    const char *name;
    union {
        const foil_array *array;
        int64_t integer; /* also an index's axis */
        double real;
        const void *element;
    } as;
} foil_value;

/* The inputs of an expression, which knows the nth as `in0`, `in1`... and by its name. That is the
 * value's own, or else the nth entry of `names` if it is an identifier. */
typedef struct foil_inputs {
    int64_t count;
    const foil_value *values;
    const char *names; /* separated by commas; may be NULL */
} foil_inputs;

static inline foil_value foil_value_array(const foil_array *array) {
    const foil_value value = {FOIL_VALUE_ARRAY, 0, NULL, {array}};
    return value;
}

static inline foil_value foil_value_integer(foil_type type, int64_t integer) {
    foil_value value = {FOIL_VALUE_INTEGER, type, NULL, {NULL}};
    value.as.integer = integer;
    return value;
}

/* `type` is a float type. FOIL_F64 adapts to the arrays beside it, as a Python float does. */
static inline foil_value foil_value_real(foil_type type, double real) {
    foil_value value = {FOIL_VALUE_REAL, type, NULL, {NULL}};
    value.as.real = real;
    return value;
}

/* One element of any type, read during the call that takes it. NULL will do for an empty type. */
static inline foil_value foil_value_element(foil_type type, const void *element) {
    foil_value value = {FOIL_VALUE_ELEMENT, type, NULL, {NULL}};
    value.as.element = element;
    return value;
}

/* In an expression: the current element's position along an axis, as a `long`. */
static inline foil_value foil_value_index(int axis) {
    foil_value value = {FOIL_VALUE_INDEX, FOIL_I64, NULL, {NULL}};
    value.as.integer = axis;
    return value;
}

static inline foil_value foil_named(const char *name, foil_value value) {
    value.name = name;
    return value;
}

FOIL_END_DECLS

/* FOIL_VALUE(x) takes an array, a C number or a foil_value. */
#ifdef __cplusplus
#define FOIL_OVERLOAD_(suffix, c_type, value)                                                      \
    inline foil_value foil_value_(c_type x) {                                                      \
        return value;                                                                              \
    }
#else
#define FOIL_OVERLOAD_(suffix, c_type, value)                                                      \
    static inline foil_value foil_value_##suffix##_(c_type x) {                                    \
        return value;                                                                              \
    }
#endif

FOIL_OVERLOAD_(same, foil_value, x)
FOIL_OVERLOAD_(array, const foil_array *, foil_value_array(x))
FOIL_OVERLOAD_(bool, bool, foil_value_integer(FOIL_BOOL, x))
FOIL_OVERLOAD_(int, int, foil_value_integer(FOIL_I32, x))
FOIL_OVERLOAD_(uint, unsigned, foil_value_integer(FOIL_U32, x))
FOIL_OVERLOAD_(long, long long, foil_value_integer(FOIL_I64, x))
FOIL_OVERLOAD_(ulong, unsigned long long, foil_value_integer(FOIL_U64, (int64_t)x))
FOIL_OVERLOAD_(float, float, foil_value_real(FOIL_F32, x))
FOIL_OVERLOAD_(double, double, foil_value_real(FOIL_F64, x))

#ifdef __cplusplus
FOIL_OVERLOAD_(long, long, foil_value_integer(FOIL_I64, x))
FOIL_OVERLOAD_(ulong, unsigned long, foil_value_integer(FOIL_U64, (int64_t)x))

template <int Count> struct foil_values_ {
    foil_value values[Count];
    foil_inputs named(const char *names) const {
        return foil_inputs{Count, values, names};
    }
};

#define FOIL_VALUE(x) foil_value_(x)
#define FOIL_INPUTS_(count, names, ...) (foil_values_<count>{{__VA_ARGS__}}.named(names))
#else
#define FOIL_VALUE(x)                                                                              \
    _Generic((x),                                                                                  \
        foil_value: foil_value_same_,                                                              \
        bool: foil_value_bool_,                                                                    \
        char: foil_value_int_,                                                                     \
        signed char: foil_value_int_,                                                              \
        unsigned char: foil_value_int_,                                                            \
        short: foil_value_int_,                                                                    \
        unsigned short: foil_value_int_,                                                           \
        int: foil_value_int_,                                                                      \
        unsigned: foil_value_uint_,                                                                \
        long: foil_value_long_,                                                                    \
        long long: foil_value_long_,                                                               \
        unsigned long: foil_value_ulong_,                                                          \
        unsigned long long: foil_value_ulong_,                                                     \
        float: foil_value_float_,                                                                  \
        double: foil_value_double_,                                                                \
        foil_array *: foil_value_array_,                                                           \
        const foil_array *: foil_value_array_)(x)
#define FOIL_INPUTS_(count, names, ...)                                                            \
    ((foil_inputs){(count), (const foil_value[]){__VA_ARGS__}, (names)})
#endif

/* 1 to 64 of what FOIL_VALUE takes. A plain variable has the same name in the expression, and
 * FOIL_AS names anything else: FOIL_INPUTS(u, FOIL_AS("dt", model->dt)). In C++ the list lasts
 * only to the end of the statement. */
#define FOIL_INPUTS(...)                                                                           \
    FOIL_INPUTS_(FOIL_ARITY_(__VA_ARGS__), #__VA_ARGS__,                                           \
                 FOIL_EACH_(FOIL_ARITY_(__VA_ARGS__), __VA_ARGS__))
#define FOIL_AS(name, x) foil_named((name), FOIL_VALUE(x))

#endif
