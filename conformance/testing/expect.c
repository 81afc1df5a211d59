/* <foil/testing.h> */
#include "conformance/harness/conformance.h"

#include <math.h>

static foil_status expect_float(float actual, float expected, const foil_tolerance *limits) {
    return foil_expect(&(foil_expect_desc){.scalar = FOIL_SCALAR_FLOAT,
                                           .actual = &actual,
                                           .expected = &expected,
                                           .count = 1,
                                           .tolerance = limits});
}

TEST(floats_agree_within_each_kind_of_tolerance) {
    const foil_tolerance exact = {0}, relative = {.rtol = 0.25}, absolute = {.atol = 0.5};
    OK(expect_float(1 + 0x4p-23F, 1, NULL));
    FAILS(expect_float(1 + 0x5p-23F, 1, NULL), FOIL_ERROR_MISMATCH, "5 ULP");
    FAILS(expect_float(1 + 0x1p-23F, 1, &exact), FOIL_ERROR_MISMATCH, "1.0000001, expected 1");
    OK(expect_float(3, 4, &relative));
    FAILS(expect_float(4, 3, &relative), FOIL_ERROR_MISMATCH, "4, expected 3");
    OK(expect_float(0.5F, 0, &absolute));
    OK(expect_float(NAN, -NAN, &exact));
    OK(expect_float(-0.0F, 0, &exact));
    FAILS(expect_float(NAN, 0, &absolute), FOIL_ERROR_MISMATCH, "nan, expected 0");
    FAILS(expect_float(0, INFINITY, &relative), FOIL_ERROR_MISMATCH, "expected inf");
}

TEST(a_buffer_of_integers_must_be_equal) {
    const int16_t stored[] = {1, 2, 3, 4, 5, 6, 7, -8}, other[] = {1, 0, 0, 0, 0, 0, 0, 0};
    foil_buffer *buffer = test_buffer(stored, sizeof stored);
    OK(foil_expect_buffer(buffer, FOIL_SCALAR_SHORT, stored, sizeof stored, NULL));
    OK(foil_expect_buffer(buffer, FOIL_SCALAR_SHORT, other, sizeof other[0], NULL));
    FAILS(foil_expect_buffer(buffer, FOIL_SCALAR_SHORT, other, sizeof other,
                             &(foil_tolerance){.atol = 100}),
          FOIL_ERROR_MISMATCH, "7 of 8 values:\n  buffer[1] = 2, expected 0\n");
    FAILS(foil_expect_buffer(buffer, FOIL_SCALAR_SHORT, stored, 3, NULL), FOIL_ERROR_INVALID,
          "3 bytes");
    FAILS(foil_expect_buffer(NULL, FOIL_SCALAR_SHORT, stored, 2, NULL), FOIL_ERROR_INVALID, "NULL");
    FAILS(foil_expect_buffer(buffer, FOIL_SCALAR_SHORT, NULL, 2, NULL), FOIL_ERROR_INVALID, "NULL");
}

TEST(an_array_mismatch_gives_its_position) {
    const float stored[] = {1, 2, 3, 4, 5, 6}, other[] = {1, 2, 3, 4, 5, 7};
    foil_array *real = NULL, *pairs = NULL;
    OK(foil_array_from_host(test_device(), FOIL_F32, FOIL_SHAPE(2, 3), stored, &real));
    OK(foil_array_from_host(test_device(), FOIL_C64, FOIL_SHAPE(3), stored, &pairs));
    CHECK(FOIL_PASSES(foil_expect_array(real, stored, sizeof stored, NULL)));
    FAILS(foil_expect_array(real, other, sizeof other, NULL), FOIL_ERROR_MISMATCH, "[1, 2] = 6");
    FAILS(foil_expect_array(pairs, other, sizeof other, NULL), FOIL_ERROR_MISMATCH, "[2, 1] = 6");
    FAILS(foil_expect_array(real, other, 4, NULL), FOIL_ERROR_INVALID, "24 bytes");
    foil_array_release(real);
    foil_array_release(pairs);
}
