#include "conformance/arrays/model.h"

static foil_array *counting(foil_shape shape) {
    int32_t *values = test_alloc((size_t)count_of(shape) * sizeof(int32_t));
    for (int32_t i = 0; i < count_of(shape); i++)
        values[i] = i;
    return array_from(FOIL_I32, shape, values);
}

TEST(random_layouts_read_and_write) {
    seed(2);
    for (int round = 0; round < 140; round++) {
        const sample a = make_scrambled(FOIL_BOOL + (round % FOIL_C64), random_shape());
        CHECK_VALUES(a.array, a.values);
        const sample other = make_scrambled(a.type, a.shape);
        OK(foil_copy(a.array, other.array));
        CHECK_VALUES(a.array, other.values);
    }
}

TEST(writes_reach_the_parent) {
    foil_array *a = counting(FOIL_SHAPE(3, 4)), *column;
    OK(foil_array_select(slice(a, 0, 2, -1, -2), 1, 1, &column));
    CHECK_HOLDS(keep(column), 9, 1);
    OK(foil_fill(column, FOIL_VALUE(-1)));
    CHECK_HOLDS(a, 0, -1, 2, 3, 4, 5, 6, 7, 8, -1, 10, 11);
    CHECK(foil_array_is_contiguous(slice(a, 0, 1, 3, 1)));
    CHECK(!foil_array_is_contiguous(slice(a, 1, 1, 3, 1)));
    CHECK_INT(foil_array_offset(slice(a, 0, 1, 3, 1)), 16);
}

TEST(eight_axes_permute) {
    const foil_shape shape = FOIL_SHAPE(2, 2, 2, 2, 2, 2, 2, 2);
    foil_array *view;
    OK(foil_array_permute(counting(shape), FOIL_AXES(), &view));
    number *expected = new_numbers(256);
    for (int i = 0; i < 256 * 8; i++)
        expected[i / 8] += (i / 8 >> i % 8 & 1) << (7 - i % 8);
    CHECK_VALUES(keep(view), expected);
    REFUSED(foil_array_permute(view, FOIL_AXES(1, 0), &view), "`order`");
}

TEST(reshape_needs_no_copy_where_the_strides_allow) {
    foil_array *rows = slice(counting(FOIL_SHAPE(4, 4)), 0, 0, 4, 2), *view;
    OK(foil_array_reshape(rows, FOIL_SHAPE(2, 1, -1, 2), &view));
    CHECK_TEXT(keep(view), "[[[[ 0  1]\n   [ 2  3]]]\n\n\n [[[ 8  9]\n   [10 11]]]]");
    REFUSED(foil_array_reshape(rows, FOIL_SHAPE(8), &view), "copy");
    REFUSED(foil_array_reshape(rows, FOIL_SHAPE(3, -1), &view), "8 elements");
    REFUSED(foil_array_reshape(rows, FOIL_SHAPE(-1, -1), &view), "`shape`");
}

TEST(a_broadcast_view_reads_and_is_no_output) {
    foil_array *view;
    OK(foil_array_broadcast(counting(FOIL_SHAPE(2, 1)), FOIL_SHAPE(2, 2, 2), &view));
    CHECK_HOLDS(keep(view), 0, 0, 1, 1, 0, 0, 1, 1);
    REFUSED(foil_fill(view, FOIL_VALUE(0)), "`out`");
}

TEST(reinterpret_scales_the_last_axis) {
    foil_array *view;
    OK(foil_array_reinterpret(VECTOR(FOIL_C64, 1 + (2 * I), 3), FOIL_F32, &view));
    CHECK_HOLDS(keep(view), 1, 2, 3, 0);
    OK(foil_array_reinterpret(view, FOIL_U32, &view));
    CHECK_HOLDS(slice(keep(view), 0, 0, 1, 1), 0x3f800000);
    REFUSED(foil_array_reinterpret(counting(FOIL_SHAPE(3)), FOIL_I64, &view), "divide");
    REFUSED(foil_array_reinterpret(counting(FOIL_SHAPE()), FOIL_I16, &view), "no axis");
}

TEST(a_view_that_is_not_aligned_still_computes) {
    foil_array *words = counting(FOIL_SHAPE(6)), *pairs;
    OK(foil_array_reinterpret(slice(words, 0, 1, 5, 1), FOIL_I64, &pairs));
    OK(foil_map(keep(pairs), "pairs + 10", FOIL_INPUTS(pairs)));
    CHECK_HOLDS(words, 0, 11, 2, 13, 4, 5);
    int64_t sum;
    OK(foil_reduce_to_host(FOIL_OP_SUM, pairs, FOIL_I64, &sum));
    CHECK_INT(sum, 24 + (INT64_C(6) << 32));
    OK(foil_fill(pairs, FOIL_VALUE(7)));
    CHECK_HOLDS(words, 0, 7, 0, 7, 0, 5);
}

TEST(views_are_checked_when_made) {
    foil_array *a = counting(FOIL_SHAPE(6)), *view;
    REFUSED(foil_array_slice(a, 0, 0, 7, 1, &view), "`stop`");
    REFUSED(foil_array_slice(a, 0, 0, 6, 0, &view), "`step`");
    REFUSED(foil_array_slice(a, 1, 0, 1, 1, &view), "axis 1");
    REFUSED(foil_array_select(a, 0, -1, &view), "`index`");
    const foil_view_desc outside[] = {
        {.shape = FOIL_SHAPE(6), .offset = 1},
        {.shape = FOIL_SHAPE(2), .strides = FOIL_STRIDES(-1)},
        {.shape = FOIL_SHAPE(5), .strides = FOIL_STRIDES(INT64_C(1) << 62)},
        {.shape = FOIL_SHAPE(), .first = INT64_MAX},
    };
    for (int i = 0; i < FOIL_COUNT(outside); i++)
        REFUSED(foil_array_view(a, &outside[i], &view), "outside");
}

TEST(overlap_is_by_bytes) {
    foil_array *a = counting(FOIL_SHAPE(8)), *bytes;
    CHECK(!foil_array_overlaps(slice(a, 0, 0, 4, 1), slice(a, 0, 4, 8, 1)));
    CHECK(!foil_array_overlaps(a, slice(a, 0, 4, 4, 1)));
    OK(foil_array_reinterpret(a, FOIL_U8, &bytes));
    CHECK(foil_array_overlaps(slice(keep(bytes), 0, 15, 16, 1), slice(a, 0, 3, 4, 1)));
}

static bool has_strides(const foil_array *array, foil_indices expected) {
    const foil_indices strides = foil_array_strides(array);
    bool same = strides.count == expected.count;
    for (int axis = 0; same && axis < strides.count; axis++)
        same = strides.at[axis] == expected.at[axis];
    return same;
}

TEST(strides_count_elements) {
    foil_array *a = counting(FOIL_SHAPE(2, 3, 4)), *view;
    CHECK(has_strides(a, FOIL_STRIDES(12, 4, 1)));
    CHECK(has_strides(slice(a, 1, 2, -1, -2), FOIL_STRIDES(12, -8, 1)));
    OK(foil_array_permute(a, FOIL_AXES(2, 0, 1), &view));
    CHECK(has_strides(keep(view), FOIL_STRIDES(1, 12, 4)));
    OK(foil_array_reinterpret(a, FOIL_U16, &view));
    CHECK(has_strides(keep(view), FOIL_STRIDES(24, 8, 1)));
    OK(foil_array_broadcast(a, FOIL_SHAPE(5, 2, 3, 4), &view));
    CHECK(has_strides(keep(view), FOIL_STRIDES(0, 12, 4, 1)));
    CHECK(has_strides(NULL, FOIL_STRIDES()));
}
