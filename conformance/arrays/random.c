#include "conformance/arrays/model.h"

#include <string.h>

/* Philox4x32-10, as Salmon et al. define it. */
static void philox(uint64_t counter, uint64_t key, uint32_t words[4]) {
    memcpy(words, (uint32_t[]){(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0}, 16);
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t even = words[0] * UINT64_C(0xD2511F53),
                       odd = words[2] * UINT64_C(0xCD9E8D57);
        words[0] = (uint32_t)(odd >> 32) ^ words[1] ^ ((uint32_t)key + (round * 0x9E3779B9));
        words[2] =
            (uint32_t)(even >> 32) ^ words[3] ^ ((uint32_t)(key >> 32) + (round * 0xBB67AE85));
        words[1] = (uint32_t)odd;
        words[3] = (uint32_t)even;
    }
}

TEST(the_first_block_is_the_published_one) {
    foil_array *out = new_array(FOIL_U64, FOIL_SHAPE(1));
    OK(foil_random_uniform(out, &(foil_random){0}));
    CHECK_BYTES(out, ((uint32_t[]){0x6627e8d5, 0xe169c58d}));
}

static number uniform(foil_type type, const uint32_t words[4]) {
    const int digits = type == FOIL_BF16 ? 8 : type == FOIL_F16 || type == FOIL_C32 ? 11 : 24;
    if (is_inexact(type)) {
        return number_of(ldexp(words[0] >> (32 - digits), -digits),
                         ldexp(words[1] >> (32 - digits), -digits));
    }
    const uint64_t both = words[0] | (uint64_t)words[1] << 32;
    return type == FOIL_BOOL  ? words[0] & 1
           : type == FOIL_U64 ? (double)both
           : type == FOIL_I64 ? (double)(int64_t)both
                              : words[0];
}

TEST(uniform_numbers_follow_the_stream_in_any_layout) {
    seed(60);
    foil_random random = {.seed = 0x123456789abcdef, .counter = UINT32_MAX - 40};
    EACH_TYPE(type) {
        EACH_LENGTH(length) {
            if (!is_worth_running(type, length))
                continue;
            const sample a = length == 33 ? make_scrambled(type, FOIL_SHAPE(3, 11))
                                          : make_sample(type, FOIL_SHAPE(length));
            const uint64_t first = random.counter;
            OK(foil_random_uniform(a.array, &random));
            CHECK_INT(random.counter - first, length);
            for (int64_t i = 0; i < length; i++) {
                uint32_t words[4];
                philox(first + (uint64_t)i, random.seed, words);
                a.values[i] = uniform(type, words);
            }
            CHECK_VALUES(a.array, a.values);
        }
    }
}

TEST(normal_numbers_are_the_box_muller_transform_of_the_stream) {
    seed(61);
    const sample a = make_scrambled(FOIL_C64, FOIL_SHAPE(31, 33));
    OK(foil_random_normal(a.array, &(foil_random){.seed = 5, .counter = 9}));
    for (int64_t i = 0; i < a.count; i++) {
        uint32_t words[4];
        philox(9 + (uint64_t)i, 5, words);
        const double radius = sqrt(-log(ldexp(words[0] + 0.5, -32)));
        a.values[i] = radius * cexp(2 * I * acos(-1) * ldexp(words[1], -32));
    }
    CHECK_CLOSE(a.array, a.values, 1e-5);
}

TEST(normal_numbers_have_the_moments_of_a_normal) {
    enum { COUNT = 1 << 20 };
    const foil_type types[] = {FOIL_F32, FOIL_C64};
    for (int i = 0; i < FOIL_COUNT(types); i++) {
        foil_array *out = new_array(types[i], FOIL_SHAPE(COUNT));
        OK(foil_random_normal(out, &(foil_random){.seed = 7}));
        const number *values = download(out);
        number mean = 0;
        double second = 0, fourth = 0;
        for (int64_t n = 0; n < COUNT; n++) {
            const double square = creal(values[n] * conj(values[n]));
            mean += values[n] / COUNT;
            second += square / COUNT;
            fourth += square * square / COUNT;
        }
        CHECK(cabs(mean) < 0.005);
        CHECK(fabs(second - 1) < 0.007);
        CHECK(fabs(fourth - (is_complex(types[i]) ? 2 : 3)) < 0.05);
    }
    REFUSED(foil_random_normal(VECTOR(FOIL_I32, 0), &(foil_random){0}), "`out`");
}
