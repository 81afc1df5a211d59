/* Copies, rearrangements, gathers and scatters. */
#include "conformance/arrays/model.h"

static void check_conversion(foil_type from, foil_type to) {
    const sample a = make_scrambled(from, FOIL_SHAPE(5, 33));
    foil_array *out = new_array(to, a.shape);
    if (is_complex(from) && !is_complex(to) && to != FOIL_BOOL) {
        REFUSED(foil_copy(out, a.array), "convert");
        return;
    }
    /* A negative float has no unsigned value. */
    for (int64_t i = 0; i < a.count && is_inexact(from) && is_unsigned(to); i++)
        a.values[i] = fabs(creal(a.values[i]));
    upload(&a);
    OK(foil_copy(out, a.array));
    CHECK_VALUES(out, a.values);
}

TEST(each_type_converts_to_and_from_another) {
    seed(3);
    EACH_TYPE(type) {
        check_conversion(type, usable(FOIL_BOOL + ((type + 4) % FOIL_C64)));
    }
    check_conversion(FOIL_F16, usable(FOIL_BF16));
    check_conversion(FOIL_C64, FOIL_C32);
    check_conversion(FOIL_C64, FOIL_BOOL);
}

FULL_TEST(every_pair_of_types_converts) {
    seed(4);
    EACH_TYPE(from) {
        EACH_TYPE(to) {
            check_conversion(from, to);
        }
    }
}

TEST(vectors_reverse_shift_and_join_at_every_length) {
    seed(5);
    EACH_TYPE(type) {
        EACH_LENGTH(n) {
            if (!is_worth_running(type, n))
                continue;
            const sample a = make_sample(type, FOIL_SHAPE(n));
            foil_array *twice = new_array(type, FOIL_SHAPE(2 * n));
            OK(foil_concatenate(twice, (foil_array *[]){a.array, a.array}, 2, 0));
            foil_array *first = slice(twice, 0, 0, n, 1), *second = slice(twice, 0, n, 2 * n, 1);
            OK(foil_reverse(first, first, FOIL_ALL_AXES));
            OK(foil_circshift(second, second, FOIL_AT(-7)));
            number *expected = new_numbers(2 * n);
            for (int64_t i = 0; i < n; i++) {
                expected[i] = a.values[n - 1 - i];
                expected[n + i] = a.values[(i + 7) % n];
            }
            CHECK_VALUES(twice, expected);
        }
    }
}

TEST(random_views_shift_and_repeat) {
    seed(6);
    for (int round = 0; round < 40; round++) {
        const sample a = make_scrambled(FOIL_BOOL + (round % FOIL_C64), random_shape());
        foil_indices shifts = {.count = a.shape.rank}, inner = shifts, outer = shifts;
        foil_shape shape = a.shape;
        for (int axis = 0; axis < shape.rank; axis++) {
            shifts.at[axis] = random_below(9);
            inner.at[axis] = 1 + random_below(2);
            outer.at[axis] = 1 + random_below(2);
            shape.size[axis] *= inner.at[axis] * outer.at[axis];
        }
        const sample out = make_scrambled(a.type, shape);
        OK(foil_circshift(a.array, a.array, shifts));
        OK(foil_repeat(out.array, a.array, inner, outer));
        for (int64_t i = 0; i < out.count; i++) {
            foil_indices from = position_of(shape, i);
            for (int axis = 0; axis < shape.rank; axis++) {
                const int64_t size = a.shape.size[axis];
                from.at[axis] =
                    (from.at[axis] / inner.at[axis] + 9 * size - shifts.at[axis]) % size;
            }
            out.values[i] = a.values[index_of(a.shape, from)];
        }
        CHECK_VALUES(out.array, out.values);
    }
}

TEST(random_views_reverse_and_transpose) {
    seed(12);
    for (int round = 0; round < 40; round++) {
        const sample a = make_scrambled(FOIL_BOOL + (round % FOIL_C64), random_shape());
        const foil_indices axes = random_axes(a.shape.rank);
        foil_shape turned = a.shape;
        for (int axis = 0; axis < turned.rank; axis++)
            turned.size[axis] = a.shape.size[turned.rank - 1 - axis];
        const sample out = make_scrambled(a.type, turned);
        OK(foil_reverse(a.array, a.array, axes));
        OK(foil_transpose(out.array, a.array));
        for (int64_t i = 0; i < a.count; i++) {
            foil_indices at = position_of(a.shape, i), mirrored = at;
            for (int n = 0; n < axes.count; n++)
                at.at[axes.at[n]] = a.shape.size[axes.at[n]] - 1 - at.at[axes.at[n]];
            for (int axis = 0; axis < at.count; axis++)
                mirrored.at[axis] = at.at[at.count - 1 - axis];
            out.values[index_of(turned, mirrored)] = a.values[i];
        }
        CHECK_VALUES(out.array, out.values);
    }
}

TEST(parts_stack_and_repeats_add_axes) {
    foil_array *a = VECTOR(FOIL_I32, 1, 2), *b = VECTOR(FOIL_I32, 3, 4);
    foil_array *out = new_array(FOIL_I32, FOIL_SHAPE(2, 2));
    OK(foil_repeat(out, a, FOIL_AT(), FOIL_AT(2, 1)));
    CHECK_HOLDS(out, 1, 2, 1, 2);
    OK(foil_concatenate(out, (foil_array *[]){a, b}, 2, 1));
    CHECK_HOLDS(out, 1, 3, 2, 4);
    OK(foil_transpose(out, out));
    CHECK_HOLDS(out, 1, 2, 3, 4);
    OK(foil_repeat(new_array(FOIL_I32, FOIL_SHAPE(0)), a, FOIL_AT(0), FOIL_AT()));
    OK(foil_transpose(new_array(FOIL_I32, FOIL_SHAPE(3, 0)),
                      new_array(FOIL_I32, FOIL_SHAPE(0, 3))));

    REFUSED(foil_concatenate(out, (foil_array *[]){b, b, b}, 3, 0), "`out`");
    REFUSED(foil_concatenate(out, (foil_array *[]){b, VECTOR(FOIL_I32, 1)}, 2, 0), "`parts`");
    REFUSED(foil_repeat(out, a, FOIL_AT(-1), FOIL_AT()), "`inner`");
    REFUSED(foil_reverse(out, out, FOIL_AXES(0, 0)), "twice");
    REFUSED(foil_copy(out, a), "(2, 2)");
    CHECK_HOLDS(out, 1, 2, 3, 4);
}

TEST(an_overlapping_copy_reads_first) {
    foil_array *a = VECTOR(FOIL_U8, 1, 2, 3, 4, 5);
    OK(foil_copy(slice(a, 0, 1, 5, 1), slice(a, 0, 0, 4, 1)));
    CHECK_HOLDS(a, 1, 1, 2, 3, 4);
}

static sample random_indices(int64_t count, int64_t limit) {
    const sample indices = make_sample(FOIL_I32, FOIL_SHAPE(count));
    for (int64_t i = 0; i < count; i++)
        indices.values[i] = (double)random_below(limit);
    upload(&indices);
    return indices;
}

static void check_gather_and_scatter(const sample *a, int axis, int64_t count) {
    const sample indices = random_indices(count, a->shape.size[axis]);
    foil_shape shape = a->shape;
    shape.size[axis] = count;
    const sample values = make_sample(a->type, shape), out = make_sample(a->type, shape);
    OK(foil_gather(out.array, a->array, axis, indices.array));
    OK(foil_scatter(a->array, axis, indices.array, FOIL_VALUE(values.array)));
    for (int64_t i = 0; i < 2 * out.count; i++) {
        foil_indices position = position_of(shape, i % out.count);
        position.at[axis] = (int64_t)creal(indices.values[position.at[axis]]);
        number *element = &a->values[index_of(a->shape, position)];
        if (i < out.count)
            out.values[i] = *element;
        else
            *element = values.values[i - out.count];
    }
    CHECK_VALUES(out.array, out.values);
    CHECK_VALUES(a->array, a->values);
}

TEST(gather_and_scatter_follow_indices_and_the_later_wins) {
    seed(7);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_worth_running(type, length)) {
                const sample a = make_sample(type, FOIL_SHAPE(1 + (length / 2)));
                check_gather_and_scatter(&a, 0, length);
            }
        }
        for (int round = 0; round < 4; round++) {
            const sample a = make_scrambled(type, random_shape());
            if (a.shape.rank > 0)
                check_gather_and_scatter(&a, (int)random_below(a.shape.rank), random_below(9));
        }
    }
}

TEST(flat_indices_count_through_a_view) {
    foil_array *a = array_from(FOIL_I32, FOIL_SHAPE(2, 3), (int32_t[]){0, 1, 2, 3, 4, 5}), *turned;
    OK(foil_array_permute(a, FOIL_AXES(), &turned));
    foil_array *indices = array_from(FOIL_I64, FOIL_SHAPE(2, 1), (int64_t[]){1, 4});
    foil_array *out = new_array(FOIL_I32, FOIL_SHAPE(2, 1));
    OK(foil_gather(out, keep(turned), FOIL_FLAT, indices));
    CHECK_HOLDS(out, 3, 2);
    OK(foil_scatter(turned, FOIL_FLAT, indices, FOIL_VALUE(9)));
    CHECK_HOLDS(a, 0, 1, 9, 9, 4, 5);
}

TEST(a_bad_index_is_named_and_nothing_is_written) {
    foil_array *a = VECTOR(FOIL_I32, 1, 2, 3), *out = VECTOR(FOIL_I32, 7, 7);
    REFUSED(foil_gather(out, a, 0, VECTOR(FOIL_I32, 0, 3)), "`indices` has 3");
    REFUSED(foil_scatter(a, 0, VECTOR(FOIL_I32, 0, -2), FOIL_VALUE(0)), "`indices` has -2");
    REFUSED(foil_gather(out, a, 0, VECTOR(FOIL_F32, 0, 1)), "`indices`");
    REFUSED(foil_scatter(a, 0, VECTOR(FOIL_I32, 0, 1), FOIL_VALUE(a)), "`values`");
    CHECK_HOLDS(out, 7, 7);
    CHECK_HOLDS(a, 1, 2, 3);
}

TEST(masks_select_and_assign_rows) {
    seed(8);
    EACH_LENGTH(rows) {
        const sample a = make_sample(FOIL_I16, FOIL_SHAPE(rows, 2));
        const sample mask = make_sample(FOIL_BOOL, FOIL_SHAPE(rows));
        foil_array *selected;
        OK(foil_gather_mask(a.array, mask.array, &selected));
        OK(foil_scatter_mask(a.array, mask.array, FOIL_VALUE(VECTOR(FOIL_I16, 50, 51))));
        number *expected = new_numbers(a.count);
        int64_t count = 0;
        for (int64_t i = 0; i < a.count; i++) {
            if (mask.values[i / 2] != 0) {
                expected[count++] = a.values[i];
                a.values[i] = (double)(50 + (i % 2));
            }
        }
        CHECK_INT(foil_array_count(keep(selected)), count);
        CHECK_VALUES(selected, expected);
        CHECK_VALUES(a.array, a.values);
    }
    foil_array *a = VECTOR(FOIL_I16, 1, 2);
    REFUSED(foil_scatter_mask(a, VECTOR(FOIL_BOOL, 1), FOIL_VALUE(0)), "`mask`");
    REFUSED(foil_scatter_mask(a, a, FOIL_VALUE(0)), "`mask`");
}
