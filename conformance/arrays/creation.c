/* Constructors, conversions, host access and changes of length. */
#include "conformance/arrays/model.h"

#include "conformance/harness/release.h"

static number *repeated(int64_t count, number value) {
    number *values = new_numbers(count);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

TEST(elements_survive_a_round_trip_and_a_fill) {
    seed(1);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_worth_running(type, length)) {
                const sample a = make_sample(type, FOIL_SHAPE(length));
                CHECK_VALUES(a.array, a.values);
                OK(foil_fill(a.array, FOIL_VALUE(1)));
                CHECK_VALUES(a.array, repeated(length, 1));
            }
        }
    }
}

TEST(constructors_give_their_values_in_every_type) {
    EACH_TYPE(type) {
        foil_array *zeros, *ones, *identity, *empty;
        OK(foil_array_zeros(test_device(), type, FOIL_SHAPE(2), &zeros));
        CHECK_HOLDS(keep(zeros), 0, 0);
        OK(foil_array_ones(test_device(), type, FOIL_SHAPE(), &ones));
        CHECK_HOLDS(keep(ones), 1);
        OK(foil_array_identity(test_device(), type, 2, 3, &identity));
        CHECK_HOLDS(keep(identity), 1, 0, 0, 0, 1, 0);
        OK(foil_array_identity(test_device(), type, 0, 3, &empty));
        CHECK_INT(foil_array_count(keep(empty)), 0);
    }
}

TEST(ranges_stop_before_their_end) {
    foil_array *a;
    foil_device *gpu = test_device();
    OK(foil_array_range(gpu, FOIL_I32, FOIL_VALUE(5), FOIL_VALUE(-2), FOIL_VALUE(-3), &a));
    CHECK_HOLDS(keep(a), 5, 2, -1);
    OK(foil_array_range(gpu, FOIL_U8, FOIL_VALUE(254), FOIL_VALUE(256), FOIL_VALUE(1), &a));
    CHECK_HOLDS(keep(a), 254, 255);
    OK(foil_array_range(gpu, FOIL_I32, FOIL_VALUE(5), FOIL_VALUE(2), FOIL_VALUE(1), &a));
    CHECK_INT(foil_array_count(keep(a)), 0);
    OK(foil_array_range(gpu, FOIL_F32, FOIL_VALUE(0), FOIL_VALUE(0.35), FOIL_VALUE(0.1), &a));
    CHECK_CLOSE(keep(a), ((number[]){0, 0.1, 0.2, 0.3}), 2e-8);
    OK(foil_array_linspace(gpu, FOIL_F32, -1, 0.5, 4, &a));
    CHECK_HOLDS(keep(a), -1, -0.5, 0, 0.5);
    REFUSED(foil_array_range(gpu, FOIL_U8, FOIL_VALUE(0), FOIL_VALUE(257), FOIL_VALUE(1), &a),
            "`stop`");
    REFUSED(foil_array_range(gpu, FOIL_I32, FOIL_VALUE(0), FOIL_VALUE(2), FOIL_VALUE(0), &a),
            "`step`");
    REFUSED(foil_array_linspace(gpu, FOIL_I32, 0, 1, 3, &a), "`type`");
}

TEST(float64_is_refused_unless_narrowed) {
    foil_array *a;
    const double values[] = {0.1, -3, 1e300};
    FAILS(foil_array_from_host(test_device(), FOIL_F64, FOIL_SHAPE(2), values, &a),
          FOIL_ERROR_UNSUPPORTED, "float64");
    OK(foil_array_from_doubles(test_device(), FOIL_F32, FOIL_SHAPE(2), values, &a));
    CHECK_HOLDS(keep(a), 0.1F, -3);
    REFUSED(foil_array_from_doubles(test_device(), FOIL_F32, FOIL_SHAPE(3), values, &a), "data");
    CHECK(a == NULL);
}

TEST(bad_descriptions_are_named) {
    foil_array *a;
    foil_device *gpu = test_device();
    REFUSED(foil_array_create(gpu, 99, FOIL_SHAPE(1), &a), "`type`");
    REFUSED(foil_array_create(gpu, FOIL_NOTHING, FOIL_SHAPE(1), &a), "union");
    REFUSED(foil_array_create(gpu, FOIL_F32, FOIL_SHAPE(2, -1), &a), "`shape`");
    REFUSED(foil_array_create(gpu, FOIL_F32, FOIL_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1), &a), "rank 9");
    REFUSED(foil_array_create(gpu, FOIL_U8, FOIL_SHAPE(INT64_MAX, 2), &a), "2^63");
    REFUSED(foil_array_create(NULL, FOIL_F32, FOIL_SHAPE(1), &a), "`device`");
    REFUSED(foil_array_from_host(gpu, FOIL_F32, FOIL_SHAPE(1), NULL, &a), "`data`");
    REFUSED(foil_array_full(gpu, FOIL_I8, FOIL_SHAPE(1), FOIL_VALUE(128), &a), "`value`");
    REFUSED(foil_array_full(gpu, FOIL_I32, FOIL_SHAPE(1), FOIL_VALUE(0.5), &a), "`value`");
    REFUSED(foil_array_full(gpu, FOIL_U64, FOIL_SHAPE(1), FOIL_VALUE(-1), &a), "`value`");
    float small[2];
    REFUSED(foil_array_to_host(VECTOR(FOIL_F32, 1, 2, 3), small, sizeof small), "`length`");
}

TEST(converting_to_what_it_is_gives_the_same_array) {
    foil_array *a = VECTOR(FOIL_F32, 1.5, -2.5), *b;
    OK(foil_array_to_device(a, test_device(), &b));
    CHECK(keep(b) == a);
    OK(foil_array_as_type(a, FOIL_I32, &b));
    CHECK_HOLDS(keep(b), 1, -2);
    OK(foil_array_convert(slice(a, 0, 1, -1, -1), &(foil_convert_desc){.contiguous = true}, &b));
    CHECK(foil_array_is_contiguous(keep(b)));
    CHECK_HOLDS(b, -2.5, 1.5);
    OK(foil_array_convert(a, &(foil_convert_desc){.storage = FOIL_STORAGE_SHARED}, &b));
    foil_array *similar;
    OK(foil_array_similar(keep(b), FOIL_U8, &similar));
    CHECK_INT(foil_array_storage(keep(similar)), FOIL_STORAGE_SHARED);
    CHECK_INT(foil_array_bytes(similar), 2);
}

TEST(arrays_move_between_devices_only_by_copying) {
    foil_array *here = VECTOR(FOIL_I32, 1, 2, 3), *there;
    OK(foil_array_to_device(here, test_open_device(NULL), &there));
    CHECK_HOLDS(keep(there), 1, 2, 3);
    REFUSED(foil_map(here, "there", FOIL_INPUTS(there)), "another device");
    OK(foil_copy(slice(here, 0, 2, -1, -1), there));
    CHECK_HOLDS(here, 3, 2, 1);
}

static foil_status get_in_scope(const foil_array *array, int32_t *element) {
    FOIL_ALLOW_SCALAR_SCOPE();
    return foil_array_get(array, FOIL_AT(1, 0), element, sizeof *element);
}

TEST(scalar_access_to_a_private_array_needs_leave) {
    foil_array_desc desc = {.type = FOIL_I32,
                            .shape = FOIL_SHAPE(2, 2),
                            .storage = FOIL_STORAGE_PRIVATE,
                            .data = (int32_t[]){1, 2, 3, 4}};
    foil_array *a;
    int32_t element = 0;
    OK(foil_array_create_with(test_device(), &desc, &a));
    OK(get_in_scope(keep(a), &element));
    CHECK_INT(element, 3);
    REFUSED(foil_array_set(a, FOIL_AT(0, 0), FOIL_VALUE(9)), "FOIL_ALLOW_SCALAR_SCOPE");

    desc.storage = FOIL_STORAGE_SHARED;
    OK(foil_array_create_with(test_device(), &desc, &a));
    OK(foil_array_set(keep(a), FOIL_AT(0, 1), FOIL_VALUE(9)));
    REFUSED(foil_array_set(a, FOIL_AT(0, 2), FOIL_VALUE(9)), "`position`");
    REFUSED(foil_array_set(a, FOIL_AT(0), FOIL_VALUE(9)), "`position`");
    CHECK_HOLDS(a, 1, 9, 3, 4);
}

TEST(wrapped_memory_is_shared_with_the_host) {
    float *memory = test_alloc(5 * sizeof(float));
    foil_array *a, *b;
    OK(foil_array_wrap(test_device(), FOIL_F32, FOIL_SHAPE(3),
                       &(foil_wrap_desc){.data = memory + 1}, &a));
    OK(foil_array_wrap(test_device(), FOIL_F32, FOIL_SHAPE(2),
                       &(foil_wrap_desc){.data = memory + 3}, &b));
    CHECK(foil_array_overlaps(keep(a), keep(b)));
    OK(foil_fill(a, FOIL_VALUE(1.5)));
    void *data;
    OK(foil_array_host_pointer(a, &data));
    CHECK(data == memory + 1 && memory[0] == 0 && memory[3] == 1.5F && memory[4] == 0);
    REFUSED(foil_array_wrap(test_device(), FOIL_F32, FOIL_SHAPE(1),
                            &(foil_wrap_desc){.data = (char *)memory + 1}, &b),
            "aligned");
}

TEST(resize_keeps_the_leading_elements_and_parts_a_view) {
    foil_array *a = VECTOR(FOIL_I16, 1, 2, 3, 4), *view = slice(a, 0, 1, 3, 1);
    OK(foil_array_resize(view, 3));
    OK(foil_fill(slice(view, 0, 2, 3, 1), FOIL_VALUE(9)));
    CHECK_HOLDS(view, 2, 3, 9);
    CHECK_HOLDS(a, 1, 2, 3, 4);
    OK(foil_array_resize(a, 2));
    OK(foil_array_append(a, a));
    OK(foil_array_append(a, view));
    CHECK_HOLDS(a, 1, 2, 1, 2, 2, 3, 9);
    REFUSED(foil_array_resize(a, -1), "`length`");
    REFUSED(foil_array_append(a, new_array(FOIL_I16, FOIL_SHAPE(2, 2))), "`tail`");
}

TEST(appending_rows_seldom_allocates) {
    enum { ROWS = 200 };
    foil_array *table = new_array(FOIL_I32, FOIL_SHAPE(0, 2)), *row = VECTOR(FOIL_I32, 7, 7);
    const int64_t before = foil_device_allocation_count(test_device());
    for (int i = 0; i < ROWS; i++)
        OK(foil_array_append(table, row));
    CHECK(foil_device_allocation_count(test_device()) - before < ROWS / 10);
    CHECK_INT(foil_array_shape(table).size[0], ROWS);
    CHECK_VALUES(table, repeated(2 * ROWS, 7));
}

TEST(host_numbers_convert_only_to_numbers_that_hold_them_whole) {
    foil_type column;
    foil_array *a;
    OK(foil_type_union((foil_type[]){FOIL_MISSING, FOIL_F32}, 2, &column));
    foil_array_desc desc = {
        .type = column, .shape = FOIL_SHAPE(1), .data = (float[]){0, 1}, .data_type = FOIL_F32};
    REFUSED(foil_array_create_with(test_device(), &desc, &a), "`type`");
    desc.type = FOIL_BOOL;
    desc.data_type = FOIL_C64;
    REFUSED(foil_array_create_with(test_device(), &desc, &a), "complex");
}

TEST(ranges_match_the_host_at_every_length) {
    EACH_LENGTH(length) {
        number *whole = new_numbers(length), *even = new_numbers(length);
        for (int64_t i = 0; i < length; i++) {
            whole[i] = (double)(7 - (3 * i));
            even[i] = -1 + (length > 1 ? 3.0 * (double)i / (double)(length - 1) : 0);
        }
        foil_array *a;
        OK(foil_array_range(test_device(), FOIL_I32, FOIL_VALUE(7), FOIL_VALUE(7 - (3 * length)),
                            FOIL_VALUE(-3), &a));
        CHECK_INT(foil_array_count(keep(a)), length);
        CHECK_VALUES(a, whole);
        OK(foil_array_linspace(test_device(), FOIL_F32, -1, 2, length, &a));
        CHECK_INT(foil_array_count(keep(a)), length);
        CHECK_CLOSE(a, even, 2e-7);
    }
}

TEST(a_retained_array_outlives_one_release) {
    foil_array *a;
    OK(foil_array_from_host(test_device(), FOIL_I16, FOIL_SHAPE(2), (int16_t[]){4, 5}, &a));
    CHECK(keep(foil_array_retain(a)) == a);
    foil_array_release(a);
    CHECK(foil_array_device(a) == test_device());
    CHECK_HOLDS(a, 4, 5);
    CHECK(!foil_array_retain(NULL) && !foil_array_device(NULL) && !foil_array_type(NULL));
}

TEST(allowing_scalar_access_gives_the_previous_setting) {
    foil_array *a = VECTOR(FOIL_I32, 4, 5);
    int32_t element = 0;
    CHECK(!foil_allow_scalar(true));
    const foil_status status = foil_array_get(a, FOIL_AT(1), &element, sizeof element);
    CHECK(foil_allow_scalar(false));
    CHECK(status == FOIL_OK && element == 5);
}

static foil_array *over_buffer(foil_buffer *buffer, int64_t offset, foil_type type, int64_t count) {
    foil_array *array;
    OK(foil_array_from_buffer(buffer, offset, type, FOIL_SHAPE(count), &array));
    return keep(array);
}

TEST(an_array_may_lie_anywhere_in_a_buffer) {
    foil_buffer *buffer = test_buffer("abcdefgh", 9);
    foil_array *pairs = over_buffer(buffer, 1, FOIL_U16, 3), *refused;
    CHECK(foil_array_buffer(pairs) == buffer && foil_array_offset(pairs) == 1);
    OK(foil_reverse(pairs, pairs, FOIL_ALL_AXES));
    CHECK_STR(test_read(buffer), "afgdebch");
    CHECK_INT(foil_array_count(over_buffer(buffer, 9, FOIL_U16, 0)), 0);
    REFUSED(foil_array_from_buffer(buffer, 4, FOIL_U16, FOIL_SHAPE(3), &refused), "do not fit");
    REFUSED(foil_array_from_buffer(buffer, -1, FOIL_U8, FOIL_SHAPE(1), &refused), "`offset`");

    foil_type column;
    OK(foil_type_union((foil_type[]){FOIL_MISSING, FOIL_U8}, 2, &column));
    CHECK_TEXT(over_buffer(test_buffer((uint8_t[]){9, 7, 8, 1, 0}, 5), 1, column, 2),
               "[      7 missing]");
}

static foil_buffer *wrapped(void *data, int64_t length) {
    foil_buffer *buffer;
    OK(foil_buffer_wrap(test_device(), &(foil_wrap_desc){.data = data, .length = length}, &buffer));
    return test_defer(test_release_buffer, buffer);
}

TEST(a_wrapped_buffer_may_be_misaligned_for_its_array) {
    char *memory = test_format("abcdefgh");
    foil_buffer *buffer = wrapped(memory + 1, 6);
    foil_array *pairs = over_buffer(buffer, 0, FOIL_U16, 3);
    OK(foil_reverse(pairs, pairs, FOIL_ALL_AXES));
    OK(foil_buffer_wait(buffer));
    CHECK_STR(memory, "afgdebch");
}

TEST(an_array_overlaps_another_that_wraps_its_memory) {
    enum { COUNT = 100 };
    seed(9);
    const sample original = make_sample(FOIL_I32, FOIL_SHAPE(COUNT));
    foil_array *a;
    void *memory;
    OK(foil_array_convert(original.array, &(foil_convert_desc){.storage = FOIL_STORAGE_SHARED},
                          &a));
    OK(foil_array_host_pointer(keep(a), &memory));
    foil_array *alias = over_buffer(wrapped(memory, foil_array_bytes(a)), 0, FOIL_I32, COUNT);
    CHECK(foil_array_overlaps(a, alias));
    CHECK(!foil_array_overlaps(slice(a, 0, 0, 50, 1), slice(alias, 0, 50, COUNT, 1)));
    OK(foil_reverse(a, alias, FOIL_ALL_AXES));
    CHECK_VALUES(slice(a, 0, COUNT - 1, -1, -1), original.values);
}
