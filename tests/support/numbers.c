#include "conformance/harness/test.h"
#include "support/number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static const char *print(double value, number_format format) {
    return number_print(value, format, test_alloc(NUMBER_TEXT_SIZE));
}

TEST(half_follows_ieee_754) {
    CHECK_INT(half_from_double(1), 0x3c00);
    CHECK_INT(half_from_double(-2), 0xc000);
    CHECK_INT(half_from_double(65519.99), 0x7bff);
    CHECK_INT(half_from_double(65520), 0x7c00);
    CHECK_INT(half_from_double(1e300), 0x7c00);
    CHECK_INT(half_from_double(0x1p-24), 1);
    CHECK_INT(half_from_double(0x1p-25), 0);
    CHECK_INT(half_from_double(1 + 0x1p-11), 0x3c00);
    CHECK_INT(half_from_double(1 + 0x3p-11), 0x3c02);
    CHECK(isnan(half_to_float(half_from_double(NAN))));
    CHECK_INT(bfloat_from_double(1 + 0x1p-8 + 0x1p-40), 0x3f81);
    CHECK(bfloat_to_float(0xc040) == -3);
}

TEST(every_short_float_reads_back) {
    for (number_format format = NUMBER_HALF; format <= NUMBER_BFLOAT; format++)
        for (uint64_t bits = 0; bits < 0x10000; bits += test_is_full() ? 1 : 7) {
            char text[NUMBER_TEXT_SIZE];
            double value = number_decode(bits, format), back = 0;
            if (isnan(value))
                continue;
            CHECK(number_parse_double(number_print(value, format, text), &back));
            CHECK_INT(number_encode(back, format), bits);
        }
}

TEST(printing_is_shortest) {
    CHECK_STR(print(0.1F, NUMBER_FLOAT), "0.1");
    CHECK_STR(print(0.1, NUMBER_HALF), "0.1");
    CHECK_STR(print(100, NUMBER_FLOAT), "100");
    CHECK_STR(print(65504, NUMBER_HALF), "65504");
    CHECK_STR(print(-0.0, NUMBER_FLOAT), "-0");
    CHECK_STR(print(1e20, NUMBER_FLOAT), "1e+20");
    CHECK_STR(print(FLT_MAX, NUMBER_FLOAT), "3.4028235e+38");
    CHECK_STR(print(0x1p-149, NUMBER_FLOAT), "1e-45");
    CHECK_STR(print(0x1p-44, NUMBER_DOUBLE), "5.684341886080802e-14");
    CHECK_STR(print(-INFINITY, NUMBER_HALF), "-inf");
    CHECK_STR(print(-NAN, NUMBER_FLOAT), "nan");
}

TEST(the_rounding_mode_is_ignored_and_kept) {
    double value = 0;
    REQUIRE(fesetround(FE_DOWNWARD) == 0);
    CHECK(number_parse_double("0.1", &value));
    CHECK_INT(fegetround(), FE_DOWNWARD);
    (void)fesetround(FE_TONEAREST);
    CHECK_INT(number_encode(value, NUMBER_DOUBLE), 0x3fb999999999999a);
}

TEST(parsing_takes_the_whole_string) {
    double real;
    int64_t whole;
    uint64_t natural;
    CHECK(!number_parse_double("", &real) && !number_parse_double("1x", &real));
    CHECK(!number_parse_double("1e999", &real));
    CHECK(number_parse_int64(" -9223372036854775808 ", &whole) && whole == INT64_MIN);
    CHECK(!number_parse_int64("9223372036854775808", &whole));
    CHECK(number_parse_int64("010", &whole) && whole == 10);
    CHECK(number_parse_uint64("0xFFffffffffffffff", &natural) && natural == UINT64_MAX);
    CHECK(!number_parse_uint64("-1", &natural) && !number_parse_uint64("1.5", &natural));
    CHECK(number_parse_bytes("3M", &whole) && whole == 3 << 20);
    CHECK(number_parse_bytes("2 KiB", &whole) && whole == 2048);
    CHECK(!number_parse_bytes("1T", &whole) && !number_parse_bytes("9999999999G", &whole));
}
