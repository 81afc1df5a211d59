/* Portable kernels: ranges, views, and parallel loops and reductions. */
#include "conformance/arrays/model.h"

static const char source[] =
    "#include <foil/kernel.h>\n"
    "#define PLACE uint3 group [[threadgroup_position_in_grid]], "
    "uint3 local [[thread_position_in_threadgroup]]\n"
    "template <int Rank>\n"
    "kernel void indices(constant foil::ndrange<Rank> &range, device long *groups,\n"
    "                    device long *locals, PLACE) {\n"
    "    const foil::item<Rank> item(range, group, local);\n"
    "    if (item.inside()) {\n"
    "        groups[item.global_linear()] = item.group_linear();\n"
    "        locals[item.global_linear()] = item.local_linear();\n"
    "    }\n"
    "}\n"
    "#define RANK(n) template [[host_name(\"indices\" #n)]] kernel decltype(indices<n>) "
    "indices<n>;\n"
    "RANK(0) RANK(1) RANK(2) RANK(5)\n"
    "kernel void scale(constant foil::ndrange<2> &range, constant foil::view<float, 2> &out,\n"
    "                  constant foil::view<const short, 2> &a, constant half &factor, PLACE) {\n"
    "    const foil::item<2> item(range, group, local);\n"
    "    if (item.inside())\n"
    "        out(item.global(0), item.global(1)) = a[item.global_linear()] * factor + a.size(1);\n"
    "}\n"
    "kernel void attend(constant foil::ndrange<1> &range, device int *out,\n"
    "                   threadgroup int *present, PLACE) {\n"
    "    const foil::item<1> item(range, group, local);\n"
    "    present[item.local(0)] = item.inside() ? 1 : 10;\n"
    "    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup);\n"
    "    int sum = 0;\n"
    "    for (long i = 0; i < item.group_size(0); i++) sum += present[i];\n"
    "    if (item.inside()) out[item.global(0)] = sum;\n"
    "}\n";

static void check_indices(foil_shape range, foil_shape group_size) {
    const sample groups = make_sample(FOIL_I64, range), locals = make_sample(FOIL_I64, range);
    OK(foil_launch_ndrange(&(foil_ndrange_desc){
        .pipeline = test_pipeline(source, test_format("indices%d", range.rank)),
        .range = range,
        .group_size = group_size,
        .inputs = FOIL_INPUTS(groups.array, locals.array)}));
    for (int64_t i = 0; i < groups.count; i++) {
        const foil_indices at = position_of(range, i);
        int64_t group = 0, local = 0;
        for (int axis = 0; axis < range.rank; axis++) {
            const int64_t size = group_size.size[axis];
            group = (group * ((range.size[axis] + size - 1) / size)) + (at.at[axis] / size);
            local = (local * size) + (at.at[axis] % size);
        }
        groups.values[i] = (double)group;
        locals.values[i] = (double)local;
    }
    CHECK_VALUES(groups.array, groups.values);
    CHECK_VALUES(locals.array, locals.values);
}

TEST(indices_are_row_major_at_any_rank) {
    check_indices(FOIL_SHAPE(), FOIL_SHAPE());
    EACH_LENGTH(length) {
        check_indices(FOIL_SHAPE(length), FOIL_SHAPE(48));
    }
    check_indices(FOIL_SHAPE(7, 33), FOIL_SHAPE(3, 8));
    check_indices(FOIL_SHAPE(3, 5, 4, 3, 7), FOIL_SHAPE(2, 2, 3, 2, 4));
}

TEST(views_carry_shape_and_strides) {
    seed(80);
    for (int round = 0; round < 10; round++) {
        const foil_shape shape = FOIL_SHAPE(1 + random_below(40), 1 + random_below(400));
        const sample a = make_scrambled(FOIL_I16, shape), out = make_scrambled(FOIL_F32, shape);
        OK(foil_launch_ndrange(
            &(foil_ndrange_desc){.pipeline = test_pipeline(source, "scale"),
                                 .range = shape,
                                 .inputs = FOIL_INPUTS(out.array, a.array, 0.5)}));
        for (int64_t i = 0; i < a.count; i++)
            out.values[i] = a.values[i] / 2 + (double)shape.size[1];
        CHECK_VALUES(out.array, out.values);
    }
}

TEST(padding_threads_reach_barriers) {
    foil_array *out = new_array(FOIL_I32, FOIL_SHAPE(5));
    OK(foil_launch_ndrange(
        &(foil_ndrange_desc){.pipeline = test_pipeline(source, "attend"),
                             .range = FOIL_SHAPE(5),
                             .group_size = FOIL_SHAPE(8),
                             .inputs = FOIL_INPUTS(out),
                             .arguments = &(foil_argument){.threadgroup_length = 32},
                             .argument_count = 1}));
    CHECK_HOLDS(out, 35, 35, 35, 35, 35);
}

TEST(a_launch_that_does_not_suit_the_kernel_is_refused) {
    NEED(FOIL_CAP_TYPE_REFLECTION);
    foil_array *floats = new_array(FOIL_F32, FOIL_SHAPE(2, 2)), *row = VECTOR(FOIL_F32, 1, 2);
    foil_ndrange_desc desc = {.pipeline = test_pipeline(source, "scale"), .range = FOIL_SHAPE(2)};
    REFUSED(foil_launch_ndrange(&desc), "ndrange<1>");
    desc.range = FOIL_SHAPE(2, 2);
    desc.inputs = FOIL_INPUTS(row);
    REFUSED(foil_launch_ndrange(&desc), "`out` has rank 1");
    desc.inputs = FOIL_INPUTS(floats, floats);
    REFUSED(foil_launch_ndrange(&desc), "`a` is float32");
    desc.group_size = FOIL_SHAPE(64, 64);
    REFUSED(foil_launch_ndrange(&desc), "`group_size`");
}

TEST(a_loop_visits_each_position_once) {
    seed(81);
    EACH_LENGTH(length) {
        const sample a = make_sample(FOIL_I32, FOIL_SHAPE(length));
        OK(foil_parallel_for(test_device(), a.shape, "in0(i) += i", FOIL_INPUTS(a.array)));
        for (int64_t i = 0; i < length; i++)
            a.values[i] += (double)i;
        CHECK_VALUES(a.array, a.values);
    }
    const sample a = make_scrambled(FOIL_I32, FOIL_SHAPE(2, 3, 4, 35));
    OK(foil_parallel_for(test_device(), a.shape,
                         "in0(i, j, k, i3) = ((i0 * 3 + j) * 4 + k) * 35 + i3;",
                         FOIL_INPUTS(a.array)));
    for (int64_t i = 0; i < a.count; i++)
        a.values[i] = (double)i;
    CHECK_VALUES(a.array, a.values);
}

TEST(a_range_may_start_anywhere_and_step_either_way) {
    foil_array *a = VECTOR(FOIL_I64, 0, 0, 0, 0, 0, 0);
    const int64_t base = INT64_C(1) << 40;
    OK(foil_parallel_for_with(test_device(),
                              &(foil_parallel_desc){.range = FOIL_SHAPE(3),
                                                    .start = FOIL_AT(base + 5),
                                                    .step = FOIL_AT(-2),
                                                    .body = "a(i - base) = i;",
                                                    .inputs = FOIL_INPUTS(a, base)}));
    CHECK_HOLDS(a, 0, base + 1, 0, base + 3, 0, base + 5);
    const int i = 1;
    REFUSED(foil_parallel_for(test_device(), FOIL_SHAPE(1), "a(i) = 0;", FOIL_INPUTS(a, i)), "`i`");
    FAILS(foil_parallel_for(test_device(), FOIL_SHAPE(1), "a(i) = j;", FOIL_INPUTS(a)),
          FOIL_ERROR_COMPILE, "body:1:8");
}

TEST(a_parallel_reduction_combines_its_terms_in_order) {
    seed(82);
    foil_array *out = new_array(FOIL_F32, FOIL_SHAPE(1));
    EACH_LENGTH(length) {
        const sample a = make_sample(FOIL_F32, FOIL_SHAPE(length));
        OK(foil_parallel_reduce(out, FOIL_OP_SUM, a.shape, "in0(i) * (i % 2)",
                                FOIL_INPUTS(a.array)));
        number sum = 0;
        for (int64_t i = 1; i < length; i += 2)
            sum += a.values[i];
        CHECK_VALUES(out, &sum);
    }
    OK(foil_parallel_reduce_with(
        out,
        &(foil_parallel_desc){.range = FOIL_SHAPE(70, 90), .body = "i * 100 + j", .combine = "b"}));
    CHECK_HOLDS(out, 6989);
}

TEST(a_fault_in_a_body_is_reported_at_its_line) {
    NEED(FOIL_CAP_CHECKS);
    test_set_option("checks", "default");
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    foil_array *a = VECTOR(FOIL_I32, 0, 0);
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(3), "\n\na(i) = 1;", FOIL_INPUTS(a)));
    int32_t values[2];
    FAILS(foil_array_to_host(a, values, sizeof values), FOIL_ERROR_FAULT, "body:3:");
}

TEST(atomics_serve_many_positions) {
    seed(70);
    const foil_type types[] = {FOIL_I32, FOIL_F32, FOIL_U32};
    for (int n = 0; n < (test_is_full() ? 3 : 2); n++) {
        const sample values = make_scrambled(types[n], FOIL_SHAPE(1025));
        foil_array *x = values.array;
        foil_array *found = VECTOR(types[n], 0, 5, 5, 2000, 0);
        number sum = 0, least = 5, greatest = 5;
        for (int64_t i = 0; i < values.count; i++) {
            sum += values.values[i];
            least = fmin(creal(least), creal(values.values[i]));
            greatest = fmax(creal(greatest), creal(values.values[i]));
        }
        OK(foil_parallel_for(
            test_device(), values.shape,
            "found.atomic(0) += x(i);"
            "found.atomic(1).fetch_min(x(i)); found.atomic(2).fetch_max(x(i));"
            "if (found.atomic(4).compare_exchange(0, 7) != 0) found.atomic(3) -= 1;",
            FOIL_INPUTS(x, found)));
        CHECK_HOLDS(found, sum, least, greatest, 2000 - 1024, 7);
    }
    foil_array *wide = VECTOR(FOIL_I64, 0);
    FAILS(
        foil_parallel_for(test_device(), FOIL_SHAPE(1), "wide.atomic(0) += 1;", FOIL_INPUTS(wide)),
        FOIL_ERROR_COMPILE, "atomics need a writable array of int32, uint32 or float32");
}

TEST(a_plain_sum_from_many_positions_is_a_race) {
    NEED(FOIL_CAP_CHECKS);
    test_set_option("checks", "all");
    foil_array *total = VECTOR(FOIL_F32, 0);
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(300), "total.atomic(0) += 1;",
                         FOIL_INPUTS(total)));
    CHECK_HOLDS(total, 300);
    test_expect_report(FOIL_CHECK_RACE);
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(300), "\ntotal(0) += 1;", FOIL_INPUTS(total)));
    FAILS(foil_device_wait(test_device()), FOIL_ERROR_FAULT, "body:2:");
}

TEST(an_index_that_leaves_its_axis_is_reported_under_all) {
    NEED(FOIL_CAP_CHECKS);
    static const char *const cases[][2] = {
        {"b(i, j) = a(i, j + 1);",
         "body:1:11: error: [out-of-bounds] index 3 is outside axis 1, whose size is 3"},
        {"b(i, j) = a.load(i - 1, j);", "index -1 is outside axis 0, whose size is 2"},
        {"b(i, j) = a[6];", "index 6 is outside the view, which has 6 elements"}};
    foil_array *a = slice(make_sample(FOIL_F32, FOIL_SHAPE(4, 3)).array, 0, 1, 3, 1);
    foil_array *b = new_array(FOIL_F32, FOIL_SHAPE(2, 3));
    test_set_option("checks", "default");
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(2, 3), cases[0][0], FOIL_INPUTS(a, b)));
    OK(foil_device_wait(test_device()));
    test_set_option("checks", "all");
    OK(foil_parallel_for(test_device(), FOIL_SHAPE(2, 3), "b(i, j) = j < 2 ? a(i, j + 1) : a[5];",
                         FOIL_INPUTS(a, b)));
    OK(foil_device_wait(test_device()));
    test_expect_report(FOIL_CHECK_OUT_OF_BOUNDS);
    for (int n = 0; n < FOIL_COUNT(cases); n++) {
        OK(foil_parallel_for(test_device(), FOIL_SHAPE(2, 3), cases[n][0], FOIL_INPUTS(a, b)));
        FAILS(foil_device_wait(test_device()), FOIL_ERROR_FAULT, cases[n][1]);
    }
}
