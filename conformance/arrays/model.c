#include "conformance/arrays/model.h"

#include "support/number.h"

#include <inttypes.h>
#include <string.h>

foil_type usable(foil_type type) {
    return type == FOIL_BF16 && !test_has(FOIL_CAP_BFLOAT) ? FOIL_F32 : type;
}

int64_t next_length(int64_t length) {
    static const int64_t lengths[] = {0, 1, 31, 33, 1023, 1025, 1000000, -1};
    int at = 0;
    while (lengths[at] != length)
        at++;
    return lengths[at + 1];
}

bool is_worth_running(foil_type type, int64_t length) {
    return length < 100000 || type == FOIL_F32 || type == FOIL_I8 || test_is_full();
}

const char *name_of(foil_type type) {
    return foil_type_get_info(type)->name;
}

bool is_complex(foil_type type) {
    return type == FOIL_C32 || type == FOIL_C64;
}

bool is_inexact(foil_type type) {
    return type >= FOIL_F16;
}

bool is_unsigned(foil_type type) {
    return type == FOIL_BOOL || foil_type_get_info(type)->kind == FOIL_KIND_UNSIGNED;
}

static size_t size_of(foil_type type) {
    return (size_t)foil_type_get_info(type)->size;
}

static number_format format_of(foil_type type) {
    return type == FOIL_BF16                      ? NUMBER_BFLOAT
           : type == FOIL_F16 || type == FOIL_C32 ? NUMBER_HALF
                                                  : NUMBER_FLOAT;
}

static uint64_t encode(foil_type type, number value) {
    if (!is_inexact(type)) {
        const double real = creal(value);
        return type == FOIL_BOOL ? value != 0 : real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    }
    const uint64_t imaginary = is_complex(type) ? number_encode(cimag(value), format_of(type)) : 0;
    return number_encode(creal(value), format_of(type)) | imaginary << (4 * size_of(type));
}

static number decode(foil_type type, uint64_t bits) {
    const size_t width = (is_complex(type) ? 4 : 8) * size_of(type), spare = 64 - width;
    const uint64_t low = bits << spare >> spare;
    if (!is_inexact(type))
        return is_unsigned(type) ? (double)low : (double)((int64_t)(bits << spare) >> spare);
    return number_of(number_decode(low, format_of(type)),
                     is_complex(type) ? number_decode(bits >> width, format_of(type)) : 0);
}

number cast(foil_type type, number value) {
    return decode(type, encode(type, value));
}

static uint64_t random_state;

void seed(uint64_t value) {
    random_state = value;
}

int64_t random_below(int64_t limit) {
    random_state = (random_state * 6364136223846793005U) + 1442695040888963407U;
    return (int64_t)((random_state >> 33) % (uint64_t)limit);
}

foil_shape random_shape(void) {
    foil_shape shape = {.rank = (int)random_below(6)};
    const int long_axis = (int)random_below(shape.rank + 1);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = 1 + random_below(axis == long_axis ? 300 / shape.rank : 4);
    return shape;
}

foil_indices random_axes(int rank) {
    foil_indices axes = {0};
    const int64_t set = rank ? 1 + random_below((1 << rank) - 1) : 0;
    for (int axis = rank - 1; axis >= 0; axis--)
        if (set >> axis & 1)
            axes.at[axes.count++] = axis;
    return axes;
}

int64_t count_of(foil_shape shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    return count;
}

foil_indices position_of(foil_shape shape, int64_t index) {
    foil_indices position = {.count = shape.rank};
    for (int axis = shape.rank - 1; axis > 0; index /= shape.size[axis--])
        position.at[axis] = index % shape.size[axis];
    position.at[0] = index;
    return position;
}

int64_t index_of(foil_shape shape, foil_indices position) {
    int64_t index = 0;
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.size[axis] != 1)
            index = (index * shape.size[axis]) + position.at[axis + position.count - shape.rank];
    return index;
}

foil_shape shape_across(foil_shape shape, foil_indices axes) {
    for (int i = 0; i < (axes.count ? axes.count : shape.rank); i++)
        shape.size[axes.count ? axes.at[i] : i] = 1;
    return shape;
}

foil_shape shape_along(foil_shape shape, foil_indices axes) {
    foil_shape along = axes.count ? shape_across(shape, FOIL_ALL_AXES) : shape;
    for (int i = 0; i < axes.count; i++)
        along.size[axes.at[i]] = shape.size[axes.at[i]];
    return along;
}

static void release(void *array) {
    foil_array_release(array);
}

foil_array *keep(foil_array *array) {
    return test_defer(release, array);
}

foil_array *new_array(foil_type type, foil_shape shape) {
    foil_array *array;
    OK(foil_array_create(test_device(), type, shape, &array));
    return keep(array);
}

foil_array *array_from(foil_type type, foil_shape shape, const void *data) {
    foil_array *array;
    OK(foil_array_from_host(test_device(), type, shape, data, &array));
    return keep(array);
}

foil_array *slice(const foil_array *array, int axis, int64_t start, int64_t stop, int64_t step) {
    foil_array *view;
    OK(foil_array_slice(array, axis, start, stop, step, &view));
    return keep(view);
}

number *new_numbers(int64_t count) {
    return test_alloc((size_t)(count + 1) * sizeof(number));
}

static void store(char *data, foil_type type, int64_t index, number value) {
    const uint64_t bits = encode(type, value);
    memcpy(data + (index * size_of(type)), &bits, size_of(type));
}

void upload(const sample *changed) {
    char *data = test_alloc((size_t)(changed->count + 1) * size_of(changed->type));
    for (int64_t i = 0; i < changed->count; i++)
        store(data, changed->type, i, changed->values[i]);
    OK(foil_array_write(changed->array, data, foil_array_bytes(changed->array)));
}

static sample random_values(foil_type type, foil_shape shape) {
    const sample made = {NULL, type, shape, count_of(shape), new_numbers(count_of(shape))};
    for (int64_t i = 0; i < made.count; i++) {
        const int64_t real = random_below(type == FOIL_BOOL ? 2 : 19) - (is_unsigned(type) ? 0 : 9);
        made.values[i] = number_of(real, is_complex(type) ? random_below(7) - 3 : 0);
    }
    return made;
}

sample make_sample(foil_type type, foil_shape shape) {
    sample made = random_values(type, shape);
    made.array = new_array(type, shape);
    upload(&made);
    return made;
}

sample make_scrambled(foil_type type, foil_shape shape) {
    sample made = random_values(type, shape);
    foil_view_desc desc = {.shape = shape, .strides.count = shape.rank, .first = random_below(3)};
    int64_t extent = 1;
    for (int placed = 0; placed < shape.rank;) {
        const int64_t axis = random_below(shape.rank);
        if (desc.strides.at[axis] == 0) {
            extent *= random_below(4) == 0 ? 2 : 1;
            desc.strides.at[axis] = random_below(4) == 0 ? -extent : extent;
            desc.first += desc.strides.at[axis] < 0 ? extent * (shape.size[axis] - 1) : 0;
            extent *= shape.size[axis] + random_below(2);
            placed++;
        }
    }
    /* The host lays the elements out, so that no kernel is trusted with it. */
    char *data = test_alloc((size_t)(extent + 3) * size_of(type));
    for (int64_t i = 0; i < made.count; i++) {
        const foil_indices position = position_of(shape, i);
        int64_t place = desc.first;
        for (int axis = 0; axis < shape.rank; axis++)
            place += position.at[axis] * desc.strides.at[axis];
        store(data, type, place, made.values[i]);
    }
    OK(foil_array_view(array_from(type, FOIL_SHAPE(extent + 3), data), &desc, &made.array));
    keep(made.array);
    return made;
}

foil_array *vector_of(foil_type type, int64_t count, const number *values) {
    const sample made = {new_array(type, FOIL_SHAPE(count)), type, FOIL_SHAPE(count), count,
                         (number *)values};
    upload(&made);
    return made.array;
}

foil_type union_of(int64_t count, const foil_type *members) {
    foil_type type;
    OK(foil_type_union(members, count, &type));
    return type;
}

foil_array *column_of(foil_type type, int64_t count, const number *values) {
    char *slots = test_alloc((size_t)(count + 1) * (size_of(type) + 1));
    for (int64_t i = 0; i < count; i++) {
        slots[(count * size_of(type)) + i] = (char)!is_gap(values[i]);
        store(slots, type, i, is_gap(values[i]) ? -77 : values[i]);
    }
    return array_from(UNION(FOIL_MISSING, type), FOIL_SHAPE(count), slots);
}

sample make_gappy(foil_type type, foil_shape shape) {
    sample made = random_values(type, shape);
    number *stored = new_numbers(made.count);
    for (int64_t i = 0; i < made.count; i++) {
        foil_indices position = position_of(shape, i);
        position.at[0] = shape.size[0] - 1 - position.at[0];
        made.values[i] = random_below(4) == 0 ? NAN : made.values[i];
        stored[index_of(shape, position)] = made.values[i];
    }
    OK(foil_array_reshape(column_of(type, made.count, stored), shape, &made.array));
    keep(made.array);
    if (shape.rank > 0)
        made.array = slice(made.array, 0, shape.size[0] - 1, -1, -1);
    return made;
}

bool is_usual(foil_type type) {
    return type == FOIL_F32 || type == FOIL_I8 || test_is_full();
}

bool has_form(const foil_array *array, foil_type type, foil_shape shape) {
    const foil_shape actual = foil_array_shape(array);
    return foil_array_type(array) == type && actual.rank == shape.rank &&
           memcmp(actual.size, shape.size, shape.rank * sizeof(int64_t)) == 0;
}

number *download(const foil_array *array) {
    const foil_type_info *info = foil_type_get_info(foil_array_type(array));
    const int64_t count = foil_array_count(array);
    uint8_t *data = test_alloc((size_t)foil_array_bytes(array) + sizeof(uint64_t));
    OK(foil_array_to_host(array, data, foil_array_bytes(array)));
    number *values = new_numbers(count);
    for (int64_t i = 0; i < count; i++) {
        const foil_type type =
            info->members ? info->members[data[(count * info->size) + i]] : info->type;
        uint64_t bits;
        memcpy(&bits, data + (i * info->size), sizeof bits);
        values[i] = type > FOIL_C64 ? NAN : decode(type, type == FOIL_C32 ? (uint32_t)bits : bits);
    }
    return values;
}

bool check_values(const char *file, int line, const foil_array *array, int64_t count,
                  const number *expected, double tolerance) {
    if (count >= 0 && !test_check_int(file, line, "the count", foil_array_count(array), count))
        return false;
    const foil_type type = foil_array_type(array);
    const number *actual = download(array);
    count = foil_array_count(array);
    for (int64_t i = 0; i < count; i++) {
        const number wanted = type > FOIL_C64 ? expected[i] : cast(type, expected[i]);
        if (actual[i] != wanted && !(isnan(creal(actual[i])) && isnan(creal(wanted))) &&
            !(cabs(actual[i] - wanted) / (1 + cabs(wanted)) <= tolerance)) {
            return test_fail(file, line,
                             "element %" PRId64 " of %" PRId64 " %s is %.9g%+gi, and not %.9g%+gi",
                             i, count, name_of(type), creal(actual[i]), cimag(actual[i]),
                             creal(wanted), cimag(wanted));
        }
    }
    return test_pass();
}

bool has_bytes(const foil_array *array, const void *expected) {
    const int64_t length = foil_array_bytes(array);
    char *actual = test_alloc((size_t)length + 1);
    OK(foil_array_to_host(array, actual, length));
    return memcmp(actual, expected, (size_t)length) == 0;
}

const char *text_of(const foil_array *array) {
    char *text;
    OK(foil_array_format(array, &text));
    return test_defer(foil_free, text);
}

foil_type affine_type(void) {
    const foil_field fields[] = {FOIL_FIELD(affine, scale, FOIL_U32),
                                 FOIL_FIELD(affine, shift, FOIL_U32)};
    foil_type type;
    OK(foil_type_struct(&(foil_struct_desc){.name = "affine",
                                            .source = "struct affine { uint scale, shift; };",
                                            .size = sizeof(affine),
                                            .alignment = _Alignof(affine),
                                            .fields = fields,
                                            .field_count = FOIL_COUNT(fields)},
                        &type));
    return type;
}
