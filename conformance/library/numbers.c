/* Arithmetic and conversions as on the GPU. docs/fidelity.md says how each behaviour is known. */
#include "conformance/library/launching.h"

#include <string.h>

// clang-format off
static const char bits[] = HOST_MSL(
    template <typename T> uint bits(T x) {
        return as_type<ushort>(x);
    }
    static uint bits(float x) {
        return as_type<uint>(x);
    }
    static float from(uint x) {
        return as_type<float>(x);
    });
// clang-format on

TEST(specified_arithmetic) {
    test_expect_report(FOIL_CHECK_OVERFLOW);
    CHECK_FACTS(bits, FOIL_MATH_SAFE, "(V(2048.0h) + V(1.0h)) + V(1.0h) == 2048.0h",
                "bits(half(V(2049.0f))) == 0x6800 && bits(half(V(2051.0f))) == 0x6802",
                "bits(half(V(65519.0f))) == 0x7bff && bits(half(V(65520.0f))) == 0x7c00",
                "bits(half(V(0x1p-24f))) == 1", "float(V(16777217)) == 16777216",
                "int(V(-1.9f)) == -1 && uint(V(3.99h)) == 3",
                "int(V(NAN)) == 0 && uint(V(NAN)) == 0 && long(V(NAN)) == 0 && uchar(V(NAN)) == 0",
                "int2(V(float2(NAN, -2.5f))) == int2(0, -2)",
                "V(1u) << V(33u) == 2 && V(-8) >> V(34) == -2",
                "V(1UL) << V(65UL) == 2 && V(0x100UL) >> V(68UL) == 0x10",
                "V(uchar2(1, 128)) << V(uchar2(9, 8)) == uchar2(2, 128)",
                "V(ushort2(4)) >> V(ushort2(17)) == ushort2(2)",
                "V(0xffffffffu) + V(2u) == 1 && V(-7) / V(2) == -3",
                "isinf(V(1.0f) / V(0.0f)) && isnan(V(0.0f) / V(0.0f))",
                "bits(V(-0.0f) + V(0.0f)) == 0 && bits(V(0.0f) * V(-1.0f)) == 0x80000000",
                "V(NAN) != V(NAN) && !(V(NAN) < V(1.0f)) && !(V(NAN) >= V(1.0f))",
                "bool(V(0.5f)) && !bool(V(-0.0f)) && bool(V(256))",
                "as_type<uchar4>(V(0x04030201u)) == uchar4(1, 2, 3, 4)",
                "as_type<uint>(V(half2(1, -2))) == 0xc0003c00",
                "as_type<ulong>(V(uint2(1, 2))) == 0x200000001UL");
}

TEST(bfloat_arithmetic) {
    NEED(FOIL_CAP_BFLOAT);
    CHECK_FACTS(bits, FOIL_MATH_SAFE, "float((V(256.0bf) + V(1.0bf)) + V(1.0bf)) == 256",
                "bits(bfloat(V(257.0f))) == 0x4380 && bits(bfloat(V(259.0f))) == 0x4382",
                "isnan(float(bfloat(from(V(0x7fc00001u)))))",
                "bits(numeric_limits<bfloat>::max()) == 0x7f7f");
    test_assume();
    FOR_EACH_SCHEDULE {
        CHECK_FACTS(bits, FOIL_MATH_SAFE, "isnan(float(bfloat(from(V(0x7f800001u)))))",
                    "bits(bfloat(from(V(0x400000u)))) == 0",
                    "as_type<bfloat>(V(ushort(1))) == V(0.0bf)");
    }
}

TEST(reported_arithmetic) {
    test_assume();
    test_allow_report(FOIL_CHECK_OVERFLOW);
    FOR_EACH_SCHEDULE {
        CHECK_FACTS(bits, FOIL_MATH_SAFE, "bits(V(FLT_MIN) * V(0.5f)) == 0",
                    "bits(from(V(1u)) * V(0x1p100f)) == 0", "from(V(1u)) == V(0.0f)",
                    "bits(V(0x1p-14h) * V(0.5h)) == 0x200",
                    "float(as_type<half>(V(ushort(1)))) == 0x1p-24f",
                    "isinf(V(256.0h) * V(256.0h) / V(256.0h))",
                    "float(V(16777219u)) == 16777220 && float(V(0xffffffffffffffffUL)) == 0x1p64f",
                    "int(V(3e9f)) == INT_MAX && int(V(-INFINITY)) == INT_MIN",
                    "uint(V(-1.0f)) == 0 && uint(V(5e9f)) == UINT_MAX",
                    "uchar(V(300.0f)) == 255 && uchar(V(-300.0f)) == 0 && char(V(-300.0f)) == -128",
                    "short(V(65504.0h)) == 32767 && ushort(V(1e9f)) == 65535",
                    "long(V(1e19f)) == LONG_MAX && ulong(V(1e20f)) == ULONG_MAX",
                    "V(7) / V(0) == -1 && V(7) % V(0) == 7",
                    "V(7u) / V(0u) == UINT_MAX && V(7UL) % V(0UL) == 7",
                    "V(INT_MIN) / V(-1) == INT_MIN && V(INT_MIN) % V(-1) == 0",
                    "V(-7) % V(2) == -1");
    }
}

TEST(fast_functions_follow_their_formulas) {
    test_assume();
    test_expect_report(FOIL_CHECK_FAST_MATH);
    CHECK_FACTS("", FOIL_MATH_FAST, "isnan(tanh(V(50.0f))) && isnan(fast::tanh(V(50.0f)))",
                "precise::tanh(V(50.0f)) == 1 && tanh(V(50.0h)) == 1.0h",
                "isnan(pow(V(-2.0f), V(2.0f))) && precise::pow(V(-2.0f), V(2.0f)) == 4",
                "isinf(sinh(V(89.0f))) && isfinite(precise::sinh(V(89.0f)))");
    CHECK_FACTS("", FOIL_MATH_SAFE, "tanh(V(50.0f)) == 1 && isnan(fast::tanh(V(50.0f)))");
}

/* (1 + 2^-12)^2 - 1 keeps its last bit only if the product is not rounded first. */
#define IN_TWO "    const float square = x * x;\n    return square - 1;\n}\n"
static const char contraction[] =
    "static float in_one(float x) { return x * x - 1; }\n"
    "static float in_two(float x) {\n" IN_TWO
    "static float safe_in_two(float x) {\n#pragma METAL fp math_mode(safe)\n" IN_TWO
    "static float fast_in_two(float x) {\n#pragma METAL fp contract(fast)\n" IN_TWO
    "static float never(float x) {\n#pragma METAL fp contract(off)\n    return x * x - 1;\n}\n"
    "static uint fused(float residue) { return residue != 0x1p-11f; }\n"
    "kernel void test(device uint &out, constant float *x) {\n"
    "    out = fused(in_one(x[0])) * 10000 + fused(in_two(x[1])) * 1000 +\n"
    "          fused(safe_in_two(x[2])) * 100 + fused(fast_in_two(x[3])) * 10 + "
    "fused(never(x[4]));\n"
    "}\n";

/* A decimal digit for each function above, 1 if it was fused. */
static uint32_t fused_digits(foil_math_mode mode) {
    const float x = 1 + 0x1p-12F;
    const float in[] = {x, x, x, x, x};
    return *(uint32_t *)library_run(library_kernel(contraction, mode), 1, 1, in, sizeof in, 4);
}

static void need_emulator_options(void) {
    if (strcmp(foil_device_get_info(test_device())->backend, "emulator") != 0)
        SKIP("these are the emulator's options");
}

TEST(modes_and_pragmas_decide_contraction) {
    NEED_LANGUAGE(3, 2);
    test_assume();
    CHECK_INT(fused_digits(FOIL_MATH_FAST), 11010);
    CHECK_INT(fused_digits(FOIL_MATH_RELAXED), 11010);
    CHECK_INT(fused_digits(FOIL_MATH_SAFE), 10010);
}

TEST(options_change_the_assumed_behaviours) {
    NEED_LANGUAGE(3, 2);
    need_emulator_options();
    test_set_option("contraction", "off");
    CHECK_INT(fused_digits(FOIL_MATH_FAST), 0);
    test_set_option("denormals", "keep");
    CHECK_FACTS(bits, FOIL_MATH_SAFE, "bits(V(FLT_MIN) * V(0.5f)) == 0x400000",
                "bits(bfloat(from(V(0x400000u)))) == 0x40", "near(log2(from(V(1u))), -149.0f)");
}

static float sum_in_order(const char *order, const float *in) {
    float x[32];
    memcpy(x, in, sizeof x);
    for (int i = 1; order[0] == 's' && i < 32; i++)
        x[0] += x[i];
    for (int level = 0; order[0] != 's' && level < 5; level++) {
        const int distance = order[0] == 'n' ? 1 << level : 16 >> level;
        for (int i = 0; i < 32; i++)
            x[i] += i & distance ? 0 : x[i + distance];
    }
    return x[0];
}

TEST(the_order_of_a_sum_is_an_option) {
    static const char *const orders[] = {"neighbours", "halves", "sequential"};
    static const char source[] = HOST_MSL(
        kernel void test(device float *out, device const float *in,
                         uint t [[thread_position_in_grid]]) { out[t] = simd_sum(in[t]); });
    enum { GROUPS = 16 };
    need_emulator_options();
    float in[GROUPS * 32];
    uint64_t seed = 3;
    for (int i = 0; i < FOIL_COUNT(in); i++)
        in[i] = (float)(int32_t)library_random(&seed);
    foil_pipeline *kernel = library_kernel(source, FOIL_MATH_FAST);
    for (int i = 0; i < FOIL_COUNT(orders); i++) {
        test_set_option("sum_order", orders[i]);
        const float *out = library_run(kernel, FOIL_COUNT(in), 32, in, sizeof in, sizeof in);
        for (int t = 0; t < FOIL_COUNT(in); t += 31)
            CHECK_MSG(out[t] == sum_in_order(orders[i], in + (t / 32 * 32)), "%s, thread %d",
                      orders[i], t);
    }
}
