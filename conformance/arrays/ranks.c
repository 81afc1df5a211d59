/* The top k, quantiles and the median. */
#include "conformance/arrays/model.h"

#include <stdlib.h>

typedef struct {
    double value;
    int64_t position;
} ranked;

static int by_rank(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    const double gap =
        a->value != b->value ? a->value - b->value : (double)(a->position - b->position);
    return (gap > 0) - (gap < 0);
}

/* Sorts one line's numbers, each times `sign`, and gives how many it has. */
static int64_t sort_line(const sample *a, foil_indices axes, int64_t line, int sign,
                         ranked *sorted) {
    const foil_shape along = shape_along(a->shape, axes);
    int64_t count = 0;
    for (int64_t n = 0; n < count_of(along); n++) {
        foil_indices position = position_of(shape_across(a->shape, axes), line);
        for (int axis = 0; axis < along.rank; axis++)
            position.at[axis] += position_of(along, n).at[axis];
        const number value = a->values[index_of(a->shape, position)];
        if (!is_gap(value))
            sorted[count++] = (ranked){sign * creal(value), n};
    }
    qsort(sorted, count, sizeof *sorted, by_rank);
    return count;
}

static void check_first_k(const sample *a, int axis, int64_t k, int sign) {
    foil_shape shape = a->shape;
    shape.size[axis] = k;
    number *values = new_numbers(a->count), *positions = new_numbers(a->count);
    ranked *sorted = test_alloc(a->count * sizeof *sorted);
    for (int64_t line = 0; line < a->count / a->shape.size[axis]; line++) {
        sort_line(a, FOIL_AXES(axis), line, sign, sorted);
        foil_indices at = position_of(shape_across(shape, FOIL_AXES(axis)), line);
        for (at.at[axis] = 0; at.at[axis] < k; at.at[axis]++) {
            values[index_of(shape, at)] = sign * sorted[at.at[axis]].value;
            positions[index_of(shape, at)] = (double)sorted[at.at[axis]].position;
        }
    }
    foil_array *found, *where;
    OK((sign < 0 ? foil_top_k : foil_bottom_k)(FOIL_RESULT(&found), FOIL_RESULT(&where), a->array,
                                               k, axis - shape.rank));
    CHECK(has_form(keep(found), a->type, shape));
    CHECK(has_form(keep(where), FOIL_I64, shape));
    CHECK_VALUES(found, values);
    CHECK_VALUES(where, positions);
}

TEST(the_first_k_match_the_host) {
    seed(100);
    EACH_TYPE(type) {
        for (int round = 0; round < 8 && is_usual(type) && !is_complex(type); round++) {
            const sample a = make_scrambled(type, round ? random_shape() : FOIL_SHAPE(1025));
            if (a.shape.rank > 0) {
                const int axis = (int)random_below(a.shape.rank);
                check_first_k(&a, axis, random_below(a.shape.size[axis] + 1), round % 2 ? 1 : -1);
            }
        }
    }
}

TEST(nan_is_never_on_top_and_bad_arguments_change_nothing) {
    foil_array *a = VECTOR(FOIL_F32, NAN, 1, 3), *top = VECTOR(FOIL_F32, 0, 0);
    OK(foil_top_k(top, NULL, a, 2, 0));
    REFUSED(foil_top_k(top, NULL, a, 4, 0), "`k` is 4");
    REFUSED(foil_top_k(top, NULL, a, 1, 0), "`values` has shape (2)");
    REFUSED(foil_bottom_k(top, top, a, 2, 0), "`positions` is float32");
    REFUSED(foil_top_k(NULL, NULL, a, 2, 0), "both NULL");
    CHECK_HOLDS(top, 3, 1);
}

static void check_quantiles(const sample *a, foil_indices axes) {
    static const number fractions[] = {0.5, 0, 0.3, 1};
    const int64_t lines = count_of(shape_across(a->shape, axes));
    number *expected = new_numbers(FOIL_COUNT(fractions) * lines);
    ranked *sorted = test_alloc((a->count + 1) * sizeof *sorted);
    for (int64_t n = 0; n < FOIL_COUNT(fractions) * lines; n++) {
        const int64_t count = sort_line(a, axes, n % lines, 1, sorted);
        const double place = creal(fractions[n / lines]) * fmax((double)count - 1, 0);
        const double below = sorted[(int64_t)place].value,
                     above = sorted[(int64_t)ceil(place)].value;
        expected[n] = count ? below + ((above - below) * (place - floor(place))) : NAN;
    }
    foil_array *q = vector_of(FOIL_F32, FOIL_COUNT(fractions), fractions), *out;
    OK(foil_quantile(FOIL_RESULT_AS(FOIL_F32, &out), a->array, FOIL_VALUE(q), axes));
    CHECK_INT(foil_array_count(keep(out)), FOIL_COUNT(fractions) * lines);
    CHECK_CLOSE(out, expected, 1e-4);
    OK(foil_median(FOIL_RESULT(&out), a->array, axes));
    CHECK_INT(foil_array_count(keep(out)), lines);
    CHECK_VALUES(out, expected);
}

TEST(quantiles_match_the_host) {
    seed(101);
    EACH_TYPE(type) {
        for (int round = 0; round < 6 && is_usual(type) && !is_complex(type); round++) {
            const bool has_gaps = round % 2 && type != FOIL_I8;
            const sample a = (has_gaps ? make_gappy : make_scrambled)(type, random_shape());
            check_quantiles(&a, random_axes(a.shape.rank));
        }
    }
}

TEST(quantiles_cope_with_nan_infinity_and_nothing) {
    foil_array *a = VECTOR(FOIL_F32, -INFINITY, 1, 2, INFINITY, NAN), *out = VECTOR(FOIL_F32, 0);
    OK(foil_median(out, a, FOIL_ALL_AXES));
    CHECK_HOLDS(out, NAN);
    OK(foil_median(out, slice(a, 0, 0, 0, 1), FOIL_ALL_AXES));
    CHECK_HOLDS(out, NAN);
    OK(foil_median(out, slice(a, 0, 1, 4, 1), FOIL_ALL_AXES));
    CHECK_HOLDS(out, 2);
    OK(foil_median(out, VECTOR(FOIL_F32, -3e38, 3e38), FOIL_ALL_AXES));
    CHECK_HOLDS(out, 0);
    OK(foil_quantile(out, slice(a, 0, 0, 4, 1), FOIL_VALUE(0.1), FOIL_ALL_AXES));
    REFUSED(foil_quantile(out, a, FOIL_VALUE(1.5), FOIL_ALL_AXES), "`q`");
    REFUSED(foil_quantile(out, a, FOIL_VALUE(VECTOR(FOIL_F32, 0, NAN)), FOIL_ALL_AXES),
            "element 1 of `q`");
    REFUSED(foil_median(out, VECTOR(FOIL_C64, 1), FOIL_ALL_AXES), "`array` is complex64");
    CHECK_HOLDS(out, -INFINITY);
}
