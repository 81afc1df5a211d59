/* The common, relational, geometric, matrix and packing functions, limits, traits and arrays. */
#include "conformance/library/launching.h"

/* Shipping kernels have these, with a scalar of 0. */
TEST(a_scalar_beside_two_lanes_widens_to_two) {
    test_assume();
    CHECK_FACTS("", FOIL_MATH_SAFE, "float4(V(float2(1, 2)), 3.0f) == float4(1, 2, 3, 3)",
                "uint4(3, V(uint2(1, 2))) == uint4(3, 3, 1, 2)");
}

TEST(common_functions) {
    CHECK_FACTS(
        "", FOIL_MATH_SAFE, "clamp(V(float3(-1, 0.5f, 9)), 0.0f, 2.0f) == float3(0, 0.5f, 2)",
        "clamp(V(NAN), 1.0f, 2.0f) == 1 && clamp(V(3.0h), 1.0h, 2.0h) == 2.0h",
        "saturate(V(half4(-1, 0.25, 1, 7))) == half4(0, 0.25, 1, 1)",
        "mix(V(float2(1, 10)), V(float2(3, 20)), V(0.25f)) == float2(1.5f, 12.5f)",
        "sign(V(float4(-3, 0, 5, NAN))) == float4(-1, 0, 1, 0) && signbit(sign(V(-0.0f)))",
        "step(V(float3(1)), V(float3(0.5f, 1, 2))) == float3(0, 1, 1)",
        "smoothstep(V(1.0f), V(3.0f), V(float4(0, 1.5f, 2, 4))) == float4(0, 0.15625f, 0.5f, 1)",
        "min(V(NAN), V(1.0f)) == 1 && max(V(1.0h), V(half(NAN))) == 1.0h",
        "fmin3(V(3.0f), V(1.0f), V(2.0f)) == 1 && fmax3(V(1.0h), V(3.0h), V(2.0h)) == 3.0h",
        "fmedian3(V(float3(1, 2, 3)), V(float3(2, 3, 1)), V(float3(3, 1, 2))) == float3(2)",
        "fract(V(-0x1p-30f)) < 1 && fract(V(-0x1p-20h)) < 1.0h",
        "floor(V(half3(-0.5, 1.5, 2))) == half3(-1, 1, 2)",
        "ldexp(V(float2(1, 3)), V(int2(-1, 4))) == float2(0.5f, 48)",
        "near(exp(V(float4(0, 1, 2, -1))), float4(1, 2.71828f, 7.38906f, 0.36788f))");
}

TEST(next_values) {
    NEED_LANGUAGE(3, 1);
    CHECK_FACTS("", FOIL_MATH_SAFE, "nextafter(V(1.0f), V(2.0f)) == 1 + 0x1p-23f",
                "nextafter(V(1.0h), V(0.0h)) == 0x1.ffcp-1h");
}

TEST(relational_functions) {
    CHECK_FACTS("", FOIL_MATH_SAFE, "isnan(V(float3(NAN, 1, INFINITY))) == bool3(1, 0, 0)",
                "isinf(V(half3(NAN, 65504, -INFINITY))) == bool3(0, 0, 1)",
                "isfinite(V(float3(NAN, FLT_MAX, INFINITY))) == bool3(0, 1, 0)",
                "isnormal(V(half4(0, 0x1p-15, 0x1p-14, INFINITY))) == bool4(0, 0, 1, 0)",
                "signbit(V(float3(-0.0f, 0, -1))) == bool3(1, 0, 1)",
                "isordered(V(float2(1, NAN)), V(float2(2))) == bool2(1, 0)",
                "isunordered(V(1.0f), V(NAN)) && !isunordered(V(1.0f), V(INFINITY))",
                "select(V(int3(1, 2, 3)), V(int3(4, 5, 6)), V(bool3(0, 1, 0))) == int3(1, 5, 3)",
                "select(V(1UL), V(2UL), V(true)) == 2",
                "any(V(bool4(0, 0, 0, 1))) && !any(V(bool2(0))) && !all(V(bool3(1, 1, 0)))");
}

TEST(geometric_functions) {
    CHECK_FACTS(
        "", FOIL_MATH_FAST, "dot(V(float4(1, 2, 3, 4)), V(float4(5, 6, 7, 8))) == 70",
        "dot(V(half3(1, 2, 3)), V(half3(4, -5, 6))) == 12.0h",
        "cross(V(float3(1, 2, 3)), V(float3(4, 5, 6))) == float3(-3, 6, -3)",
        "near(length(V(float3(2, 3, 6))), 7) && length_squared(V(float2(3, 4))) == 25",
        "near(distance(V(half2(1, 1)), V(half2(4, 5))), 5)",
        "distance_squared(V(float2(1, 1)), V(float2(4, 5))) == 25",
        "near(normalize(V(float2(3, -4))), float2(0.6f, -0.8f))",
        "near(precise::normalize(V(float4(1))), float4(0.5f))",
        "faceforward(V(float2(1, 2)), V(float2(1, 0)), V(float2(1, 0))) == float2(-1, -2)",
        "faceforward(V(float2(1, 2)), V(float2(1, 0)), V(float2(-1, 0))) == float2(1, 2)",
        "near(reflect(V(float2(1, -1)), V(float2(0, 1))), float2(1, 1))",
        "near(refract(V(float2(0.6f, -0.8f)), V(float2(0, 1)), V(0.5f)), float2(0.3f, -0.95394f))",
        "refract(V(float2(0.6f, -0.8f)), V(float2(0, 1)), V(2.0f)) == float2(0)");
}

TEST(matrices) {
    CHECK_FACTS(
        "#define A float3x2(V(float2(1, 2)), V(float2(3, 4)), V(float2(5, 6)))\n"
        "#define B float2x2(V(1.0f), 2, 3, 4)",
        FOIL_MATH_FAST, "A * V(float3(1, 0, -1)) == float2(-4, -4)",
        "V(float2(1, -2)) * A == float3(-3, -5, -7)", "(B * A)[2] == float2(23, 34)",
        "(B + B * 2.0f - float2x2(V(1.0f)))[1] == float2(9, 11)",
        "transpose(A)[1] == float3(2, 4, 6)", "half2x2(B)[1] == half2(3, 4)",
        "determinant(B) == -2", "determinant(float3x3(V(2.0f), 0, 1, 1, 3, 2, 1, 1, 4)) == 18",
        "determinant(float4x4(V(1.0f), 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)) == 30");
}

TEST(packing) {
    CHECK_FACTS(
        "", FOIL_MATH_SAFE, "pack_float_to_unorm4x8(V(float4(-1, 0.2f, 1, 7))) == 0xffff3300",
        "pack_half_to_snorm4x8(V(half4(-2, -1, 0, 1))) == 0x7f008181",
        "pack_float_to_unorm2x16(V(float2(0.2f, 1))) == 0xffff3333",
        "pack_float_to_snorm2x16(V(float2(-1, 1))) == 0x7fff8001",
        "pack_float_to_unorm10a2(V(float4(1, 0, 1, 0.34f))) == 0x7ff003ff",
        "pack_float_to_unorm565(V(float3(1, 0, 1))) == 0xf81f",
        "pack_float_to_srgb_unorm4x8(V(float4(0, 0.2159f, 1, 0.2f))) == 0x33ff8000",
        "near(unpack_unorm4x8_to_float(V(0xff663300u)), float4(0, 0.2f, 0.4f, 1))",
        "unpack_snorm4x8_to_half(V(0x7f008180u)) == half4(-1, -1, 0, 1)",
        "near(unpack_unorm2x16_to_float(V(0xffff3333u)), float2(0.2f, 1))",
        "unpack_snorm2x16_to_float(V(0x7fff8000u)) == float2(-1, 1)",
        "near(unpack_unorm10a2_to_float(V(0x7ff003ffu)), float4(1, 0, 1, 0.33333f))",
        "unpack_unorm565_to_half(V(ushort(0x07e0))) == half3(0, 1, 0)",
        "near(unpack_unorm4x8_srgb_to_float(V(0x33ff8000u)), float4(0, 0.21586f, 1, 0.2f))");
}

TEST(limits_traits_and_arrays) {
    CHECK_FACTS(
        "constant array<int, 3> primes = {2, 3, 5};\n"
        "static int total(int last) { array<int, 3> a = {1, 2, last}; auto b = a; a[0] = 9;\n"
        "    int sum = 0; for (size_t i = 0; i < b.size(); i++) sum += b[i]; return sum; }",
        FOIL_MATH_SAFE,
        "as_type<uint>(numeric_limits<float>::max()) == 0x7f7fffff && MAXFLOAT == FLT_MAX",
        "numeric_limits<float>::lowest() == -FLT_MAX && numeric_limits<float>::min() == 0x1p-126f",
        "numeric_limits<half>::max() == 65504.0h && HALF_EPSILON == 0x1p-10h",
        "isinf(numeric_limits<half>::infinity()) && isnan(numeric_limits<float>::quiet_NaN())",
        "numeric_limits<float>::digits == 24 && numeric_limits<short>::digits == 15",
        "numeric_limits<long>::min() == -0x7fffffffffffffffL - 1",
        "numeric_limits<uchar>::max() == 255",
        "M_PI_F == 0x1.921fb6p1f && M_PI_H == 3.140625h && M_LN2_F == 0x1.62e43p-1f",
        "is_floating_point<half>::value && is_signed<char>::value && !is_integral<float>::value",
        "is_same<make_unsigned_t<short>, ushort>::value",
        "is_same<conditional_t<false, int, half>, half>::value",
        "sizeof(float3) == 16 && sizeof(packed_half3) == 6 && alignof(float2) == 8",
        "primes[V(2)] == 5 && total(V(4)) == 7");
}

TEST(bit_fields_and_narrow_products) {
    CHECK_FACTS(
        "", FOIL_MATH_FAST, "extract_bits(V(0xabcd1234u), V(12u), V(8u)) == 0xd1",
        "extract_bits(V(int2(0xf0, 0x70)), V(4u), V(4u)) == int2(-1, 7)",
        "extract_bits(V(-1), V(32u), V(0u)) == 0 && extract_bits(V(-2L), V(0u), V(64u)) == -2",
        "insert_bits(V(0xffffffffu), V(0x1a5u), V(8u), V(8u)) == 0xffffa5ff",
        "insert_bits(V(uchar2(0)), V(uchar2(3, 255)), V(6u), V(2u)) == uchar2(192)",
        "insert_bits(V(5UL), V(7UL), V(9u), V(0u)) == 5",
        "mul24(V(-3000), V(4000)) == -12000000 && mad24(V(uint2(3)), V(uint2(4)), V(uint2(5))) == "
        "uint2(17)",
        "addsat(V(short3(30000, -30000, 1)), V(short3(9999, -9999, 1))) == short3(32767, -32768, "
        "2)");
}
