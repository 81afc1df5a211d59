/* Sparse matrices, against dense ones on the host. */
#include "conformance/arrays/model.h"

static void release(void *matrix) {
    foil_sparse_release(matrix);
}

static foil_sparse *kept(foil_sparse *matrix) {
    return test_defer(release, matrix);
}

static foil_array *dense_of(const foil_sparse *matrix) {
    foil_array *dense;
    OK(foil_sparse_to_dense(FOIL_RESULT(&dense), matrix));
    return keep(dense);
}

/* About one element in `rarity` stays, and every fifth row is empty. */
static sample thinned(foil_type type, int64_t rows, int64_t columns, int64_t rarity) {
    const sample made = make_scrambled(type, FOIL_SHAPE(rows, columns));
    for (int64_t i = 0; i < made.count; i++)
        made.values[i] = i / columns % 5 == 4 || random_below(rarity) ? 0 : made.values[i];
    upload(&made);
    return made;
}

static void check_product(const foil_sparse *matrix, const sample *a, foil_shape shape) {
    const sample b = make_scrambled(a->type, shape);
    const int64_t depth = shape.size[0], width = b.count / depth;
    shape.size[0] = a->shape.size[0];
    const sample sum = make_scrambled(is_complex(a->type) ? FOIL_C64 : FOIL_F32, shape);
    number *expected = new_numbers(sum.count);
    for (int64_t i = 0; i < sum.count; i++) {
        for (int64_t k = 0; k < depth; k++)
            expected[i] += a->values[(i / width * depth) + k] * b.values[(k * width) + (i % width)];
        sum.values[i] = 2 * expected[i] - sum.values[i];
    }
    foil_array *out;
    OK(foil_sparse_matmul(FOIL_RESULT(&out), matrix, b.array));
    CHECK(has_form(keep(out), is_inexact(a->type) ? a->type : FOIL_I64, shape));
    CHECK_VALUES(out, expected);
    if (is_inexact(a->type)) {
        OK(foil_sparse_matmul_add(sum.array, FOIL_VALUE(2), matrix, b.array, FOIL_VALUE(-1)));
        CHECK_VALUES(sum.array, sum.values);
    }
}

TEST(conversions_and_products_match_the_host) {
    seed(110);
    /* The last has rows long enough to be shared among lanes. */
    const int64_t sizes[][3] = {{1, 1, 1}, {33, 31, 4}, {1025, 9, 3}, {6, 1023, 2}};
    EACH_TYPE(type) {
        for (int i = 0; i < FOIL_COUNT(sizes) && is_usual(type) &&
                        (type != FOIL_I8 || i == 1 || test_is_full());
             i++) {
            const int64_t rows = sizes[i][0], columns = sizes[i][1];
            const sample a = thinned(type, rows, columns, sizes[i][2]);
            foil_sparse *matrix, *transposed;
            OK(foil_sparse_from_dense(a.array, &matrix));
            CHECK_VALUES(dense_of(kept(matrix)), a.values);
            check_product(matrix, &a, FOIL_SHAPE(columns));
            check_product(matrix, &a, FOIL_SHAPE(columns, 3));
            OK(foil_sparse_transpose(matrix, &transposed));
            number *expected = new_numbers(a.count);
            int64_t entries = 0;
            for (int64_t n = 0; n < a.count; n++) {
                expected[(n % columns * rows) + (n / columns)] = a.values[n];
                entries += a.values[n] != 0;
            }
            CHECK_VALUES(dense_of(kept(transposed)), expected);
            CHECK_FORM(foil_sparse_values(matrix), type, entries);
        }
    }
}

TEST(coordinates_are_sorted_and_their_repeats_summed) {
    foil_sparse *matrix;
    foil_array *rows;
    OK(foil_sparse_from_coo(FOIL_SHAPE(4, 3), VECTOR(FOIL_I32, 2, 0, 2, 2),
                            VECTOR(FOIL_U8, 1, 2, 0, 1), VECTOR(FOIL_F32, 1, 2, 4, 8), &matrix));
    CHECK_HOLDS(foil_sparse_offsets(kept(matrix)), 0, 1, 1, 3, 3);
    CHECK_HOLDS(foil_sparse_columns(matrix), 2, 0, 1);
    CHECK_HOLDS(foil_sparse_values(matrix), 2, 4, 9);
    OK(foil_sparse_rows(FOIL_RESULT(&rows), matrix));
    CHECK_HOLDS(keep(rows), 0, 2, 2);
}

TEST(rows_may_be_in_any_order_and_a_product_may_replace_its_factor) {
    foil_array *values = VECTOR(FOIL_F32, 1, 2, 4, 8), *x = VECTOR(FOIL_F32, 1, 10);
    foil_sparse *matrix;
    OK(foil_sparse_from_csr(FOIL_SHAPE(2, 2), VECTOR(FOIL_I64, 0, 3, 4),
                            VECTOR(FOIL_I32, 1, 0, 1, 0), values, &matrix));
    OK(foil_fill(values, FOIL_VALUE(0)));
    CHECK_HOLDS(dense_of(kept(matrix)), 2, 5, 8, 0);
    OK(foil_sparse_matmul(x, matrix, x));
    REFUSED(foil_sparse_matmul(x, matrix, values), "`b` of shape (4)");
    REFUSED(foil_sparse_matmul(values, matrix, x), "`out` has shape (4)");
    REFUSED(foil_sparse_matmul(x, NULL, x), "`a` is NULL");
    CHECK_HOLDS(x, 52, 8);
    OK(foil_array_resize(foil_sparse_values(matrix), 1));
    REFUSED(foil_sparse_matmul(x, matrix, x), "resized");
}

TEST(a_matrix_may_have_no_entries_or_no_rows) {
    foil_array *none = new_array(FOIL_I32, FOIL_SHAPE(0)), *out = VECTOR(FOIL_F32, NAN, NAN);
    foil_sparse *matrix, *transposed;
    OK(foil_sparse_from_coo(FOIL_SHAPE(2, 0), none, none, new_array(FOIL_F32, FOIL_SHAPE(0)),
                            &matrix));
    OK(foil_sparse_matmul(out, kept(matrix), foil_sparse_values(matrix)));
    CHECK_HOLDS(out, 0, 0);
    OK(foil_sparse_transpose(matrix, &transposed));
    CHECK_FORM(dense_of(kept(transposed)), FOIL_F32, 0, 2);
}

TEST(bad_structure_is_refused_by_name) {
    foil_array *two = VECTOR(FOIL_I32, 0, 1), *values = VECTOR(FOIL_F32, 1, 2);
    const foil_shape square = FOIL_SHAPE(2, 2);
    foil_sparse *matrix;
    REFUSED(foil_sparse_from_csr(square, VECTOR(FOIL_I32, 1, 1, 2), two, values, &matrix),
            "element 0 does not");
    REFUSED(foil_sparse_from_csr(square, VECTOR(FOIL_I32, 0, -1, 2), two, values, &matrix),
            "element 1 does not");
    REFUSED(foil_sparse_from_csr(square, VECTOR(FOIL_I32, 0, 1, 1), two, values, &matrix),
            "element 2 does not");
    REFUSED(foil_sparse_from_csr(square, two, two, values, &matrix), "`offsets` has shape (2)");
    REFUSED(foil_sparse_from_csr(FOIL_SHAPE(1, 1), VECTOR(FOIL_I32, 0, 2), two, values, &matrix),
            "`columns` has 1");
    REFUSED(foil_sparse_from_coo(FOIL_SHAPE(1, 2), two, two, values, &matrix), "`rows` has 1");
    REFUSED(foil_sparse_from_coo(square, two, values, values, &matrix), "`columns` is float32");
    REFUSED(foil_sparse_from_dense(values, &matrix), "`dense` has rank 1");
    FAILS(foil_sparse_from_coo(FOIL_SHAPE(2, INT64_C(1) << 31), two, two, values, &matrix),
          FOIL_ERROR_UNSUPPORTED, "`shape`");
    CHECK(!matrix);
}
