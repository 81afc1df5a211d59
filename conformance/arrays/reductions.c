/* Reductions and scans. */
#include "conformance/arrays/model.h"

static number apply(foil_op op, number a, number b) {
    const int64_t x = (int64_t)creal(a), y = (int64_t)creal(b);
    switch (op) {
    case FOIL_OP_PRODUCT: return a * b;
    case FOIL_OP_MIN: return fmin(creal(a), creal(b));
    case FOIL_OP_MAX: return fmax(creal(a), creal(b));
    case FOIL_OP_AND:
    case FOIL_OP_ALL: return (double)(x & y);
    case FOIL_OP_OR:
    case FOIL_OP_ANY: return (double)(x | y);
    case FOIL_OP_XOR: return (double)(x ^ y);
    default: return a + b;
    }
}

/* Sums of these small integers are exact in float32, in any order. */
static void check_fold(const sample *a, foil_op op, foil_type type, foil_indices axes) {
    const foil_shape across = shape_across(a->shape, axes), along = shape_along(a->shape, axes);
    number *totals = new_numbers(count_of(across)), *running = new_numbers(a->count);
    for (int64_t i = 0; i < a->count; i++) {
        const foil_indices at = position_of(a->shape, i);
        const number term = op >= FOIL_OP_ANY ? a->values[i] != 0 : a->values[i];
        number *total = &totals[index_of(across, at)];
        running[i] = *total = index_of(along, at) == 0 ? term : apply(op, *total, term);
    }
    foil_array *reduced = new_array(type, across), *scanned = new_array(type, a->shape);
    OK(foil_reduce(reduced, op, a->array, axes));
    OK(foil_scan(scanned, op, a->array, axes));
    CHECK_VALUES(reduced, totals);
    CHECK_VALUES(scanned, running);
}

TEST(sums_and_extremes_hold_for_every_type_and_length) {
    seed(20);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (!is_worth_running(type, length))
                continue;
            const sample a = make_sample(type, FOIL_SHAPE(length));
            check_fold(&a, FOIL_OP_SUM, type, FOIL_ALL_AXES);
            if (length > 0 && !is_complex(type))
                check_fold(&a, length % 4 == 1 ? FOIL_OP_MIN : FOIL_OP_MAX, type, FOIL_ALL_AXES);
        }
    }
}

TEST(every_operator_holds_along_random_axes_of_random_views) {
    seed(21);
    for (int round = 0; round < 200; round++) {
        const foil_op op = (foil_op)(round % (FOIL_OP_COUNT + 1));
        const sample a = make_scrambled(FOIL_I32, random_shape());
        for (int64_t i = 0; i < a.count && op == FOIL_OP_PRODUCT; i++)
            a.values[i] = i == a.count / 2 ? 3 : creal(a.values[i]) < 0 ? -1 : 1;
        upload(&a);
        check_fold(&a, op, op >= FOIL_OP_ANY ? FOIL_I64 : FOIL_I32, random_axes(a.shape.rank));
    }
}

TEST(long_lines_fold_in_parts_whichever_way_they_lie) {
    seed(22);
    const foil_shape shapes[] = {FOIL_SHAPE(700, 45), FOIL_SHAPE(3, 9000), FOIL_SHAPE(9000, 3)};
    for (int i = 0; i < FOIL_COUNT(shapes); i++) {
        const sample a = make_sample(FOIL_F32, shapes[i]), b = make_scrambled(FOIL_F32, shapes[i]);
        check_fold(&a, FOIL_OP_SUM, FOIL_F32, FOIL_AXES(0));
        check_fold(&a, FOIL_OP_SUM, FOIL_F32, FOIL_AXES(1));
        check_fold(&b, FOIL_OP_SUM, FOIL_F32, FOIL_ALL_AXES);
    }
}

static void check_composition(foil_shape shape, foil_indices axes) {
    const int64_t count = count_of(shape);
    const foil_shape across = shape_across(shape, axes);
    const affine init = {3, 5};
    affine *maps = test_alloc((size_t)(count + 1) * sizeof(affine));
    affine *before = test_alloc((size_t)(count + 1) * sizeof(affine));
    affine *totals = test_alloc((size_t)count_of(across) * sizeof(affine));
    for (int64_t i = 0; i < count_of(across); i++)
        totals[i] = init;
    for (int64_t i = 0; i < count; i++) {
        maps[i] = (affine){(uint32_t)(1 + (2 * random_below(99))), (uint32_t)random_below(99)};
        affine *total = &totals[index_of(across, position_of(shape, i))];
        before[i] = *total;
        *total =
            (affine){total->scale * maps[i].scale, (total->shift * maps[i].scale) + maps[i].shift};
    }
    foil_array *a = array_from(affine_type(), shape, maps), *out = new_array(affine_type(), across);
    foil_reduce_desc desc = {.inputs = FOIL_INPUTS(a),
                             .axes = axes,
                             .combine = "affine{a.scale * b.scale, a.shift * b.scale + b.shift}",
                             .init = foil_value_element(affine_type(), &init)};
    OK(foil_reduce_with(out, &desc));
    CHECK_BYTES(out, totals);
    desc.exclusive = true;
    OK(foil_scan_with(a, &desc));
    CHECK_BYTES(a, before);
}

TEST(an_operator_that_does_not_commute_keeps_its_order) {
    seed(23);
    EACH_LENGTH(length) {
        check_composition(FOIL_SHAPE(length), FOIL_ALL_AXES);
    }
    check_composition(FOIL_SHAPE(600, 40), FOIL_AXES(0));
    for (int round = 0; round < 40; round++) {
        const foil_shape shape = random_shape();
        check_composition(shape, random_axes(shape.rank));
    }
}

TEST(init_is_applied_once_and_is_not_assumed_neutral) {
    foil_array *ones, *out = new_array(FOIL_I32, FOIL_SHAPE());
    OK(foil_array_ones(test_device(), FOIL_I32, FOIL_SHAPE(10000), &ones));
    OK(foil_reduce_with(
        out, &(foil_reduce_desc){.inputs = FOIL_INPUTS(keep(ones)), .init = FOIL_VALUE(100)}));
    CHECK_HOLDS(out, 10100);
    foil_array *a = VECTOR(FOIL_I32, 3, 4, 5);
    OK(foil_scan_with(a, &(foil_reduce_desc){
                             .inputs = FOIL_INPUTS(a), .op = FOIL_OP_PRODUCT, .exclusive = true}));
    CHECK_HOLDS(a, 1, 3, 12);
}

TEST(empty_reductions_give_an_identity_or_need_init) {
    foil_array *empty = new_array(FOIL_I32, FOIL_SHAPE(2, 0)), *out = VECTOR(FOIL_I32, 7, 7);
    REFUSED(foil_reduce(out, FOIL_OP_MAX, empty, FOIL_AXES(1)), "`init`");
    CHECK_HOLDS(out, 7, 7);
    const int identities[][2] = {{FOIL_OP_SUM, 0}, {FOIL_OP_PRODUCT, 1}, {FOIL_OP_AND, -1},
                                 {FOIL_OP_ANY, 0}, {FOIL_OP_ALL, 1},     {FOIL_OP_COUNT, 0}};
    for (int i = 0; i < FOIL_COUNT(identities); i++) {
        OK(foil_reduce(out, (foil_op)identities[i][0], empty, FOIL_AXES(1)));
        CHECK_HOLDS(out, identities[i][1], identities[i][1]);
    }
    OK(foil_reduce_with(out, &(foil_reduce_desc){.inputs = FOIL_INPUTS(empty),
                                                 .axes = FOIL_AXES(1),
                                                 .op = FOIL_OP_MIN,
                                                 .init = FOIL_VALUE(4)}));
    CHECK_HOLDS(out, 4, 4);
    OK(foil_reduce(new_array(FOIL_I32, FOIL_SHAPE(0)), FOIL_OP_MIN, empty, FOIL_AXES(0)));
}

TEST(extremes_propagate_nan_and_order_zeros) {
    foil_array *min = new_array(FOIL_F32, FOIL_SHAPE()), *max = new_array(FOIL_F32, FOIL_SHAPE());
    OK(foil_extrema(min, max, VECTOR(FOIL_F32, 1, NAN, -INFINITY), FOIL_ALL_AXES));
    CHECK_HOLDS(min, NAN);
    CHECK_HOLDS(max, NAN);
    OK(foil_extrema(min, max, VECTOR(FOIL_F32, 0.0, -0.0, 0.0), FOIL_ALL_AXES));
    CHECK_TEXT(min, "-0");
    CHECK_TEXT(max, "0");
    OK(foil_extrema(min, max, VECTOR(FOIL_F32, -3, -5), FOIL_ALL_AXES));
    CHECK_HOLDS(max, -3);
    uint64_t largest;
    OK(foil_reduce_to_host(FOIL_OP_MAX, VECTOR(FOIL_U64, 1, 0x1p63), FOIL_U64, &largest));
    CHECK(largest == UINT64_C(1) << 63);
}

TEST(a_mapped_sum_widens_into_a_transposed_output) {
    seed(24);
    const sample a = make_sample(FOIL_I16, FOIL_SHAPE(3, 2, 10));
    foil_array *out;
    OK(foil_array_permute(new_array(FOIL_I16, FOIL_SHAPE(2, 3)), FOIL_AXES(), &out));
    OK(foil_reduce_with(keep(out), &(foil_reduce_desc){.expression = "in0 * in0",
                                                       .inputs = FOIL_INPUTS(a.array),
                                                       .axes = FOIL_AXES(2)}));
    number expected[6] = {0};
    for (int64_t i = 0; i < a.count; i++)
        expected[i / 10] += a.values[i] * a.values[i];
    CHECK_VALUES(out, expected);
    int64_t sum;
    OK(foil_reduce_to_host(FOIL_OP_SUM, VECTOR(FOIL_I16, 30000, 30000), FOIL_I64, &sum));
    CHECK_INT(sum, 60000);
}

TEST(bad_reductions_are_refused) {
    foil_array *a = VECTOR(FOIL_F32, 1, 2), *z = VECTOR(FOIL_C64, 1), *out = VECTOR(FOIL_F32, 7);
    REFUSED(foil_reduce(out, FOIL_OP_SUM, a, FOIL_AXES(1)), "axis 1");
    REFUSED(foil_reduce(a, FOIL_OP_SUM, a, FOIL_AXES(0)), "`out`");
    REFUSED(foil_scan(out, FOIL_OP_SUM, a, FOIL_AXES(0)), "`out`");
    REFUSED(foil_reduce(out, FOIL_OP_XOR, a, FOIL_ALL_AXES), "integers");
    REFUSED(foil_reduce(z, FOIL_OP_MIN, z, FOIL_ALL_AXES), "complex");
    REFUSED(foil_reduce(out, FOIL_OP_SUM, z, FOIL_ALL_AXES), "convert");
    REFUSED(foil_reduce(out, (foil_op)10, a, FOIL_ALL_AXES), "`op`");
    REFUSED(foil_reduce(out, FOIL_OP_SUM, NULL, FOIL_ALL_AXES), "`array`");
    FAILS(foil_reduce_with(out, &(foil_reduce_desc){.inputs = FOIL_INPUTS(a), .combine = "a + c"}),
          FOIL_ERROR_COMPILE, "combine:1:5");
    CHECK_HOLDS(out, 7);
}
