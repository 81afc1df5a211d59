#include "conformance/arrays/model.h"

#include <string.h>

static number *product_of(const sample *a, const sample *b, int64_t columns) {
    const int64_t rows = a->shape.size[0], depth = a->shape.size[1];
    number *product = new_numbers(rows * columns);
    for (int64_t i = 0; i < rows * columns; i++) {
        for (int64_t k = 0; k < depth; k++) {
            product[i] +=
                a->values[(i / columns * depth) + k] * b->values[(k * columns) + (i % columns)];
        }
    }
    return product;
}

static bool is_covered(foil_type type) {
    return type == FOIL_F32 || type == FOIL_I8 || type == FOIL_F16 || type == FOIL_C64 ||
           test_is_full();
}

TEST(matrices_multiply_at_the_edges_of_tiles) {
    seed(50);
    const int64_t sizes[][3] = {{1, 1, 1}, {31, 33, 1}, {33, 31, 65}, {2, 1025, 3}, {1023, 2, 33}};
    EACH_TYPE(type) {
        for (int i = 0; i < FOIL_COUNT(sizes) && is_covered(type); i++) {
            const sample a = make_scrambled(type, FOIL_SHAPE(sizes[i][0], sizes[i][1]));
            const sample b = make_scrambled(type, FOIL_SHAPE(sizes[i][1], sizes[i][2]));
            const sample x = make_scrambled(type, FOIL_SHAPE(sizes[i][1]));
            foil_array *matrix = new_array(type, FOIL_SHAPE(sizes[i][0], sizes[i][2]));
            foil_array *vector = new_array(type, FOIL_SHAPE(sizes[i][0]));
            OK(foil_matmul(matrix, a.array, b.array));
            CHECK_VALUES(matrix, product_of(&a, &b, sizes[i][2]));
            OK(foil_matmul(vector, a.array, x.array));
            CHECK_VALUES(vector, product_of(&a, &x, 1));
        }
    }
}

TEST(a_scaled_product_may_overwrite_its_factor) {
    seed(51);
    const sample a = make_sample(FOIL_F32, FOIL_SHAPE(40, 40));
    number *expected = product_of(&a, &a, 40);
    for (int64_t i = 0; i < a.count; i++)
        expected[i] = 2 * expected[i] - 0.5 * a.values[i];
    OK(foil_matmul_add(a.array, FOIL_VALUE(2), a.array, a.array, FOIL_VALUE(-0.5)));
    CHECK_VALUES(a.array, expected);
}

TEST(no_depth_gives_zeros_and_a_beta_of_zero_reads_nothing) {
    foil_array *out = VECTOR(FOIL_F32, NAN, NAN), *none = new_array(FOIL_F32, FOIL_SHAPE(0));
    OK(foil_matmul_add(out, FOIL_VALUE(3), new_array(FOIL_F32, FOIL_SHAPE(2, 0)), none,
                       FOIL_VALUE(0)));
    CHECK_HOLDS(out, 0, 0);
    REFUSED(foil_matmul(out, new_array(FOIL_F32, FOIL_SHAPE(2, 3)), out), "(2, 3)");
    REFUSED(foil_axpby(out, FOIL_VALUE(1), none, FOIL_VALUE(1)), "`x`");
    REFUSED(foil_dot(out, out, out), "one element");
}

TEST(dot_and_axpby_match_the_host) {
    seed(52);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (!is_covered(type) || !is_worth_running(type, length))
                continue;
            const sample x = make_sample(type, FOIL_SHAPE(length)), y = make_sample(type, x.shape);
            const foil_type wide = is_complex(type)   ? FOIL_C64
                                   : is_inexact(type) ? FOIL_F32
                                                      : FOIL_I64;
            foil_array *dot = new_array(wide, FOIL_SHAPE());
            OK(foil_dot(dot, x.array, y.array));
            OK(foil_axpby(y.array, FOIL_VALUE(3), x.array, FOIL_VALUE(2)));
            number sum = 0;
            for (int64_t i = 0; i < length; i++) {
                sum += conj(x.values[i]) * y.values[i];
                y.values[i] = 3 * x.values[i] + 2 * y.values[i];
            }
            CHECK_CLOSE(dot, &sum, 1e-6);
            CHECK_VALUES(y.array, y.values);
        }
    }
}

/* The sample's matrix that goes with this position in a batch. */
static sample matrix_at(const sample *batched, foil_indices position) {
    sample matrix = *batched;
    const int rank = batched->shape.rank;
    position.at[position.count++] = 0;
    position.at[position.count++] = 0;
    matrix.shape = foil_shape_of(2, &batched->shape.size[rank - 2]);
    matrix.values += index_of(batched->shape, position);
    return matrix;
}

static void check_batched_product(const foil_array *out, const sample *a, const sample *b,
                                  foil_shape batch) {
    const int64_t columns = b->shape.size[b->shape.rank - 1];
    const int64_t each = a->shape.size[a->shape.rank - 2] * columns;
    number *expected = new_numbers(count_of(batch) * each);
    for (int64_t n = 0; n < count_of(batch); n++) {
        const sample left = matrix_at(a, position_of(batch, n));
        const sample right = matrix_at(b, position_of(batch, n));
        memcpy(expected + (n * each), product_of(&left, &right, columns), each * sizeof(number));
    }
    CHECK_VALUES(out, expected);
}

/* The sizes reach the fold, the tiles, and simdgroup matrices with and without padding. */
TEST(batches_of_matrices_broadcast) {
    seed(53);
    const int64_t sizes[][3] = {{3, 4, 2}, {9, 5, 33}, {17, 9, 35}, {32, 16, 64}};
    EACH_TYPE(type) {
        for (int i = 0; i < FOIL_COUNT(sizes) && is_usual(type); i++) {
            const int64_t rows = sizes[i][0], depth = sizes[i][1], columns = sizes[i][2];
            const sample a = make_scrambled(type, FOIL_SHAPE(2, 1, rows, depth));
            const sample b = make_sample(type, FOIL_SHAPE(3, depth, columns));
            foil_array *out;
            OK(foil_matmul(FOIL_RESULT(&out), a.array, b.array));
            CHECK_FORM(keep(out), is_inexact(type) ? type : FOIL_I64, 2, 3, rows, columns);
            check_batched_product(out, &a, &b, FOIL_SHAPE(2, 3));
        }
    }
}

TEST(a_vector_is_a_row_on_the_left_and_a_column_on_the_right) {
    seed(54);
    const sample matrices = make_scrambled(FOIL_F32, FOIL_SHAPE(4, 5, 5));
    sample vector = make_scrambled(FOIL_F32, FOIL_SHAPE(5));
    foil_array *out;
    OK(foil_matmul(FOIL_RESULT(&out), vector.array, matrices.array));
    CHECK_FORM(keep(out), FOIL_F32, 4, 5);
    vector.shape = FOIL_SHAPE(1, 5);
    check_batched_product(out, &vector, &matrices, FOIL_SHAPE(4));
    OK(foil_matmul(out, matrices.array, vector.array));
    vector.shape = FOIL_SHAPE(5, 1);
    check_batched_product(out, &matrices, &vector, FOIL_SHAPE(4));
    double inner;
    OK(foil_matmul(FOIL_TO_HOST(&inner), VECTOR(FOIL_F32, 1, 2), VECTOR(FOIL_F32, 3, 4)));
    CHECK(inner == 11);
    REFUSED(foil_matmul(out, matrices.array, new_array(FOIL_F32, FOIL_SHAPE(3, 5, 1))),
            "`b` of shape (3, 5, 1)");
    REFUSED(foil_matmul(out, new_array(FOIL_F32, FOIL_SHAPE()), vector.array), "`a` of shape ()");
}

TEST(padding_spreads_no_infinity) {
    sample a = make_sample(FOIL_F32, FOIL_SHAPE(17, 3)),
           b = make_sample(FOIL_F32, FOIL_SHAPE(3, 17));
    for (int64_t i = 0; i < a.count; i++)
        a.values[i] = b.values[i] = 1;
    a.values[0] = INFINITY;
    upload(&a);
    upload(&b);
    foil_array *out = new_array(FOIL_F32, FOIL_SHAPE(17, 17));
    OK(foil_matmul(out, a.array, b.array));
    number *expected = new_numbers(17 * 17);
    for (int i = 0; i < 17 * 17; i++)
        expected[i] = i < 17 ? INFINITY : 3;
    CHECK_VALUES(out, expected);
}

/* The solution is chosen first. All are small integers, so substitution is exact. */
static void check_solve(foil_type type, foil_triangle triangle, int64_t rows, int64_t columns) {
    const bool is_upper = triangle == FOIL_UPPER || triangle == FOIL_UNIT_UPPER;
    const sample a = make_scrambled(type, FOIL_SHAPE(2, rows, rows));
    const sample x = make_sample(type, FOIL_SHAPE(2, rows, columns));
    const sample b = make_scrambled(is_complex(type) ? FOIL_C64 : FOIL_F32, x.shape);
    memset(b.values, 0, b.count * sizeof(number));
    for (int64_t n = 0; n < a.count; n++) {
        const int64_t batch = n / (rows * rows), i = n / rows % rows, k = n % rows;
        if (i == k)
            a.values[n] = type == FOIL_BOOL ? 1 : 2;
        const number factor = i == k && triangle >= FOIL_UNIT_LOWER ? 1 : a.values[n];
        for (int64_t j = 0; j < columns && (is_upper ? k >= i : k <= i); j++)
            b.values[(n / rows * columns) + j] +=
                factor * x.values[((batch * rows + k) * columns) + j];
    }
    upload(&a);
    upload(&b);
    OK(foil_solve_triangular(b.array, a.array, b.array, triangle));
    CHECK_VALUES(b.array, x.values);
}

TEST(triangular_systems_are_solved_from_their_own_triangle) {
    seed(55);
    EACH_TYPE(type) {
        for (foil_triangle triangle = FOIL_LOWER; triangle <= FOIL_UNIT_UPPER; triangle++) {
            if (test_is_full() || (type == FOIL_C64 && triangle == FOIL_LOWER))
                check_solve(type, triangle, 33, 40);
            if (test_is_full() || type == FOIL_F32)
                check_solve(type, triangle, triangle == FOIL_UNIT_LOWER ? 1 : 70, 3);
        }
    }
}

TEST(a_solve_takes_a_vector_and_refuses_what_does_not_fit) {
    foil_array *a = array_from(FOIL_I32, FOIL_SHAPE(2, 2), (int32_t[]){2, 99, 1, 4});
    foil_array *b = VECTOR(FOIL_I32, 1, 2), *x;
    OK(foil_solve_triangular(FOIL_RESULT(&x), a, b, FOIL_LOWER));
    CHECK_FORM(keep(x), FOIL_F32, 2);
    REFUSED(foil_solve_triangular(x, b, b, FOIL_LOWER), "`a` has shape (2), and is not square");
    REFUSED(foil_solve_triangular(x, a, VECTOR(FOIL_I32, 1), FOIL_LOWER), "`b` of shape (1)");
    REFUSED(foil_solve_triangular(x, a, b, (foil_triangle)4), "`triangle`");
    REFUSED(foil_solve_triangular(b, a, b, FOIL_LOWER), "`out` is int32");
    CHECK_HOLDS(x, 0.5, 0.375);
}
