/* Computing with unions. In the host's model NAN stands for missing, and propagates as that does.
 */
#include "conformance/arrays/model.h"

TEST(arithmetic_propagates_missing) {
    seed(80);
    EACH_TYPE(type) {
        for (int round = 0; round < 4 && is_usual(type) && type != FOIL_BOOL; round++) {
            const sample left = make_gappy(type, random_shape());
            const sample right =
                round % 2 ? make_gappy(type, left.shape) : make_scrambled(type, left.shape);
            foil_array *a = left.array, *b = right.array, *c;
            OK(foil_map(FOIL_RESULT_AS(foil_array_type(a), &c), "2 * a - b", FOIL_INPUTS(a, b)));
            for (int64_t i = 0; i < left.count; i++) {
                const number value = (2 * left.values[i]) - right.values[i];
                left.values[i] = is_gap(value) ? NAN : cast(type, value);
            }
            CHECK_VALUES(keep(c), left.values);
        }
    }
}

TEST(a_result_has_the_members_that_it_may_hold) {
    foil_array *a = COLUMN(4, NAN, -9), *c;
    OK(foil_map(FOIL_RESULT(&c), "-a % 5", FOIL_INPUTS(a)));
    CHECK_FORM(keep(c), foil_array_type(a), 3);
    CHECK_TEXT(c, "[     -4 missing       4]");
    OK(foil_map(FOIL_RESULT(&c), "max(sqrt(abs(a)), 2.5f) + pow(2, clamp(a, 0, 1))",
                FOIL_INPUTS(a)));
    CHECK_FORM(keep(c), UNION(FOIL_MISSING, FOIL_F32), 3);
    CHECK_CLOSE(c, ((number[]){4.5, NAN, 4}), 1e-6);
    OK(foil_map(FOIL_RESULT(&c), "a > 0", FOIL_INPUTS(a)));
    CHECK_FORM(keep(c), UNION(FOIL_MISSING, FOIL_BOOL), 3);
    CHECK_HOLDS(c, 1, NAN, 0);
    OK(foil_map(FOIL_RESULT(&c), "coalesce(a + foil::missing(), a / 8.0f, 7)", FOIL_INPUTS(a)));
    CHECK_FORM(keep(c), FOIL_F32, 3);
    CHECK_HOLDS(c, 0.5, 7, -1.125);
    FAILS(foil_map(c, "a + 1", FOIL_INPUTS(a)), FOIL_ERROR_COMPILE, "use coalesce");
    CHECK_HOLDS(c, 0.5, 7, -1.125);
}

TEST(each_member_computes_in_its_own_type) {
    const struct {
        int32_t whole;
        float fraction;
        int32_t unused;
        uint8_t selectors[3];
    } data = {16777216, 0.5F, 0, {1, 2, 0}};
    foil_array *a = array_from(UNION(FOIL_NOTHING, FOIL_I32, FOIL_F32), FOIL_SHAPE(3), &data), *c;
    OK(foil_map(FOIL_RESULT(&c), "a + 1", FOIL_INPUTS(a)));
    CHECK_FORM(keep(c), foil_array_type(a), 3);
    CHECK_HOLDS(c, 16777217, 1.5, NAN);
    OK(foil_drop_empty(a, &c));
    CHECK_FORM(keep(c), UNION(FOIL_I32, FOIL_F32), 2);
    CHECK_HOLDS(c, 16777216, 0.5);
}

TEST(a_negative_integer_keeps_its_sign_beside_an_unsigned_one) {
    foil_array *u = column_of(FOIL_U32, NUMBERS(1, NAN, 4000000000)), *c;
    foil_array *wide = column_of(FOIL_U64, NUMBERS(1, 2, 0x1p63)), *n = COLUMN(-1, -1, -2);
    OK(foil_map(FOIL_RESULT(&c), "(u > n) & (n < wide) & (wide != n) & (wide > 0)",
                FOIL_INPUTS(u, wide, n)));
    CHECK_HOLDS(keep(c), 1, NAN, 1);
    OK(foil_map(FOIL_RESULT(&c), "coalesce(u, -1) + coalesce(min(u, n) + u / n, 0)",
                FOIL_INPUTS(u, n)));
    CHECK_HOLDS(keep(c), -1, -1, 1999999998);
    OK(foil_map(FOIL_RESULT(&c), "max(u << 1, u)", FOIL_INPUTS(u)));
    CHECK_FORM(keep(c), foil_array_type(u), 3);
    CHECK_HOLDS(c, 2, NAN, 4000000000);
}

TEST(a_preamble_may_have_functions_of_the_same_names) {
    foil_array *a = COLUMN(1, NAN), *c;
    OK(foil_map_with(
        FOIL_RESULT(&c),
        &(foil_map_desc){
            .preamble = "template <typename T> float coalesce(T x) { return x.number_or(7.0f); }"
                        "template <typename T> float sign(T x) { return 100; }",
            .expression = "coalesce(ldexp(a, 2)) + sign(a)",
            .inputs = FOIL_INPUTS(a)}));
    CHECK_HOLDS(keep(c), 104, 107);
}

TEST(logic_is_three_valued) {
    foil_array *a = column_of(FOIL_BOOL, NUMBERS(0, 0, 0, 1, 1, 1, NAN, NAN, NAN));
    foil_array *b = column_of(FOIL_BOOL, NUMBERS(0, 1, NAN, 0, 1, NAN, 0, 1, NAN));
    foil_array *c = new_array(foil_array_type(a), FOIL_SHAPE(9));
    OK(foil_map(c, "a & b", FOIL_INPUTS(a, b)));
    CHECK_HOLDS(c, 0, 0, 0, 0, 1, NAN, 0, NAN, NAN);
    OK(foil_map(c, "~(a | b)", FOIL_INPUTS(a, b)));
    CHECK_HOLDS(c, 1, 0, NAN, 0, 0, 0, NAN, 0, NAN);
}

TEST(a_loop_body_computes_with_elements) {
    foil_array *a = COLUMN(1, NAN, 3), *b = COLUMN(5, 5, NAN);
    OK(foil_parallel_for(
        test_device(), FOIL_SHAPE(3),
        "a(i) *= 2; if (a(i) > 3 || a(i).is_empty()) b(i) = coalesce(b(i), 0) + a(i);",
        FOIL_INPUTS(a, b)));
    CHECK_HOLDS(a, 2, NAN, 6);
    CHECK_HOLDS(b, 5, NAN, 6);
}

TEST(a_reduction_skips_the_terms_that_are_empty) {
    foil_array *a = COLUMN(2, NAN, 5), *b = VECTOR(FOIL_I32, 3, 1, 2), *total;
    foil_reduce_desc products = {.expression = "a * b", .inputs = FOIL_INPUTS(a, b)};
    int64_t found;
    OK(foil_reduce_with(FOIL_TO_HOST(&found), &products));
    CHECK_INT(found, 16);
    products.op = FOIL_OP_MIN;
    OK(foil_reduce_with(FOIL_TO_HOST(&found), &products));
    CHECK_INT(found, 6);
    OK(foil_reduce_with(FOIL_RESULT_AS(foil_array_type(a), &total), &products));
    CHECK_TEXT(keep(total), "missing");
}

TEST(dot_and_norm_skip_empty_members) {
    foil_array *a = COLUMN(3, NAN, -4);
    double found;
    OK(foil_dot(FOIL_TO_HOST(&found), a, VECTOR(FOIL_F32, 2, INFINITY, 1)));
    CHECK(found == 2);
    OK(foil_norm(FOIL_TO_HOST(&found), a, 1, FOIL_ALL_AXES));
    CHECK(found == 7);
}

TEST(empty_members_are_replaced_or_dropped) {
    seed(81);
    EACH_TYPE(type) {
        for (int round = 0; round < 3 && is_usual(type); round++) {
            const sample a = make_gappy(type, random_shape()),
                         other = make_scrambled(type, a.shape);
            number *kept = new_numbers(a.count);
            int64_t count = 0;
            for (int64_t i = 0; i < a.count; i++)
                if (!is_gap(a.values[i]))
                    kept[count++] = other.values[i] = a.values[i];
            foil_array *out;
            OK(foil_coalesce(FOIL_RESULT(&out), a.array, FOIL_VALUE(other.array)));
            CHECK(has_form(keep(out), type, a.shape));
            CHECK_VALUES(out, other.values);
            OK(foil_drop_empty(a.array, &out));
            CHECK_FORM(keep(out), type, count);
            CHECK_VALUES(out, kept);
        }
    }
}

TEST(a_fallback_may_be_a_scalar_or_empty_itself) {
    foil_array *a = COLUMN(1, NAN, NAN), *b = COLUMN(7, 8, NAN), *out;
    OK(foil_coalesce(FOIL_RESULT(&out), a, FOIL_VALUE(b)));
    CHECK_TEXT(keep(out), "[      1       8 missing]");
    OK(foil_coalesce(FOIL_RESULT(&out), a, FOIL_VALUE(0.5)));
    CHECK_FORM(keep(out), FOIL_F32, 3);
    REFUSED(foil_coalesce(out, a, FOIL_VALUE(b)), "`fallback`");
    REFUSED(foil_coalesce(a, a, FOIL_VALUE(0.5)), "`fallback` is 0.5");
    REFUSED(foil_coalesce(out, COLUMN(1), FOIL_VALUE(0)), "`out` has shape (3)");
    CHECK_HOLDS(out, 1, 0.5, 0.5);
    OK(foil_drop_empty(slice(a, 0, 1, 3, 1), &out));
    CHECK_FORM(keep(out), FOIL_I32, 0);
    REFUSED(foil_drop_empty(new_array(UNION(FOIL_MISSING), FOIL_SHAPE(1)), &out), "only empty");
}
