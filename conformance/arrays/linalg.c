#include "conformance/arrays/model.h"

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
