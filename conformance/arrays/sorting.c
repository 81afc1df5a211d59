/* Sorting and searching. */
#include "conformance/arrays/model.h"

#include <stdlib.h>

typedef struct {
    double line, real, imaginary, place;
    int64_t index;
} record;

static int compare_records(const void *first, const void *second) {
    const record *a = first, *b = second;
    const double gaps[] = {a->line - b->line, a->real - b->real, a->imaginary - b->imaginary,
                           a->place - b->place};
    for (int i = 0; i < FOIL_COUNT(gaps); i++)
        if (gaps[i] != 0)
            return gaps[i] < 0 ? -1 : 1;
    return 0;
}

static void check_sort(const sample *a, foil_sort_desc desc) {
    const foil_shape across = shape_across(a->shape, desc.axes);
    const foil_shape along = shape_along(a->shape, desc.axes);
    record *records = test_alloc((size_t)(a->count + 1) * sizeof(record));
    for (int64_t i = 0; i < a->count; i++) {
        const foil_indices at = position_of(a->shape, i);
        const number key = desc.descending ? -a->values[i] : a->values[i];
        records[i] = (record){(double)index_of(across, at), creal(key), cimag(key),
                              (double)index_of(along, at), i};
    }
    qsort(records, (size_t)a->count, sizeof(record), compare_records);
    const sample payload = make_sample(FOIL_I16, a->shape);
    number *sorted = new_numbers(a->count), *places = new_numbers(a->count);
    number *moved = new_numbers(a->count);
    for (int64_t i = 0; i < a->count; i++) {
        const foil_indices at = position_of(a->shape, i);
        const record *winner =
            &records[(index_of(across, at) * count_of(along)) + index_of(along, at)];
        sorted[i] = a->values[winner->index];
        moved[i] = payload.values[winner->index];
        places[i] = winner->place;
    }
    foil_array *out = new_array(a->type, a->shape), *order = new_array(FOIL_I64, a->shape);
    OK(foil_sort(out, a->array, &desc));
    OK(foil_argsort(order, a->array, &desc));
    OK(foil_sort_by_key(a->array, payload.array, &desc));
    CHECK_VALUES(out, sorted);
    CHECK_VALUES(order, places);
    CHECK_VALUES(a->array, sorted);
    CHECK_VALUES(payload.array, moved);
}

TEST(sorts_are_stable_for_every_type_and_length) {
    seed(40);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_worth_running(type, length)) {
                const sample a = make_sample(type, FOIL_SHAPE(length));
                check_sort(&a, (foil_sort_desc){.descending = length % 4 == 1});
            }
        }
    }
}

TEST(random_views_sort_along_random_axes) {
    seed(41);
    for (int round = 0; round < 60; round++) {
        const sample a = make_scrambled(FOIL_F32, random_shape());
        check_sort(&a,
                   (foil_sort_desc){.axes = random_axes(a.shape.rank), .descending = round % 2});
    }
}

TEST(distinct_keys_sort_in_long_lines) {
    seed(42);
    const foil_type types[] = {FOIL_F32, FOIL_I32, FOIL_U16};
    for (int round = 0; round < 2 * FOIL_COUNT(types); round++) {
        const sample a = make_sample(types[round / 2], FOIL_SHAPE(1 + (round % 2), 20011));
        for (int64_t i = 0; i < a.count; i++)
            a.values[i] = cast(a.type, (double)(random_below(1 << 30) - (1 << 29)));
        upload(&a);
        check_sort(&a, (foil_sort_desc){.axes = FOIL_AXES(1), .descending = round % 3 == 0});
    }
}

TEST(nan_sorts_last_in_either_direction) {
    foil_array *a = VECTOR(FOIL_F32, -NAN, 0.0, INFINITY, -0.0, NAN, -INFINITY, 1e-45);
    foil_array *order = new_array(FOIL_I64, FOIL_SHAPE(7));
    OK(foil_argsort(order, a, NULL));
    CHECK_HOLDS(order, 5, 3, 1, 6, 2, 0, 4);
    OK(foil_argsort(order, a, &(foil_sort_desc){.descending = true}));
    CHECK_HOLDS(order, 2, 6, 1, 3, 5, 0, 4);
}

TEST(a_key_or_a_comparison_gives_the_order) {
    foil_array *a = VECTOR(FOIL_I32, 3, -1, -3, 2, 1);
    OK(foil_sort(a, a, &(foil_sort_desc){.key = "abs(a)"}));
    CHECK_HOLDS(a, -1, 1, 2, 3, -3);
    foil_array *maps = array_from(affine_type(), FOIL_SHAPE(3), (affine[]){{1, 5}, {2, 9}, {3, 5}});
    REFUSED(foil_sort(maps, maps, NULL), "`less`");
    FAILS(foil_sort(maps, maps, &(foil_sort_desc){.key = "a.slope"}), FOIL_ERROR_COMPILE,
          "key:1:3");
    OK(foil_sort(maps, maps, &(foil_sort_desc){.less = "a.shift < b.shift", .descending = true}));
    CHECK_BYTES(maps, ((affine[]){{2, 9}, {1, 5}, {3, 5}}));
}

TEST(searchsorted_finds_both_ends_of_a_run) {
    seed(43);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_complex(type) || !(type == FOIL_F32 || type == FOIL_I8 || test_is_full()))
                continue;
            const sample a = make_sample(type, FOIL_SHAPE(length));
            const sample values = make_scrambled(type, FOIL_SHAPE(3, 11));
            const foil_side side = length % 4 == 1 ? FOIL_SIDE_LEFT : FOIL_SIDE_RIGHT;
            foil_array *out = new_array(FOIL_I64, values.shape);
            OK(foil_sort(a.array, a.array, NULL));
            OK(foil_searchsorted(out, a.array, values.array, side, NULL));
            number *expected = new_numbers(values.count);
            for (int64_t n = 0; n < values.count; n++)
                for (int64_t i = 0; i < length; i++)
                    expected[n] += creal(a.values[i]) < creal(values.values[n]) + (side / 2.0);
            CHECK_VALUES(out, expected);
        }
    }
}

TEST(searchsorted_compares_mixed_types_exactly) {
    foil_array *out = new_array(FOIL_I64, FOIL_SHAPE(3));
    foil_array *sorted = VECTOR(FOIL_U64, 0, 0x1p30 - 1, 0x1p30, 0x1p30 + 1, 0x1p63);
    OK(foil_searchsorted(out, sorted, VECTOR(FOIL_I32, -1, 0x1p30, 0x1p30 + 1), FOIL_SIDE_LEFT,
                         NULL));
    CHECK_HOLDS(out, 0, 2, 3);
    foil_array *reals = VECTOR(FOIL_F32, 0.5, 0x1p30, NAN);
    OK(foil_searchsorted(out, sorted, reals, FOIL_SIDE_RIGHT, NULL));
    CHECK_HOLDS(out, 1, 3, 5);
    OK(foil_searchsorted(out, slice(sorted, 0, 4, -1, -1), reals, FOIL_SIDE_LEFT,
                         &(foil_sort_desc){.descending = true}));
    CHECK_HOLDS(out, 4, 2, 5);
    OK(foil_searchsorted(out, sorted, VECTOR(FOIL_C32, -I, 0, I), FOIL_SIDE_RIGHT, NULL));
    CHECK_HOLDS(out, 0, 1, 1);
}

TEST(findall_and_findfirst_give_row_major_positions) {
    seed(44);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (!(type == FOIL_BOOL || type == FOIL_F32 || test_is_full()))
                continue;
            const sample a = make_sample(type, FOIL_SHAPE(length));
            number *expected = new_numbers(length);
            int64_t count = 0, first;
            for (int64_t i = 0; i < length; i++) {
                expected[count] = (double)i;
                count += a.values[i] != 0;
            }
            foil_array *positions;
            OK(foil_findall(a.array, &positions));
            OK(foil_findfirst(a.array, &first));
            CHECK_INT(foil_array_count(keep(positions)), count);
            CHECK_VALUES(positions, expected);
            CHECK_INT(first, count ? creal(expected[0]) : -1);
        }
    }
}

TEST(a_condition_broadcasts_and_gives_coordinates) {
    foil_array *rows = array_from(FOIL_I32, FOIL_SHAPE(2, 1), (int32_t[]){5, 2}), *hits;
    foil_array *columns = VECTOR(FOIL_I32, 2, 9, 5);
    const foil_find_desc desc = {
        .expression = "rows == columns", .inputs = FOIL_INPUTS(rows, columns), .cartesian = true};
    OK(foil_findall_with(&desc, &hits));
    CHECK_TEXT(keep(hits), "[[0 2]\n [1 0]]");
    int64_t first;
    OK(foil_findfirst_with(&desc, &first));
    CHECK_INT(first, 2);
}
