#include "conformance/arrays/model.h"

#include <string.h>

static void check_formula(const sample *out, const sample *x, const sample *y) {
    OK(foil_map(out->array, "a * b + 1",
                FOIL_INPUTS(FOIL_AS("a", x->array), FOIL_AS("b", y->array))));
    for (int64_t i = 0; i < out->count; i++) {
        const foil_indices at = position_of(out->shape, i);
        out->values[i] = x->values[index_of(x->shape, at)] * y->values[index_of(y->shape, at)] + 1;
    }
    CHECK_VALUES(out->array, out->values);
}

/* Drops leading axes, and shortens others to 1. */
static foil_shape narrowed(foil_shape shape) {
    const int dropped = (int)random_below(shape.rank + 1);
    shape = foil_shape_of(shape.rank - dropped, shape.size + dropped);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = random_below(3) ? shape.size[axis] : 1;
    return shape;
}

TEST(a_formula_holds_for_every_type_length_and_layout) {
    seed(10);
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (is_worth_running(type, length)) {
                const sample a = make_sample(type, FOIL_SHAPE(length)),
                             b = make_sample(type, a.shape);
                check_formula(&a, &a, &b);
            }
        }
        for (int round = 0; round < 10; round++) {
            const sample out = make_scrambled(type, random_shape());
            const sample a = make_scrambled(type, narrowed(out.shape));
            const sample b = make_scrambled(type, narrowed(out.shape));
            check_formula(&out, &a, &b);
        }
    }
}

TEST(mixed_types_convert_as_in_numpy) {
    foil_array *u = VECTOR(FOIL_U32, 1, 4e9), *s = VECTOR(FOIL_I32, -2, 1);
    foil_array *wide = new_array(FOIL_I64, FOIL_SHAPE(2));
    OK(foil_map(wide, "u * s", FOIL_INPUTS(u, s)));
    CHECK_HOLDS(wide, -2, 4e9);
    foil_array *h = VECTOR(FOIL_F16, 0.5, 2), *b = VECTOR(usable(FOIL_BF16), 3, -1);
    foil_array *z = VECTOR(FOIL_C64, I, 3 + (4 * I));
    OK(foil_map(z, "max(h, b) * conj(z) / 2 + abs(z)", FOIL_INPUTS(h, b, z)));
    CHECK_CLOSE(z, ((number[]){1 - (1.5 * I), 8 - (4 * I)}), 1e-6);
}

TEST(the_result_of_a_broadcast_is_predicted) {
    const foil_type cases[][3] = {{FOIL_I8, FOIL_U8, FOIL_I16},    {FOIL_U16, FOIL_I32, FOIL_I32},
                                  {FOIL_U64, FOIL_I8, FOIL_F32},   {FOIL_BOOL, FOIL_U8, FOIL_U8},
                                  {FOIL_U8, FOIL_F16, FOIL_F16},   {FOIL_I16, FOIL_F16, FOIL_F32},
                                  {FOIL_F16, FOIL_BF16, FOIL_F32}, {FOIL_F32, FOIL_C32, FOIL_C64},
                                  {FOIL_F16, FOIL_C32, FOIL_C32}};
    foil_shape shape;
    foil_type type;
    for (int i = 0; i < FOIL_COUNT(cases); i++) {
        OK(foil_broadcast_result(FOIL_INPUTS(new_array(cases[i][0], FOIL_SHAPE(3, 1)),
                                             new_array(cases[i][1], FOIL_SHAPE(0)), 2),
                                 &shape, &type));
        CHECK_STR(name_of(type), name_of(cases[i][2]));
        CHECK(shape.rank == 2 && shape.size[0] == 3 && shape.size[1] == 0);
    }
    OK(foil_broadcast_result(FOIL_INPUTS(new_array(FOIL_F16, shape), 0.5), NULL, &type));
    CHECK_INT(type, FOIL_F16);
    OK(foil_broadcast_result(FOIL_INPUTS(new_array(FOIL_I8, shape), 0.5), NULL, &type));
    CHECK_INT(type, FOIL_F32);
}

TEST(scalars_indices_statements_and_a_preamble) {
    foil_array *out = new_array(FOIL_F32, FOIL_SHAPE(2, 2));
    for (int gain = 1; gain < 4; gain++) {
        const double bias = gain / 2.0;
        OK(foil_map_with(out, &(foil_map_desc){.preamble = "float twice(float x) { return 2 * x; }",
                                               .expression = "if (row == in3) return twice(gain);\n"
                                                             "return bias; // elsewhere",
                                               .inputs = FOIL_INPUTS(
                                                   gain, bias, FOIL_AS("row", foil_value_index(0)),
                                                   foil_value_index(1))}));
        CHECK_HOLDS(out, 2 * gain, bias, bias, 2 * gain);
    }
}

TEST(digit_separators_and_literals_are_not_taken_for_names) {
    foil_array *a = VECTOR(FOIL_I32, 1, 2);
    OK(foil_map(a, "in1 == true ? 1'000 * a : 0", FOIL_INPUTS(a, true)));
    CHECK_HOLDS(a, 1000, 2000);
}

TEST(an_input_that_overlaps_the_output_is_read_first) {
    foil_array *a, *diagonal;
    OK(foil_array_full(test_device(), FOIL_F32, FOIL_SHAPE(40, 40), FOIL_VALUE(-1), &a));
    OK(foil_array_view(keep(a),
                       &(foil_view_desc){.shape = FOIL_SHAPE(40), .strides = FOIL_STRIDES(41)},
                       &diagonal));
    OK(foil_map(a, "a * sign(diagonal)", FOIL_INPUTS(a, diagonal)));
    foil_array_release(diagonal);
    float sum;
    OK(foil_reduce_to_host(FOIL_OP_SUM, a, FOIL_F32, &sum));
    CHECK(sum == 1600);
}

/* With this many axes, the launch's table is also too long to pass inline. */
TEST(more_inputs_than_buffer_slots) {
    enum { INPUTS = 41 };
    seed(11);
    const foil_shape shapes[] = {FOIL_SHAPE(33), FOIL_SHAPE(2, 2, 2, 2, 2, 2, 2, 2)};
    for (int round = 0; round < FOIL_COUNT(shapes); round++) {
        foil_value values[INPUTS];
        const char *expression = "0";
        number *expected = new_numbers(count_of(shapes[round]));
        for (int n = 0; n < INPUTS; n++) {
            const sample input = make_scrambled(FOIL_I32, shapes[round]);
            values[n] = FOIL_VALUE(input.array);
            expression = test_format("%s + %d * in%d", expression, n + 1, n);
            for (int64_t i = 0; i < input.count; i++)
                expected[i] += (n + 1) * input.values[i];
        }
        foil_array *out = new_array(FOIL_I32, shapes[round]);
        OK(foil_map(out, expression, (foil_inputs){.count = INPUTS, .values = values}));
        CHECK_VALUES(out, expected);
    }
}

TEST(errors_name_the_input_or_point_into_the_text) {
    foil_array *out = VECTOR(FOIL_F32, 7, 7), *wide = VECTOR(FOIL_F32, 1, 2, 3);
    REFUSED(foil_map(out, "wide", FOIL_INPUTS(wide)), "`wide` has shape (3)");
    REFUSED(foil_map(out, "in0", FOIL_INPUTS(foil_value_index(1))), "axis 1");
    REFUSED(foil_map(out, "a", FOIL_INPUTS(FOIL_AS("a", 1), FOIL_AS("a", 2))), "`a`");
    REFUSED(foil_map(out, "1", FOIL_INPUTS(FOIL_AS("two words", 1))), "`two words`");
    REFUSED(foil_map(NULL, "1", FOIL_INPUTS(1)), "`out`");
    FAILS(foil_map(out, "out +\n  nowhere", FOIL_INPUTS(out)), FOIL_ERROR_COMPILE,
          "expression:2:3");
    CHECK(!strstr(foil_last_error(), "foil_array.metal"));
    FAILS(foil_map_with(out, &(foil_map_desc){.expression = "1", .preamble = "\nnonsense x;"}),
          FOIL_ERROR_COMPILE, "preamble:2:1");
    FAILS(foil_map(out, "if (out > 0) return 1;", FOIL_INPUTS(out)), FOIL_ERROR_COMPILE, "return");
    CHECK_HOLDS(out, 7, 7);
}

typedef struct {
    float place[3];
    uint8_t tag;
} particle;

static foil_type particle_type(void) {
    const foil_field fields[] = {FOIL_FIELD(particle, place, FOIL_F32),
                                 FOIL_FIELD(particle, tag, FOIL_U8)};
    foil_type type;
    OK(foil_type_struct(
        &(foil_struct_desc){
            .name = "particle", .size = sizeof(particle), .fields = fields, .field_count = 2},
        &type));
    return type;
}

TEST(structs_fill_map_and_compare_by_field) {
    foil_array *a = new_array(particle_type(), FOIL_SHAPE(2)), *b;
    CHECK_INT(particle_type(), foil_array_type(a));
    static const particle start = {{1, 2, -0.0F}, 7};
    OK(foil_fill(a, foil_value_element(particle_type(), &start)));
    OK(foil_array_clone(a, &b));
    foil_map_desc desc = {.preamble = "struct particle { packed_float3 place; uchar tag; };",
                          .expression = "a.place.z = 0; return a;",
                          .inputs = FOIL_INPUTS(a)};
    OK(foil_map_with(slice(keep(b), 0, 1, -1, -1), &desc));
    CHECK_TEXT(slice(b, 0, 0, 1, 1), "[particle(place=[1 2 0], tag=7)]");
    bool equal, identical;
    OK(foil_equal(a, b, &equal));
    OK(foil_identical(a, b, &identical));
    CHECK(equal && !identical);

    desc.preamble = "struct particle { float3 place; uchar tag; };";
    FAILS(foil_map_with(b, &desc), FOIL_ERROR_COMPILE, "layout of particle differs");
    desc.preamble = "struct particle { uchar tag; packed_float3 place; };";
    FAILS(foil_map_with(b, &desc), FOIL_ERROR_COMPILE, "`place` has offset 0");
    REFUSED(foil_fill(a, FOIL_VALUE(0)), "particle");
}

TEST(a_struct_is_aligned_for_its_fields) {
    const foil_field field = {"x", FOIL_F32, 0, sizeof(float)};
    const foil_struct_desc desc = {
        .name = "packed", .size = 4, .alignment = 1, .fields = &field, .field_count = 1};
    REFUSED(foil_type_struct(&desc, &(foil_type){0}), "`x` is not aligned");
}
