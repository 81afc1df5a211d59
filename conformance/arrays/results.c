/* Outputs that the call makes or sends to the host, scopes, scalars on the device, negative axes.
 */
#include "conformance/arrays/model.h"

static foil_array *table(foil_type type) {
    foil_array *made;
    OK(foil_array_reshape(VECTOR(type, 3, 1, 2, 6, 5, 4), FOIL_SHAPE(2, 3), &made));
    return keep(made);
}

static foil_array *scalar_of(foil_type type, number value) {
    foil_array *made;
    OK(foil_array_select(VECTOR(type, 0, value), 0, 1, &made));
    return keep(made);
}

TEST(a_map_gives_the_type_of_its_expression) {
    foil_array *a = table(FOIL_I32), *b = VECTOR(FOIL_I32, 1, 2, 3), *c;
    OK(foil_map(FOIL_RESULT(&c), "2 * a - b", FOIL_INPUTS(a, b)));
    CHECK_FORM(keep(c), FOIL_I32, 2, 3);
    CHECK_HOLDS(c, 5, 0, 1, 11, 8, 5);
    OK(foil_map(FOIL_RESULT(&c), "b > 1", FOIL_INPUTS(b)));
    CHECK_FORM(keep(c), FOIL_BOOL, 3);
    OK(foil_map(FOIL_RESULT(&c), "return b / 2.0;", FOIL_INPUTS(b)));
    CHECK_FORM(keep(c), FOIL_F32, 3);
    CHECK_HOLDS(c, 0.5, 1, 1.5);
    OK(foil_map(FOIL_RESULT_AS(FOIL_I8, &c), "result(b)", FOIL_INPUTS(b)));
    CHECK_FORM(keep(c), FOIL_I8, 3);
    foil_array *maps = array_from(affine_type(), FOIL_SHAPE(1), &(affine){2, 3});
    OK(foil_map(FOIL_RESULT(&c), "affine{maps.shift, maps.scale}", FOIL_INPUTS(maps)));
    CHECK_BYTES(keep(c), (&(affine){3, 2}));
}

TEST(a_result_that_fails_is_null_and_says_why) {
    foil_array *a = table(FOIL_I32), *c = a;
    REFUSED(foil_map(FOIL_RESULT(&c), "result(a)", FOIL_INPUTS(a)), "FOIL_RESULT_AS");
    CHECK(!c);
    REFUSED(foil_map(FOIL_RESULT(&c), "float2(a)", FOIL_INPUTS(a)), "neither a number");
    FAILS(foil_map(FOIL_RESULT(&c), "if (a) return 1; return 0.5;", FOIL_INPUTS(a)),
          FOIL_ERROR_COMPILE, "several types");
    FAILS(foil_copy(FOIL_RESULT_AS(FOIL_F64, &c), a), FOIL_ERROR_UNSUPPORTED, "`out` is float64");
    REFUSED(foil_copy(FOIL_RESULT(NULL), a), "`result` is NULL");
    c = a;
    REFUSED(foil_fill(FOIL_RESULT(&c), FOIL_VALUE(1)), "`out` must be an existing array");
    CHECK(!c);
    c = a;
    REFUSED(foil_reduce(FOIL_RESULT(&c), FOIL_OP_MIN, slice(a, 0, 0, 0, 1), FOIL_AXES(0)),
            "`init`");
    CHECK(!c);
    double untouched = 7;
    REFUSED(foil_reduce(FOIL_TO_HOST(&untouched), FOIL_OP_SUM, a, FOIL_AXES(0)), "shape (3)");
    REFUSED(foil_copy(FOIL_TO_HOST(&untouched), VECTOR(FOIL_C64, 1)),
            "`out` is a float64 on the host, which cannot hold complex64");
    CHECK(untouched == 7);
}

TEST(every_operation_makes_its_own_result) {
    FOIL_ARRAY_SCOPE(test_device());
    foil_array *a = array_from(FOIL_F32, FOIL_SHAPE(2, 3), (float[]){3, 1, 2, 6, 5, 4}), *b, *c;
    OK(foil_reduce(FOIL_RESULT(&b), FOIL_OP_SUM, a, FOIL_AXES(-1)));
    CHECK_FORM(b, FOIL_F32, 2);
    CHECK_HOLDS(b, 6, 15);
    OK(foil_scan(FOIL_RESULT(&b), FOIL_OP_SUM, a, FOIL_AXES(-2)));
    CHECK_HOLDS(b, 3, 1, 2, 9, 6, 6);
    OK(foil_extrema(FOIL_RESULT(&b), FOIL_RESULT(&c), a, FOIL_AXES(-1)));
    CHECK_HOLDS(b, 1, 4);
    CHECK_HOLDS(c, 3, 6);
    OK(foil_argmin(FOIL_RESULT(&c), a, FOIL_AXES(-1)));
    CHECK_FORM(c, FOIL_I64, 2);
    OK(foil_gather(FOIL_RESULT(&b), a, FOIL_LAST_AXIS, c));
    CHECK_HOLDS(b, 1, 2, 5, 4);
    OK(foil_gather(FOIL_RESULT(&b), a, FOIL_FLAT, c));
    CHECK_HOLDS(b, 1, 2);
    OK(foil_variance(FOIL_RESULT(&b), a, FOIL_AXES(-1), 1));
    CHECK_HOLDS(b, 1, 1);
    OK(foil_sort(FOIL_RESULT(&b), a, NULL));
    OK(foil_array_reshape(b, FOIL_SHAPE(6), &b));
    OK(foil_searchsorted(FOIL_RESULT(&c), b, a, FOIL_SIDE_LEFT, NULL));
    CHECK_FORM(c, FOIL_I64, 2, 3);
    CHECK_HOLDS(c, 2, 0, 1, 5, 4, 3);
    OK(foil_argsort(FOIL_RESULT(&c), a, &(foil_sort_desc){.axes = FOIL_AXES(-1)}));
    CHECK_HOLDS(c, 1, 2, 0, 2, 1, 0);
    OK(foil_transpose(FOIL_RESULT(&b), a));
    CHECK_FORM(b, FOIL_F32, 3, 2);
    OK(foil_reverse(FOIL_RESULT(&b), a, FOIL_AXES(-1)));
    OK(foil_circshift(FOIL_RESULT(&b), b, FOIL_AT(1)));
    CHECK_HOLDS(b, 4, 5, 6, 2, 1, 3);
    OK(foil_repeat(FOIL_RESULT(&b), a, FOIL_AT(2), FOIL_AT()));
    CHECK_FORM(b, FOIL_F32, 2, 6);
    OK(foil_concatenate(FOIL_RESULT(&b), (foil_array *[]){c, a}, 2, -1));
    CHECK_HOLDS(b, 1, 2, 0, 3, 1, 2, 2, 1, 0, 6, 5, 4);
    OK(foil_concatenate(FOIL_RESULT(&b), (foil_array *[]){a, a}, 2, 2));
    CHECK_FORM(b, FOIL_F32, 2, 3, 2);
}

TEST(totals_reach_the_host_in_one_call) {
    foil_array *x = VECTOR(FOIL_F16, 300, 400), *n = VECTOR(FOIL_I32, 2000000001, 2000000002);
    double value;
    int64_t position;
    bool any;
    /* Neither is rounded to the type of its terms. */
    OK(foil_dot(FOIL_TO_HOST(&value), x, x));
    CHECK(value == 250000);
    OK(foil_reduce_to_host(FOIL_OP_SUM, n, FOIL_F64, &value));
    CHECK(value == 4000000003);
    OK(foil_norm(FOIL_TO_HOST(&value), x, 2, FOIL_ALL_AXES));
    CHECK(fabs(value - 500) < 1e-3);
    OK(foil_parallel_reduce(FOIL_TO_HOST(&value), FOIL_OP_MAX, FOIL_SHAPE(2), "n(i)",
                            FOIL_INPUTS(n)));
    CHECK(value == 2000000002);
    OK(foil_argmax(FOIL_TO_HOST(&position), n, FOIL_ALL_AXES));
    CHECK_INT(position, 1);
    OK(foil_reduce(FOIL_TO_HOST(&any), FOIL_OP_ANY, n, FOIL_ALL_AXES));
    CHECK(any);
    number z;
    OK(foil_copy(FOIL_TO_HOST_AS(FOIL_C128, &z), VECTOR(FOIL_C64, number_of(1, 2))));
    CHECK(z == number_of(1, 2));
}

TEST(a_scope_owns_its_results_and_views) {
    foil_array *a = table(FOIL_F32), *copy, *view, *hits, *own;
    {
        FOIL_ARRAY_SCOPE(test_device());
        OK(foil_copy(FOIL_RESULT(&copy), a));
        OK(foil_array_select(a, -1, 0, &view));
        OK(foil_findall(a, &hits));
        foil_array_release(view);
        CHECK_HOLDS(view, 3, 6);
        /* Code that was written for pool scopes keeps its views. */
        FOIL_POOL_SCOPE(pool, test_device());
        CHECK(pool);
        OK(foil_array_select(view, 0, 1, &own));
    }
    CHECK_HOLDS(keep(own), 6);
    REFUSED(foil_fill(copy, FOIL_VALUE(0)), "rewound");
    REFUSED(foil_fill(view, FOIL_VALUE(0)), "rewound");
    REFUSED(foil_fill(hits, FOIL_VALUE(0)), "rewound");
    {
        FOIL_POOL_SCOPE(pool, test_device());
        CHECK(pool);
        OK(foil_copy(FOIL_RESULT(&copy), a));
    }
    CHECK_INT(foil_array_count(copy), 0);
}

TEST(a_view_ends_with_a_device_that_closes_inside_its_scope) {
    foil_device *device;
    foil_array *a, *view;
    OK(foil_device_open(
        &(foil_device_desc){.backend = foil_device_get_info(test_device())->backend, .record = ""},
        &device));
    OK(foil_array_create(device, FOIL_F32, FOIL_SHAPE(4), &a));
    FOIL_ARRAY_SCOPE(device);
    OK(foil_array_slice(a, 0, 0, 2, 1, &view));
    CHECK_INT(foil_array_count(view), 2);
    foil_array_release(a);
    foil_device_close(device);
}

TEST(an_array_of_rank_0_serves_as_a_scalar) {
    foil_array *two = scalar_of(FOIL_I32, 2), *zero = scalar_of(FOIL_F32, 0);
    foil_array *half = scalar_of(FOIL_F32, 0.5), *x = VECTOR(FOIL_F32, 1, 2);
    foil_array *y = VECTOR(FOIL_F32, NAN, NAN), *made;
    OK(foil_axpby(y, FOIL_VALUE(two), x, FOIL_VALUE(zero)));
    OK(foil_axpby(y, FOIL_VALUE(1), x, FOIL_VALUE(half)));
    CHECK_HOLDS(y, 2, 4);
    OK(foil_parallel_for(
        test_device(), FOIL_SHAPE(2),
        "y(i) = two * y(i) + sqrt(half0 * 8) - max(half0, 0.0f) + floor(half0) + zero();",
        FOIL_INPUTS(y, two, zero, FOIL_AS("half0", half))));
    CHECK_HOLDS(y, 5.5, 9.5);
    OK(foil_scan_with(y, &(foil_reduce_desc){.inputs = FOIL_INPUTS(x), .init = FOIL_VALUE(half)}));
    CHECK_HOLDS(y, 1.5, 3.5);
    OK(foil_reduce_with(zero, &(foil_reduce_desc){.inputs = FOIL_INPUTS(slice(x, 0, 0, 0, 1)),
                                                  .op = FOIL_OP_MAX,
                                                  .init = FOIL_VALUE(two)}));
    CHECK_HOLDS(zero, 2);
    OK(foil_array_full(test_device(), FOIL_F32, FOIL_SHAPE(2), FOIL_VALUE(half), &made));
    FOIL_ALLOW_SCALAR_SCOPE();
    OK(foil_array_set(keep(made), FOIL_AT(1), FOIL_VALUE(two)));
    CHECK_HOLDS(made, 0.5, 2);
    OK(foil_array_range(test_device(), FOIL_F32, FOIL_VALUE(0), FOIL_VALUE(two), FOIL_VALUE(half),
                        &made));
    CHECK_HOLDS(keep(made), 0, 0.5, 1, 1.5);
    REFUSED(foil_axpby(y, FOIL_VALUE(x), x, FOIL_VALUE(0)), "`alpha` has shape (2)");
    REFUSED(foil_axpby(two, FOIL_VALUE(half), two, FOIL_VALUE(0)), "`alpha` is float32");
}

TEST(a_real_of_rank_0_scales_complex_elements) {
    foil_array *z = VECTOR(FOIL_C64, number_of(1, 2)), *two = scalar_of(FOIL_F16, 2);
    foil_array *unit = scalar_of(FOIL_C32, number_of(0, 1));
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(1), "z(i) = (two * z(i) - two) * unit;",
                         FOIL_INPUTS(z, two, unit)));
    CHECK_HOLDS(z, -4);
}

TEST(a_kernel_takes_an_array_of_rank_0_for_a_scalar) {
    foil_array *x = VECTOR(FOIL_F32, 1, 2), *factor = scalar_of(FOIL_F16, 3);
    const char *source =
        "kernel void scale(device float *x [[buffer(1)]], constant float &factor [[buffer(2)]],"
        "uint i [[thread_position_in_grid]]) { x[i] *= factor; }";
    OK(foil_launch_ndrange(&(foil_ndrange_desc){.pipeline = test_pipeline(source, "scale"),
                                                .range = FOIL_SHAPE(2),
                                                .inputs = FOIL_INPUTS(x, factor)}));
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(2), "x(i) = factor * x(i);",
                         FOIL_INPUTS(x, factor)));
    CHECK_HOLDS(x, 9, 18);
}

TEST(negative_axes_count_from_the_end) {
    foil_array *a = table(FOIL_F32), *view;
    CHECK_HOLDS(slice(a, -1, 1, 2, 1), 1, 5);
    OK(foil_array_permute(a, FOIL_AXES(-1, -2), &view));
    CHECK_FORM(keep(view), FOIL_F32, 3, 2);
    REFUSED(foil_reverse(a, a, FOIL_AXES(1, -1)), "axis 1 is listed twice");
    REFUSED(foil_array_select(a, -3, 0, &view), "axis -3 is out of range for rank 2");
    OK(foil_map(a, "in0", FOIL_INPUTS(foil_value_index(-1))));
    CHECK_HOLDS(a, 0, 1, 2, 0, 1, 2);
}
