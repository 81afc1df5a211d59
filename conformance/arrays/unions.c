/* Arrays of isbits unions. */
#include "conformance/arrays/model.h"

#include <string.h>

static foil_type bytes_type(const char *name, int64_t size, int64_t alignment) {
    foil_type type;
    OK(foil_type_struct(&(foil_struct_desc){.name = name, .size = size, .alignment = alignment},
                        &type));
    return type;
}

typedef struct {
    foil_array *array;
    int64_t count, slot;
    uint8_t *data;
} union_sample;

static union_sample random_unions(foil_type type, int64_t count) {
    const foil_type_info *info = foil_type_get_info(type);
    union_sample made = {NULL, count, info->size, test_alloc((size_t)(count * (info->size + 1)))};
    for (int64_t i = 0; i < count * (info->size + 1); i++)
        made.data[i] = (uint8_t)random_below(i < count * info->size ? 64 : info->member_count);
    made.array = array_from(type, FOIL_SHAPE(count), made.data);
    return made;
}

/* Element n of `array` must be element first + n * step of the sample. */
static void check_elements(const foil_array *array, const union_sample *source, int64_t first,
                           int64_t step) {
    const int64_t count = foil_array_count(array), slot = source->slot;
    uint8_t *expected = test_alloc((size_t)foil_array_bytes(array));
    for (int64_t n = 0; n < count; n++) {
        memcpy(expected + (n * slot), source->data + ((first + n * step) * slot), (size_t)slot);
        expected[(count * slot) + n] = source->data[(source->count * slot) + first + (n * step)];
    }
    CHECK_BYTES(array, expected);
}

static void check_layout(foil_type type, int64_t slot) {
    const union_sample a = random_unions(type, 70);
    CHECK_INT(a.slot, slot);
    CHECK_INT(foil_array_maxsize(a.array), 70 * slot);
    foil_array *offset = slice(a.array, 0, 3, 68, 1), *nested = slice(offset, 0, 63, 0, -2), *copy;
    CHECK_INT(foil_array_offset(offset), 3 * slot);
    CHECK_INT(foil_array_maxsize(offset), (70 * slot) + 3);
    check_elements(offset, &a, 3, 1);
    check_elements(nested, &a, 66, -2);

    OK(foil_array_clone(offset, &copy));
    OK(foil_array_resize(keep(copy), 40));
    OK(foil_array_append(copy, slice(a.array, 0, 43, 50, 1)));
    check_elements(copy, &a, 3, 1);
    bool same;
    OK(foil_identical(copy, slice(a.array, 0, 3, 50, 1), &same));
    CHECK(same);
    OK(foil_identical(copy, slice(a.array, 0, 4, 51, 1), &same));
    CHECK(!same);

    foil_array *three = new_array(type, FOIL_SHAPE(3));
    OK(foil_gather(three, offset, 0, VECTOR(FOIL_I64, 9, 5, 1)));
    check_elements(three, &a, 12, -4);
    OK(foil_fill(three, FOIL_VALUE(slice(a.array, 0, 8, 9, 1))));
    check_elements(three, &a, 8, 0);
    OK(foil_copy(slice(a.array, 0, 1, 66, 1), offset));
    check_elements(slice(a.array, 0, 1, 66, 1), &a, 3, 1);
}

TEST(selectors_follow_their_payloads_in_six_layouts) {
    seed(70);
    check_layout(UNION(FOIL_NOTHING, FOIL_I32), 4);
    check_layout(UNION(FOIL_F32, FOIL_I8), 4);
    check_layout(UNION(FOIL_I16, bytes_type("three_bytes", 3, 1)), 4);
    check_layout(UNION(FOIL_I64, bytes_type("three_words", 12, 4)), 16);
    check_layout(UNION(FOIL_MISSING, FOIL_NOTHING), 0);
    check_layout(UNION(FOIL_MISSING, FOIL_NOTHING, FOIL_I32), 4);
}

TEST(a_fill_writes_selectors) {
    foil_array *a = new_array(UNION(FOIL_I8, FOIL_U8), FOIL_SHAPE(3));
    OK(foil_fill(a, foil_value_integer(FOIL_U8, 255)));
    OK(foil_fill(slice(a, 0, 1, 2, 1), foil_value_integer(FOIL_I8, -1)));
    CHECK_BYTES(a, ((uint8_t[]){255, 255, 255, 1, 0, 1}));
    REFUSED(foil_fill(a, FOIL_VALUE(1.5)), "no member");
    foil_array *column = COLUMN(1, 2, 3);
    OK(foil_fill(slice(column, 0, 0, 3, 2), foil_value_element(FOIL_MISSING, NULL)));
    CHECK_TEXT(column, "[missing       2 missing]");
}

TEST(what_would_lose_selectors_is_refused) {
    foil_array *a = COLUMN(1, NAN), *other;
    const foil_type type = foil_array_type(a);
    int32_t memory[4] = {0, 0, 0x200};
    REFUSED(foil_array_reinterpret(a, FOIL_I32, &other), "union");
    REFUSED(foil_array_wrap(test_device(), type, FOIL_SHAPE(2), &(foil_wrap_desc){.data = memory},
                            &other),
            "union");
    REFUSED(foil_copy(VECTOR(FOIL_I32, 0, 0), a), "convert");
    REFUSED(foil_array_write(a, memory, 10), "selector 2");
    foil_type refused;
    REFUSED(foil_type_union((foil_type[]){FOIL_I8, FOIL_I8}, 2, &refused), "twice");
    REFUSED(foil_type_union((foil_type[]){type}, 1, &refused), "includes the union");
    REFUSED(foil_type_union((foil_type[]){bytes_type("pair", 8, 0), bytes_type("triple", 12, 0)}, 2,
                            &refused),
            "`alignment`");
}

TEST(expressions_read_and_write_members) {
    foil_array *a = COLUMN(4, NAN, -1, 9);
    foil_array *out = new_array(UNION(FOIL_F32, FOIL_NOTHING, FOIL_MISSING), FOIL_SHAPE(4));
    OK(foil_map(slice(out, 0, 3, -1, -1),
                "if (a.is<foil::missing>()) return foil::missing();"
                "if (a.get<int>() < 0) return foil::nothing();"
                "return sqrt(a.number_or(0.0f));",
                FOIL_INPUTS(a)));
    CHECK_TEXT(out, "[      3 nothing missing       2]");
    foil_array *wider = new_array(UNION(FOIL_I32, FOIL_I64, FOIL_MISSING), FOIL_SHAPE(4));
    OK(foil_copy(wider, a));
    CHECK_TEXT(wider, "[      4 missing      -1       9]");
}

TEST(a_union_with_no_payload_computes) {
    const foil_type type = UNION(FOIL_MISSING, FOIL_NOTHING);
    foil_array *whole = array_from(type, FOIL_SHAPE(5), (uint8_t[]){1, 0, 1, 0, 0});
    foil_array *a = slice(whole, 0, 1, 5, 1);
    const foil_value other = foil_value_element(type, (uint8_t[]){1});
    OK(foil_map(a, "if (a.is<foil::missing>()) return other; return foil::missing();",
                FOIL_INPUTS(a, other)));
    CHECK_BYTES(whole, ((uint8_t[]){1, 1, 0, 1, 1}));
    OK(foil_sort(a, a, NULL));
    CHECK_BYTES(whole, ((uint8_t[]){1, 0, 1, 1, 1}));
    int64_t count;
    OK(foil_reduce_to_host(FOIL_OP_COUNT, a, FOIL_I64, &count));
    CHECK_INT(count, 0);
}

TEST(reductions_scans_and_searches_skip_empty_members) {
    seed(71);
    EACH_LENGTH(length) {
        number *values = new_numbers(length), *sums = new_numbers(length);
        number *places = new_numbers(length), sum = 0;
        int64_t hits = 0;
        for (int64_t i = 0; i < length; i++) {
            const bool is_present = random_below(3) > 0;
            values[i] = is_present ? (double)random_below(5) : NAN;
            sums[i] = sum += is_present ? values[i] : 0;
            places[hits] = (double)i;
            hits += is_present && values[i] != 0;
        }
        foil_array *a = column_of(FOIL_I32, length, values),
                   *out = new_array(FOIL_I32, FOIL_SHAPE(length));
        OK(foil_scan(out, FOIL_OP_SUM, a, FOIL_ALL_AXES));
        CHECK_VALUES(out, sums);
        int32_t total;
        OK(foil_reduce_to_host(FOIL_OP_SUM, a, FOIL_I32, &total));
        CHECK_INT(total, creal(sum));
        OK(foil_findall(a, &out));
        CHECK_INT(foil_array_count(keep(out)), hits);
        CHECK_VALUES(out, places);
    }
    foil_array *a = COLUMN(NAN, 5, NAN, 2), *real = VECTOR(FOIL_F32, 0),
               *place = VECTOR(FOIL_I64, 0);
    OK(foil_mean(real, a, FOIL_ALL_AXES));
    CHECK_HOLDS(real, 3.5);
    OK(foil_variance(real, a, FOIL_ALL_AXES, 0));
    CHECK_HOLDS(real, 2.25);
    OK(foil_argmin(place, a, FOIL_ALL_AXES));
    CHECK_HOLDS(place, 3);
}

TEST(the_extremes_of_nothing_but_empty_members_are_the_limits_of_the_output) {
    foil_array *a = array_from(UNION(FOIL_MISSING, FOIL_I8), FOIL_SHAPE(2), (int8_t[4]){0});
    foil_array *min = VECTOR(FOIL_I32, 0), *max = VECTOR(FOIL_I32, 0);
    OK(foil_extrema(min, max, a, FOIL_ALL_AXES));
    CHECK_HOLDS(min, INT32_MAX);
    CHECK_HOLDS(max, INT32_MIN);
}

TEST(an_empty_member_propagates_into_a_union) {
    foil_array *a = COLUMN(1, 2, NAN, 4);
    OK(foil_scan(a, FOIL_OP_SUM, a, FOIL_ALL_AXES));
    CHECK_TEXT(a, "[      1       3 missing missing]");
    foil_array *answer = new_array(foil_array_type(a), FOIL_SHAPE());
    const struct {
        foil_op op;
        int known;
        const char *expected;
    } cases[] = {{FOIL_OP_ANY, 1, "1"},
                 {FOIL_OP_ANY, 0, "missing"},
                 {FOIL_OP_ALL, 1, "missing"},
                 {FOIL_OP_ALL, 0, "0"}};
    for (int i = 0; i < FOIL_COUNT(cases); i++) {
        OK(foil_reduce(answer, cases[i].op, COLUMN(NAN, cases[i].known), FOIL_ALL_AXES));
        CHECK_TEXT(answer, cases[i].expected);
    }
}

TEST(a_scan_carries_the_last_value_forward) {
    enum { COUNT = 9000 };
    number *values = new_numbers(COUNT), *filled = new_numbers(COUNT);
    for (int i = 0; i < COUNT; i++) {
        values[i] = i % 2500 == 1 ? (double)i : NAN;
        filled[i] = i == 0 ? NAN : (double)(i - ((i - 1) % 2500));
    }
    foil_array *a = column_of(FOIL_I32, COUNT, values);
    OK(foil_scan_with(
        a, &(foil_reduce_desc){.inputs = FOIL_INPUTS(a), .combine = "b.is_empty() ? a : b"}));
    bool same;
    OK(foil_equal(a, column_of(FOIL_I32, COUNT, filled), &same));
    CHECK(same);
}

TEST(numbers_sort_by_value_and_empty_members_last) {
    const foil_type type = UNION(FOIL_MISSING, FOIL_F32, FOIL_I32);
    foil_array *a = new_array(type, FOIL_SHAPE(5));
    const foil_value values[] = {foil_value_element(FOIL_MISSING, NULL), FOIL_VALUE(3),
                                 FOIL_VALUE(NAN), FOIL_VALUE(2.5), FOIL_VALUE(-1)};
    FOIL_ALLOW_SCALAR_SCOPE();
    for (int i = 0; i < FOIL_COUNT(values); i++)
        OK(foil_array_set(a, FOIL_AT(i), values[i]));
    OK(foil_sort(a, a, NULL));
    CHECK_TEXT(a, "[     -1     2.5       3     nan missing]");
    OK(foil_sort(a, a, &(foil_sort_desc){.descending = true}));
    CHECK_TEXT(a, "[      3     2.5      -1     nan missing]");

    foil_array *near = slice(a, 0, 0, 3, 1);
    OK(foil_array_set(near, FOIL_AT(0), FOIL_VALUE(16777217)));
    OK(foil_array_set(near, FOIL_AT(1), FOIL_VALUE(16777216.0F)));
    foil_array *place = new_array(FOIL_I64, FOIL_SHAPE());
    OK(foil_argmin(place, slice(near, 0, 0, 2, 1), FOIL_ALL_AXES));
    CHECK_HOLDS(place, 1);
    OK(foil_sort(near, near, NULL));
    CHECK_TEXT(near, "[      -1 16777216 16777217]");
    OK(foil_argmax(place, near, FOIL_ALL_AXES));
    CHECK_HOLDS(place, 2);
}

TEST(struct_members_keep_their_identity) {
    const foil_type type = UNION(affine_type(), bytes_type("unknown", 0, 0), FOIL_U8);
    foil_array *a = new_array(type, FOIL_SHAPE(3)), *out = new_array(FOIL_I32, FOIL_SHAPE(3));
    OK(foil_map(a, "if (in0 == 0) return affine{4, 5}; if (in0 == 1) return unknown(); return 9;",
                FOIL_INPUTS(foil_value_index(0))));
    OK(foil_map(out, "a.is<affine>() ? a.get<affine>().shift : a.selector", FOIL_INPUTS(a)));
    CHECK_HOLDS(out, 5, 1, 2);
    CHECK_TEXT(slice(a, 0, 0, 1, 1), "[affine(scale=4, shift=5)]");
    int64_t count;
    OK(foil_reduce_to_host(FOIL_OP_COUNT, a, FOIL_I64, &count));
    CHECK_INT(count, 2);
}

TEST(a_slot_whose_size_differs_from_the_host_s_does_not_compile) {
    const foil_type type = UNION(bytes_type("two", 8, 8), bytes_type("three", 12, 4));
    foil_array *a = array_from(type, FOIL_SHAPE(2), (uint8_t[34]){0});
    const foil_map_desc desc = {.preamble = "struct two { int x, y; }; struct three { int v[3]; };",
                                .expression = "a",
                                .inputs = FOIL_INPUTS(a)};
    FAILS(foil_map_with(a, &desc), FOIL_ERROR_COMPILE, "layout of union(two, three) differs");
}

TEST(a_scalar_union_with_a_member_aligned_to_16_reaches_a_kernel) {
    static const char source[] =
        "#include <foil/kernel.h>\n"
        "kernel void last(constant foil::ndrange<1> &range, device float *out,\n"
        "                 constant foil::variant<foil::missing, float4> &given) {\n"
        "    *out = given.selector;\n"
        "}\n";
    const foil_type type = UNION(FOIL_MISSING, bytes_type("float4", 16, 16));
    const foil_value given = foil_value_element(type, (uint8_t[17]){[16] = 1});
    foil_array *out = VECTOR(FOIL_F32, 0);
    OK(foil_launch_ndrange(&(foil_ndrange_desc){.pipeline = test_pipeline(source, "last"),
                                                .range = FOIL_SHAPE(1),
                                                .inputs = FOIL_INPUTS(out, given)}));
    CHECK_HOLDS(out, 1);
}

TEST(a_kernel_reads_and_writes_through_a_view) {
    static const char source[] =
        "#include <foil/kernel.h>\n"
        "kernel void swap(constant foil::ndrange<1> &range,\n"
        "                 constant foil::view<foil::variant<foil::missing, int>, 1> &a,\n"
        "                 uint3 group [[threadgroup_position_in_grid]],\n"
        "                 uint3 local [[thread_position_in_threadgroup]]) {\n"
        "    const foil::item<1> item(range, group, local);\n"
        "    if (!item.inside()) return;\n"
        "    const long i = item.global(0);\n"
        "    if (a(i).is<int>() && a(i).get<int>() < 0) a(i) = foil::missing();\n"
        "    else if (a.load(i).is_empty()) a(i) = int(i);\n"
        "}\n";
    foil_array *whole = COLUMN(NAN, NAN, -1, NAN, 3, -5), *a = slice(whole, 0, 2, 5, 1);
    OK(foil_launch_ndrange(&(foil_ndrange_desc){.pipeline = test_pipeline(source, "swap"),
                                                .range = FOIL_SHAPE(3),
                                                .inputs = FOIL_INPUTS(a)}));
    CHECK_TEXT(whole, "[missing missing missing       1       3      -5]");
}
