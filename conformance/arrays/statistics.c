/* Positions of extremes, means, spreads, norms and equality. */
#include "conformance/arrays/model.h"

/* Every type has the same kernels but for one conversion, so a quick run takes one of each kind. */
static bool is_covered(foil_type type) {
    return type == FOIL_F32 || type == FOIL_I8 || type == FOIL_U64 || type == FOIL_BF16 ||
           type == FOIL_C32 || test_is_full();
}

static void check_extremes(const sample *a, foil_indices axes) {
    const foil_shape across = shape_across(a->shape, axes), along = shape_along(a->shape, axes);
    for (int sign = -1; sign <= 1; sign += 2) {
        number *best = new_numbers(count_of(across)), *places = new_numbers(count_of(across));
        for (int64_t i = 0; i < a->count; i++) {
            const foil_indices at = position_of(a->shape, i);
            const int64_t line = index_of(across, at), place = index_of(along, at);
            if (place == 0 || sign * creal(a->values[i] - best[line]) > 0) {
                best[line] = a->values[i];
                places[line] = (double)place;
            }
        }
        foil_array *out = new_array(FOIL_I64, across);
        OK((sign < 0 ? foil_argmin : foil_argmax)(out, a->array, axes));
        CHECK_VALUES(out, places);
        foil_array *min = new_array(a->type, across), *max = new_array(a->type, across);
        OK(foil_extrema(min, max, a->array, axes));
        CHECK_VALUES(sign < 0 ? min : max, best);
    }
}

static void check_moments(const sample *a, foil_indices axes) {
    const foil_shape across = shape_across(a->shape, axes);
    const int64_t lines = count_of(across), length = a->count / lines;
    number *means = new_numbers(lines), *variances = new_numbers(lines),
           *norms = new_numbers(lines);
    for (int64_t i = 0; i < a->count; i++) {
        const int64_t line = index_of(across, position_of(a->shape, i));
        means[line] += a->values[i];
        norms[line] += creal(a->values[i] * conj(a->values[i]));
    }
    for (int64_t line = 0; line < lines; line++) {
        means[line] = length ? means[line] / (double)length : NAN;
        const double spread = creal(norms[line] - (means[line] * conj(means[line]) * length));
        variances[line] = length > 1 ? spread / (double)(length - 1) : NAN;
        norms[line] = csqrt(norms[line]);
    }
    foil_array *mean = new_array(is_complex(a->type) ? FOIL_C64 : FOIL_F32, across);
    foil_array *out = new_array(FOIL_F32, across);
    OK(foil_mean(mean, a->array, axes));
    CHECK_CLOSE(mean, means, 1e-6);
    OK(foil_variance(out, a->array, axes, 1));
    CHECK_CLOSE(out, variances, 1e-5);
    for (int64_t line = 0; line < lines; line++)
        variances[line] = sqrt(creal(variances[line]));
    OK(foil_standard_deviation(out, a->array, axes, 1));
    CHECK_CLOSE(out, variances, 1e-5);
    OK(foil_norm(out, a->array, 2, axes));
    CHECK_CLOSE(out, norms, 1e-5);
}

static void check_statistics(const sample *a, foil_indices axes) {
    check_moments(a, axes);
    if (a->count > 0 && !is_complex(a->type))
        check_extremes(a, axes);
}

TEST(statistics_match_the_host) {
    seed(30);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_covered(type) && is_worth_running(type, length)) {
                const sample a = make_sample(type, FOIL_SHAPE(length));
                check_statistics(&a, FOIL_ALL_AXES);
            }
        }
    }
    for (int round = 0; round < 40; round++) {
        const sample a = make_scrambled(FOIL_F32, random_shape());
        check_statistics(&a, random_axes(a.shape.rank));
    }
}

TEST(the_first_nan_is_the_extreme) {
    foil_array *a = VECTOR(FOIL_F32, -INFINITY, NAN, INFINITY, -NAN), *out = VECTOR(FOIL_I64, 7);
    REFUSED(foil_argmin(out, new_array(FOIL_F32, FOIL_SHAPE(0)), FOIL_ALL_AXES), "no elements");
    REFUSED(foil_argmin(VECTOR(FOIL_I8, 0), new_array(FOIL_F32, FOIL_SHAPE(129)), FOIL_ALL_AXES),
            "position 128");
    OK(foil_argmin(out, a, FOIL_ALL_AXES));
    CHECK_HOLDS(out, 1);
    OK(foil_argmax(out, a, FOIL_ALL_AXES));
    CHECK_HOLDS(out, 1);
}

TEST(spreads_and_norms_keep_their_accuracy) {
    foil_array *out = new_array(FOIL_F32, FOIL_SHAPE());
    OK(foil_standard_deviation(out, VECTOR(FOIL_F32, 1e6 - 2, 1e6 + 2), FOIL_ALL_AXES, 0));
    CHECK_HOLDS(out, 2);
    foil_array *huge = VECTOR(FOIL_F32, 3e30, -4e30);
    const double norms[][2] = {{1, 7e30}, {2, 5e30}, {3, cbrt(91) * 1e30}, {INFINITY, 4e30}};
    for (int i = 0; i < FOIL_COUNT(norms); i++) {
        OK(foil_norm(out, huge, norms[i][0], FOIL_ALL_AXES));
        CHECK_CLOSE(out, ((number[]){norms[i][1]}), 1e-5);
    }
    REFUSED(foil_norm(out, huge, 0, FOIL_ALL_AXES), "`p`");
}

static bool holds(foil_status (*test)(const foil_array *, const foil_array *, bool *),
                  const foil_array *a, const foil_array *b) {
    bool result;
    OK(test(a, b, &result));
    return result;
}

TEST(one_changed_element_breaks_equality) {
    seed(31);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (!is_worth_running(type, length))
                continue;
            const sample a = make_sample(type, FOIL_SHAPE(length));
            foil_array *copy;
            OK(foil_array_clone(a.array, &copy));
            CHECK(holds(foil_equal, a.array, keep(copy)));
            if (length > 0) {
                a.values[length - 1] = a.values[length - 1] == 0;
                upload(&a);
                CHECK(!holds(foil_equal, a.array, copy));
            }
        }
    }
}

TEST(equal_and_identical_differ_on_nan_and_zero) {
    foil_array *nan = VECTOR(FOIL_F32, NAN), *zero = VECTOR(FOIL_F32, 0);
    CHECK(!holds(foil_equal, nan, nan) && holds(foil_identical, nan, nan));
    CHECK(holds(foil_equal, zero, VECTOR(FOIL_F32, -0.0)));
    CHECK(!holds(foil_identical, zero, VECTOR(FOIL_F32, -0.0)));
    CHECK(!holds(foil_equal, zero, VECTOR(FOIL_F32, 0, 0)));
    CHECK(!holds(foil_equal, VECTOR(FOIL_U64, 0x1p63), VECTOR(FOIL_I64, -0x1p63)));
    CHECK(holds(foil_equal, VECTOR(FOIL_I8, -3), VECTOR(FOIL_F16, -3)));
}

TEST(approximate_equality_has_both_tolerances) {
    foil_array *a = VECTOR(FOIL_F32, 100, 0, INFINITY), *b = VECTOR(FOIL_F32, 101, 0.01, INFINITY);
    const double cases[][3] = {{0.011, 0.011, true}, {0.011, 0, false}, {0, 0.011, false}};
    bool close;
    for (int i = 0; i < FOIL_COUNT(cases); i++) {
        OK(foil_approx_equal(a, b, cases[i][0], cases[i][1], &close));
        CHECK_INT(close, cases[i][2]);
    }
    OK(foil_approx_equal(VECTOR(FOIL_F32, INFINITY), VECTOR(FOIL_F32, 1), 1, 1, &close));
    CHECK(!close);
    REFUSED(foil_approx_equal(a, b, -1, 0, &close), "`rtol`");
}

TEST(integers_compare_exactly_where_a_float_would_round_them) {
    foil_array *odd = VECTOR(FOIL_I32, 0x1p24 + 1), *even = VECTOR(FOIL_I32, 0x1p24);
    foil_array *real = VECTOR(FOIL_F32, 0x1p24);
    CHECK(!holds(foil_equal, odd, real) && !holds(foil_equal, real, odd));
    CHECK(holds(foil_equal, even, real) && holds(foil_identical, real, even));
    foil_array *top = array_from(FOIL_U64, FOIL_SHAPE(1), &(uint64_t){UINT64_MAX});
    CHECK(!holds(foil_equal, top, VECTOR(FOIL_C64, 0x1p64)));
    CHECK(holds(foil_equal, VECTOR(FOIL_U64, 0x1p63), VECTOR(FOIL_C64, 0x1p63)));
    CHECK(!holds(foil_equal, VECTOR(FOIL_U64, 1), VECTOR(FOIL_C64, 1 + I)));
    for (int atol = 0; atol < 2; atol++) {
        bool close;
        OK(foil_approx_equal(odd, even, 0, atol, &close));
        CHECK_INT(close, atol);
        OK(foil_approx_equal(top, VECTOR(FOIL_I8, -1), 0, atol * 1e20, &close));
        CHECK_INT(close, atol);
    }
}
