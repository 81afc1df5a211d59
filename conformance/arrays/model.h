/* A host model of arrays. Every number is a complex double, in row-major order. Everything here
 * lasts until the case ends. */
#ifndef FOIL_CONFORMANCE_ARRAYS_MODEL_H
#define FOIL_CONFORMANCE_ARRAYS_MODEL_H

#include "conformance/harness/conformance.h"

#include <complex.h>
#include <math.h>

typedef double complex number;

/* glibc hides CMPLX from clang. */
static inline number number_of(double real, double imaginary) {
    return __builtin_complex(real, imaginary);
}

typedef struct {
    foil_array *array;
    foil_type type;
    foil_shape shape;
    int64_t count;
    number *values;
} sample;

#define EACH_TYPE(type)                                                                            \
    for (foil_type type = FOIL_BOOL; (type) <= FOIL_C64; (type) = usable((type) + 1))

/* The type, or float in place of a bfloat that the device or its language lacks. */
foil_type usable(foil_type type);

/* The lengths around a SIMD-group and a threadgroup, and one that takes many of each. */
#define EACH_LENGTH(length) for (int64_t length = 0; (length) >= 0; (length) = next_length(length))
int64_t next_length(int64_t length);

/* Every type takes the short lengths. Only some take the longest, unless the run is full. */
bool is_worth_running(foil_type type, int64_t length);

const char *name_of(foil_type type);
bool is_complex(foil_type type);
bool is_inexact(foil_type type);
bool is_unsigned(foil_type type);

/* The value after a cast: integers wrap, and floats round. */
number cast(foil_type type, number value);

void seed(uint64_t value);
int64_t random_below(int64_t limit);

/* Of rank 0 to 5, with up to a few thousand elements, and never empty. */
foil_shape random_shape(void);

/* A set that is not empty, unless the rank is 0. */
foil_indices random_axes(int rank);

int64_t count_of(foil_shape shape);
foil_indices position_of(foil_shape shape, int64_t index);

/* Broadcasts: leading entries and axes of length 1 count for nothing. */
int64_t index_of(foil_shape shape, foil_indices position);

/* The shape with these axes at length 1, and the one with all others so. None means all. */
foil_shape shape_across(foil_shape shape, foil_indices axes);
foil_shape shape_along(foil_shape shape, foil_indices axes);

/* Small random integers that every type holds. A scrambled sample is a view with its axes permuted,
 * stepped and reversed at random. */
sample make_sample(foil_type type, foil_shape shape);
sample make_scrambled(foil_type type, foil_shape shape);

/* Sends `values` to the array again. */
void upload(const sample *changed);

foil_array *keep(foil_array *array);
foil_array *new_array(foil_type type, foil_shape shape);
foil_array *array_from(foil_type type, foil_shape shape, const void *data);
foil_array *slice(const foil_array *array, int axis, int64_t start, int64_t stop, int64_t step);

/* A vector, as in VECTOR(FOIL_F32, 1, 2, NAN). */
#define NUMBERS(...) FOIL_COUNT(((number[]){__VA_ARGS__})), ((number[]){__VA_ARGS__})
#define VECTOR(type, ...) vector_of(type, NUMBERS(__VA_ARGS__))
foil_array *vector_of(foil_type type, int64_t count, const number *values);

number *new_numbers(int64_t count);
number *download(const foil_array *array);

/* Each element must be within tolerance * (1 + |expected|) of the cast of what is expected. */
#define CHECK_CLOSE(array, expected, tolerance)                                                    \
    check_values(__FILE__, __LINE__, array, -1, expected, tolerance)
#define CHECK_VALUES(array, expected) CHECK_CLOSE(array, expected, 0)
#define CHECK_HOLDS(array, ...) check_values(__FILE__, __LINE__, array, NUMBERS(__VA_ARGS__), 0)
#define CHECK_BYTES(array, expected) CHECK(has_bytes(array, expected))
#define CHECK_TEXT(array, expected) CHECK_STR(text_of(array), expected)
#define REFUSED(call, part) FAILS(call, FOIL_ERROR_INVALID, part)

bool check_values(const char *file, int line, const foil_array *array, int64_t count,
                  const number *expected, double tolerance);
bool has_bytes(const foil_array *array, const void *expected);
const char *text_of(const foil_array *array);

#define UNION(...) union_of(FOIL_COUNT(((foil_type[]){__VA_ARGS__})), (foil_type[]){__VA_ARGS__})
foil_type union_of(int64_t count, const foil_type *members);

/* Arrays of union(missing, type), in whose values NAN stands for missing. A gappy sample is a view
 * that runs backwards along its first axis. `download` reads such arrays too. */
#define COLUMN(...) column_of(FOIL_I32, NUMBERS(__VA_ARGS__))
foil_array *column_of(foil_type type, int64_t count, const number *values);
sample make_gappy(foil_type type, foil_shape shape);

static inline bool is_gap(number value) {
    return isnan(creal(value));
}

/* float32 and int8 stand for the other types, unless the run is full. */
bool is_usual(foil_type type);

#define CHECK_FORM(array, type, ...) CHECK(has_form(array, type, FOIL_SHAPE(__VA_ARGS__)))
bool has_form(const foil_array *array, foil_type type, foil_shape shape);

/* A struct that MSL declares too, and composing its maps is associative but does not commute. */
typedef struct {
    uint32_t scale, shift;
} affine;
foil_type affine_type(void);

#endif
