/* Scatters with an operator, histograms, unique and reductions by key. */
#include "conformance/arrays/model.h"

#include <stdlib.h>
#include <string.h>

static number combined(foil_op op, number total, number term) {
    switch (op) {
    case FOIL_OP_MIN: return fmin(creal(total), creal(term));
    case FOIL_OP_MAX: return fmax(creal(total), creal(term));
    case FOIL_OP_COUNT: return total + (term != 0);
    default: return total + term;
    }
}

static sample indices_below(foil_type type, foil_shape shape, int64_t limit) {
    const sample made = make_scrambled(type, shape);
    for (int64_t i = 0; i < made.count; i++)
        made.values[i] = (double)random_below(limit);
    upload(&made);
    return made;
}

static void check_scatter(foil_type type, foil_op op, foil_shape shape, int axis, int64_t count) {
    const sample out = make_scrambled(type, shape);
    const sample indices = indices_below(FOIL_I32, FOIL_SHAPE(count), shape.size[axis]);
    shape.size[axis] = count;
    const sample values = count ? make_scrambled(type, shape) : make_sample(type, shape);
    for (int64_t i = 0; i < values.count; i++) {
        foil_indices position = position_of(shape, i);
        position.at[axis] = (int64_t)creal(indices.values[position.at[axis]]);
        number *total = &out.values[index_of(out.shape, position)];
        *total = combined(op, *total, values.values[i]);
    }
    OK(foil_scatter_reduce(out.array, op, axis, indices.array, FOIL_VALUE(values.array)));
    CHECK_VALUES(out.array, out.values);
}

TEST(a_scatter_combines_repeated_indices) {
    seed(90);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_usual(type) && length > 0 && (length < 100000 || test_is_full()))
                check_scatter(type, FOIL_OP_SUM, FOIL_SHAPE(1 + random_below(70)), 0, length);
        }
        for (int round = 0; round < 9 && is_usual(type); round++) {
            const foil_op ops[] = {FOIL_OP_SUM, FOIL_OP_MIN, FOIL_OP_MAX};
            const foil_shape shape = random_shape();
            if (shape.rank > 0) {
                check_scatter(type, ops[is_complex(type) ? 0 : round % 3], shape,
                              (int)random_below(shape.rank), 1 + random_below(40));
            }
        }
    }
    /* These are long enough to be cut into parts. */
    check_scatter(FOIL_F32, FOIL_OP_SUM, FOIL_SHAPE(1500), 0, 30000);
    check_scatter(FOIL_F32, FOIL_OP_MAX, FOIL_SHAPE(3, 900), 1, 9000);
    check_scatter(FOIL_F32, FOIL_OP_COUNT, FOIL_SHAPE(1), 0, 9000);
}

TEST(float_sums_repeat_whatever_the_schedule) {
    seed(91);
    const sample indices = indices_below(FOIL_I32, FOIL_SHAPE(40000), 7);
    foil_array *values = new_array(FOIL_F32, indices.shape), *sums[3];
    OK(foil_random_normal(values, &(foil_random){.seed = 1}));
    for (int run = 0; run < 3; run++) {
        test_set_option("seed", test_format("%d", run));
        OK(foil_bincount(FOIL_RESULT(&sums[run]), indices.array, values));
        CHECK_VALUES(keep(sums[run]), download(sums[0]));
    }
    const number *terms = download(values);
    number expected[7] = {0};
    for (int64_t i = 0; i < indices.count; i++)
        expected[(int)creal(indices.values[i])] += terms[i];
    CHECK_CLOSE(sums[0], expected, 1e-4);
}

TEST(a_scatter_checks_its_indices_or_skips_them) {
    foil_array *out = VECTOR(FOIL_F32, 1, 2, 3), *indices = VECTOR(FOIL_I32, 2, -1, 2, 3);
    REFUSED(foil_scatter_reduce(out, FOIL_OP_SUM, 0, indices, FOIL_VALUE(1)), "`indices` has -1");
    REFUSED(foil_scatter_reduce(out, FOIL_OP_SUM, 0, out, FOIL_VALUE(1)), "`indices` is float32");
    REFUSED(foil_scatter_reduce(out, FOIL_OP_SUM, 1, indices, FOIL_VALUE(1)), "axis 1");
    REFUSED(foil_scatter_reduce(out, FOIL_OP_SUM, 0, indices, FOIL_VALUE(out)), "`values`");
    REFUSED(foil_scatter_reduce(out, FOIL_OP_XOR, 0, indices, FOIL_VALUE(1)),
            "`op` does not suit float32");
    REFUSED(foil_scatter_reduce(out, FOIL_OP_SUM, 0, indices,
                                FOIL_VALUE(new_array(affine_type(), FOIL_SHAPE(4)))),
            "`values` is affine");
    REFUSED(foil_scatter_reduce(out, (foil_op)10, 0, indices, FOIL_VALUE(1)), "`op`");
    OK(foil_scatter_reduce(out, FOIL_OP_SUM, 0, slice(indices, 0, 0, 0, 1), FOIL_VALUE(1)));
    CHECK_HOLDS(out, 1, 2, 3);
    OK(foil_scatter_reduce_with(
        out,
        &(foil_scatter_desc){.indices = indices, .values = FOIL_VALUE(0.5), .skip_outside = true}));
    CHECK_HOLDS(out, 1, 2, 4);
    OK(foil_scatter_reduce(out, FOIL_OP_SUM, FOIL_FLAT, VECTOR(FOIL_I32, 1, 2, 1),
                           FOIL_VALUE(out)));
    CHECK_HOLDS(out, 1, 7, 6);
    OK(foil_scatter_reduce(out, FOIL_OP_MIN, 0, COLUMN(0, NAN, 1, 2),
                           FOIL_VALUE(COLUMN(NAN, -5, 3, 9))));
    CHECK_HOLDS(out, 1, 3, 6);
    OK(foil_scatter_reduce(out, FOIL_OP_MAX, 0, VECTOR(FOIL_I32, 0, 0),
                           FOIL_VALUE(VECTOR(FOIL_F32, NAN, 9))));
    CHECK_HOLDS(out, NAN, 3, 6);
}

TEST(bincount_ends_at_the_largest_index) {
    foil_array *indices = VECTOR(FOIL_I32, 3, 0, 3), *counts, *none;
    OK(foil_bincount(FOIL_RESULT(&counts), indices, NULL));
    CHECK_FORM(keep(counts), FOIL_I64, 4);
    REFUSED(foil_bincount(slice(counts, 0, 0, 3, 1), indices, NULL), "`indices` has 3");
    REFUSED(foil_bincount(FOIL_RESULT(&none), VECTOR(FOIL_I32, 1, -1), NULL),
            "`indices` has -1, which is negative");
    REFUSED(foil_bincount(counts, indices, counts), "`weights`");
    CHECK_HOLDS(counts, 1, 0, 0, 2);
    OK(foil_bincount(counts, slice(indices, 0, 0, 0, 1), NULL));
    CHECK_HOLDS(counts, 0, 0, 0, 0);
    OK(foil_bincount(FOIL_RESULT(&counts), COLUMN(NAN), NULL));
    CHECK_FORM(keep(counts), FOIL_I64, 0);
}

TEST(a_histogram_matches_the_host) {
    seed(92);
    EACH_TYPE(type) {
        for (int round = 0; round < 4 && is_usual(type) && !is_complex(type); round++) {
            const sample a =
                round ? make_scrambled(type, random_shape()) : make_gappy(type, FOIL_SHAPE(9000));
            const int64_t bins = 1 + random_below(30);
            number *expected = new_numbers(bins);
            for (int64_t i = 0; i < a.count; i++) {
                const double x = creal(a.values[i]);
                if (x >= -5 && x <= 7)
                    expected[x == 7 ? bins - 1 : (int64_t)(x + 5) * bins / 12] += 1;
            }
            foil_array *counts;
            OK(foil_histogram(FOIL_RESULT(&counts), a.array, bins, -5, 7));
            CHECK_FORM(keep(counts), FOIL_I64, bins);
            CHECK_VALUES(counts, expected);
        }
    }
}

TEST(a_value_on_an_edge_is_in_the_bin_above) {
    enum { BINS = 1000 };
    const sample edges = make_sample(FOIL_F32, FOIL_SHAPE(BINS));
    number *ones = new_numbers(BINS);
    for (int i = 0; i < BINS; i++) {
        edges.values[i] = (i - 300) / 1000.0;
        ones[i] = 1;
    }
    upload(&edges);
    foil_array *counts = new_array(FOIL_I32, edges.shape);
    OK(foil_histogram(counts, edges.array, 0, -0.3, 0.7));
    CHECK_VALUES(counts, ones);
}

TEST(integers_are_binned_with_all_their_digits) {
    const double start = 1700000000;
    foil_array *times = COLUMN(start, start + 9, start + 10, NAN, start + 20, start + 30);
    foil_array *counts = VECTOR(FOIL_I32, 0, 0, 0);
    OK(foil_histogram(counts, times, 3, 0, 0));
    CHECK_HOLDS(counts, 2, 1, 2);
    OK(foil_histogram(counts, times, 3, start + 0.5, start + 29.5));
    CHECK_HOLDS(counts, 2, 0, 1);
    OK(foil_histogram_with(counts, times,
                           &(foil_histogram_desc){.edges = VECTOR(FOIL_I64, start + 1, start + 9,
                                                                  start + 10, start + 20)}));
    CHECK_HOLDS(counts, 0, 1, 2);
    OK(foil_histogram(counts, COLUMN(NAN, NAN), 3, 0, 0));
    CHECK_HOLDS(counts, 0, 0, 0);
    OK(foil_histogram(counts, COLUMN(-1, 0, 1), 3, -1e-30, 1e-30));
    CHECK_HOLDS(counts, 0, 1, 0);

    /* A double rounds both ends inwards. */
    const int64_t far = INT64_C(1) << 60, ends[] = {-far - 1, -1, far / 2, far + 1};
    OK(foil_histogram(counts, array_from(FOIL_I64, FOIL_SHAPE(4), ends), 3, 0, 0));
    CHECK_HOLDS(counts, 1, 1, 2);
}

TEST(a_histogram_takes_weights_edges_or_its_own_range) {
    foil_array *a = VECTOR(FOIL_F32, 1, 2, 9, NAN, INFINITY, 5), *out = VECTOR(FOIL_F32, 0, 0);
    foil_histogram_desc desc = {.edges = VECTOR(FOIL_F32, 2, 3, INFINITY),
                                .weights = VECTOR(FOIL_F32, 1, 2, 4, 8, 16, 32)};
    OK(foil_histogram_with(out, a, &desc));
    CHECK_HOLDS(out, 2, 52);
    OK(foil_histogram(out, slice(a, 0, 0, 1, 1), 2, 0, 0));
    CHECK_HOLDS(out, 0, 1);
    OK(foil_histogram(out, a, 2, 0, 0));
    desc.edges = VECTOR(FOIL_F32, 1, 3, 2);
    REFUSED(foil_histogram_with(out, a, &desc), "`edges` falls, or is NaN, after position 1");
    REFUSED(foil_histogram(out, a, 3, 0, 1), "`out` has shape (2)");
    REFUSED(foil_histogram(out, a, -1, 0, 1), "`bins`");
    REFUSED(foil_histogram(out, a, 2, 1, 1), "`low`");
    REFUSED(foil_histogram(out, VECTOR(FOIL_C64, 1), 2, 0, 1), "`array` is complex64");
    CHECK_HOLDS(out, 2, 2);
}

static int by_value(const void *first, const void *second) {
    const number a = *(const number *)first, b = *(const number *)second;
    if (is_gap(a) || is_gap(b))
        return is_gap(a) - is_gap(b);
    const double gap = creal(a) != creal(b) ? creal(a) - creal(b) : cimag(a) - cimag(b);
    return (gap > 0) - (gap < 0);
}

static int64_t find_distinct(const sample *a, number *distinct, number *counts) {
    memcpy(distinct, a->values, a->count * sizeof(number));
    qsort(distinct, a->count, sizeof(number), by_value);
    int64_t count = 0;
    for (int64_t i = 0; i < a->count; i++) {
        if (count == 0 || by_value(&distinct[count - 1], &distinct[i]) != 0)
            distinct[count++] = distinct[i];
        counts[count - 1] += 1;
    }
    return count;
}

static void check_unique(const sample *a) {
    number *expected = new_numbers(a->count), *tallies = new_numbers(a->count);
    const int64_t count = find_distinct(a, expected, tallies);
    foil_array *values, *counts;
    OK(foil_unique(a->array, &values, &counts));
    CHECK_FORM(keep(values), foil_array_type(a->array), count);
    CHECK_FORM(keep(counts), FOIL_I64, count);
    CHECK_VALUES(values, expected);
    CHECK_VALUES(counts, tallies);
}

TEST(unique_matches_the_host) {
    seed(93);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_usual(type) && (length < 100000 || test_is_full())) {
                const sample a = make_sample(type, FOIL_SHAPE(length));
                check_unique(&a);
            }
        }
        for (int round = 0; round < 3 && is_usual(type); round++) {
            const sample a = round || type == FOIL_I8 ? make_scrambled(type, random_shape())
                                                      : make_gappy(type, FOIL_SHAPE(50, 2));
            check_unique(&a);
        }
    }
}

TEST(wide_keys_are_sorted_in_parts) {
    seed(94);
    const sample a = make_sample(FOIL_I64, FOIL_SHAPE(33000));
    for (int64_t i = 0; i < a.count; i++)
        a.values[i] = (double)((random_below(20000) - 10000) * 123456789);
    upload(&a);
    check_unique(&a);
}

TEST(all_nans_are_one_value_and_the_zeros_two) {
    foil_array *values, *counts;
    OK(foil_unique(VECTOR(FOIL_F32, NAN, 0, -INFINITY, -NAN, -0.0, 0), &values, &counts));
    CHECK_TEXT(keep(values), "[-inf   -0    0  nan]");
    CHECK_HOLDS(keep(counts), 1, 1, 2, 2);
    REFUSED(foil_unique(new_array(affine_type(), FOIL_SHAPE(1)), &values, &counts), "`array`");
    CHECK(!values && !counts);
}

static void check_by_key(foil_op op, const sample *keys, const sample *values) {
    const int64_t width = values->count / keys->count;
    number *distinct = new_numbers(keys->count), *expected = new_numbers(values->count);
    const int64_t count = find_distinct(keys, distinct, new_numbers(keys->count));
    for (int64_t i = 0; i < count * width; i++) {
        expected[i] = op == FOIL_OP_MAX ? -INFINITY : 0;
        for (int64_t n = 0; n < keys->count; n++) {
            const number term = values->values[(n * width) + (i % width)];
            if (by_value(&keys->values[n], &distinct[i / width]) == 0 && !is_gap(term))
                expected[i] = combined(op, expected[i], term);
        }
    }
    foil_array *found, *totals;
    OK(foil_reduce_by_key(op, keys->array, values->array, &found, &totals));
    CHECK_VALUES(keep(found), distinct);
    CHECK_INT(foil_array_count(keep(totals)), count * width);
    CHECK_VALUES(totals, expected);
}

TEST(values_are_reduced_by_key_wherever_they_are) {
    seed(95);
    EACH_TYPE(type) {
        if (!is_usual(type))
            continue;
        const sample keys = make_scrambled(type, FOIL_SHAPE(33, 5));
        const sample values = make_scrambled(type, FOIL_SHAPE(33, 5, 2));
        check_by_key(FOIL_OP_SUM, &keys, &values);
        check_by_key(is_complex(type) ? FOIL_OP_COUNT : FOIL_OP_MAX, &keys, &values);
    }
    const sample keys = make_gappy(FOIL_F32, FOIL_SHAPE(99)),
                 values = make_gappy(FOIL_F32, keys.shape);
    check_by_key(FOIL_OP_SUM, &keys, &values);
    foil_array *none = VECTOR(FOIL_F32, 0), *found, *totals;
    REFUSED(foil_reduce_by_key(FOIL_OP_SUM, none, values.array, &found, &totals),
            "`keys` has shape (1)");
    none = slice(none, 0, 0, 0, 1);
    OK(foil_reduce_by_key(FOIL_OP_MIN, none, none, &found, &totals));
    CHECK_FORM(keep(found), FOIL_F32, 0);
    CHECK_FORM(keep(totals), FOIL_F32, 0);
}
