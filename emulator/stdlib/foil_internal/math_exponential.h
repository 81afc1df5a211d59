// Exponentials, logarithms, powers and hyperbolic functions of float.
#pragma once
#include <foil_internal/math_base.h>

namespace __impl {

// 2^(fraction + n), where `rounded` is n + __FOIL_ROUNDER and |fraction| <= 1/2. Scaling in two
// steps lets the result overflow and underflow as a product would.
inline float exp2_parts(float fraction, float rounded) {
    float mantissa = polynomial(fraction, 1.0f, 0.6931472f, 0.24022648f, 0.055503596f, 0.009618506f,
                                0.0013391025f, 0.00015326793f);
    uint biases = __FOIL_BITS(rounded) - (__FOIL_BITS(__FOIL_ROUNDER) - 2 * 127);
    uint first = biases >> 1;
    return mantissa * __FOIL_FLOAT(first << 23) * __FOIL_FLOAT((biases - first) << 23);
}

// 2^(x * (high + low) + offset), for an integer offset.
inline float exp2_of_product(float x, float high, float low, float offset) {
    float rounded = __builtin_fmaf(x, high, __FOIL_ROUNDER);
    float fraction = __builtin_fmaf(x, high, __FOIL_ROUNDER - rounded);
    return exp2_parts(__builtin_fmaf(x, low, fraction), rounded + offset);
}

// e^x * 2^offset
inline float scaled_exp(float x, float offset) {
    return exp2_of_product(limit(x, -110.0f, 110.0f), 0x1.715476p+0f, 0x1.4ae0cp-26f, offset);
}

// The logarithm in the base where log(2) and log(e) have the given values.
inline float logarithm(float x, float log_of_2, float log_of_e) {
    bool tiny = x < 0x1p-126f;
    uint bits = __FOIL_BITS(x * (tiny ? 0x1p24f : 1.0f));
    uint scale = (bits - __FOIL_BITS(0.70710677f)) & 0xff800000u;
    float exponent = float(int(scale) >> 23) - (tiny ? 24.0f : 0.0f);
    float f = __FOIL_FLOAT(bits - scale) - 1.0f;
    float tail = polynomial(f, -0.49999988f, 0.33333325f, -0.250016f, 0.20002f, -0.16608763f,
                            0.14181219f, -0.13244689f, 0.12908499f, -0.07622862f);
    float natural = __builtin_fmaf(f * f, tail, f);
    float result = __builtin_fmaf(exponent, log_of_2, natural * log_of_e);
    result = x < __FOIL_INFINITY ? result : x;
    result = x < 0.0f ? __FOIL_NAN : result;
    return x == 0.0f ? -__FOIL_INFINITY : result;
}

// The natural logarithm to about 44 bits, for callers that would magnify a float's error.
inline double wide_log(double x) {
    ulong bits = __builtin_bit_cast(ulong, x);
    ulong scale = (bits - __builtin_bit_cast(ulong, 0.7071067811865476L)) & (0xffful << 52);
    double mantissa = __builtin_bit_cast(double, bits - scale);
    double s = (mantissa - 1) / (mantissa + 1);
    double series = polynomial(s * s, 2.0L, 2.0L / 3, 2.0L / 5, 2.0L / 7, 2.0L / 9, 2.0L / 11,
                               2.0L / 13, 2.0L / 15);
    double result = __builtin_fma(int(long(scale) >> 52), 0.6931471805599453L, s * series);
    result = x < __builtin_inf() ? result : x;
    result = x < 0 ? __builtin_nan("") : result;
    return x == 0 ? -__builtin_inf() : result;
}

// e^(y log x), accurate enough that a power which is a float comes out exactly.
inline float wide_power(float x, float y) {
    double t = wide_log(x) * y;
    t = t < -200 ? -200 : t;
    t = t > 200 ? 200 : t;
    double n = __builtin_rint(t * 1.4426950408889634L);
    double r = __builtin_fma(n, -0.6931471805599453L, t);
    double series = polynomial(r, 1.0L, 1.0L, 1.0L / 2, 1.0L / 6, 1.0L / 24, 1.0L / 120, 1.0L / 720,
                               1.0L / 5040, 1.0L / 40320, 1.0L / 362880);
    return float(series * power_of_two(int(n)));
}

} // namespace __impl

namespace metal {
namespace precise {

inline float exp2(float x) {
    x = __impl::limit(x, -160.0f, 160.0f);
    float rounded = x + __FOIL_ROUNDER;
    return __impl::exp2_parts(x - (rounded - __FOIL_ROUNDER), rounded);
}

inline float exp(float x) {
    return __impl::scaled_exp(x, 0.0f);
}

inline float exp10(float x) {
    x = __impl::limit(x, -50.0f, 50.0f);
    return __impl::exp2_of_product(x, 0x1.a934fp+1f, 0x1.2f346ep-24f, 0.0f);
}

inline float log(float x) {
    return __impl::logarithm(x, 0.6931472f, 1.0f);
}

inline float log2(float x) {
    return __impl::logarithm(x, 1.0f, 1.442695f);
}

inline float log10(float x) {
    return float(__impl::wide_log(x) * 0.4342944819032518L);
}

inline float powr(float x, float y) {
    return __impl::wide_power(x, y);
}

inline float pow(float x, float y) {
    float base = __builtin_fabsf(x);
    bool whole = __builtin_truncf(y) == y;
    bool odd = whole & (__builtin_truncf(y * 0.5f) != y * 0.5f);
    float result = __impl::wide_power(base, y);
    result = ((base == 1.0f) & (__builtin_fabsf(y) == __FOIL_INFINITY)) ? 1.0f : result;
    result = __impl::times_sign_of(result, odd ? x : 1.0f);
    result = ((x < 0.0f) & (base < __FOIL_INFINITY) & !whole) ? __FOIL_NAN : result;
    return ((x == 1.0f) | (y == 0.0f)) ? 1.0f : result;
}

inline float sinh(float x) {
    float a = __builtin_fabsf(x), z = x * x;
    float series = __impl::polynomial(z, 0.16666718f, 0.008330223f, 0.00020376634f);
    float near_zero = __builtin_fmaf(a * z, series, a);
    float half_exp = __impl::scaled_exp(a, -1.0f);
    float elsewhere = half_exp - 0.25f / half_exp;
    return __builtin_copysignf(a < 1.0f ? near_zero : elsewhere, x);
}

inline float cosh(float x) {
    float half_exp = __impl::scaled_exp(__builtin_fabsf(x), -1.0f);
    return half_exp + 0.25f / half_exp;
}

inline float tanh(float x) {
    float a = __builtin_fabsf(x), z = x * x;
    float series = __impl::polynomial(z, -0.33333284f, 0.13331488f, -0.05374341f, 0.020650815f,
                                      -0.0057177646f);
    float near_zero = __builtin_fmaf(a * z, series, a);
    float elsewhere = 1.0f - 1.0f / (__impl::scaled_exp(a + a, -1.0f) + 0.5f);
    return __builtin_copysignf(a < 0.62f ? near_zero : elsewhere, x);
}

inline float asinh(float x) {
    double a = __builtin_fabsf(x);
    float result = float(__impl::wide_log(a + __builtin_sqrt(__builtin_fma(a, a, 1))));
    return __builtin_copysignf(a < 0x1p-12L ? x : result, x);
}

inline float acosh(float x) {
    float result = float(__impl::wide_log(x + __builtin_sqrt(__builtin_fma(x, x, -1))));
    return x < 1.0f ? __FOIL_NAN : result;
}

inline float atanh(float x) {
    float result = float(0.5L * __impl::wide_log((1.0L + x) / (1.0L - x)));
    return __builtin_fabsf(x) < 0x1p-12f ? x : result;
}

} // namespace precise

// These follow the specification's formulas, and so overflow and cancel where those do.
namespace fast {

using precise::exp2;
using precise::log;
using precise::log2;

inline float exp(float x) {
    return exp2(x * 1.442695f);
}

inline float exp10(float x) {
    return exp2(x * 3.321928f);
}

inline float log10(float x) {
    return log2(x) * 0.30103f;
}

inline float pow(float x, float y) {
    return exp2(y * log2(x));
}

inline float powr(float x, float y) {
    return pow(x, y);
}

inline float sinh(float x) {
    return 0.5f * (exp(x) - exp(-x));
}

inline float cosh(float x) {
    return 0.5f * (exp(x) + exp(-x));
}

// The GPU multiplies by a reciprocal, which flushes to 0 before t overflows.
inline float tanh(float x) {
    float t = exp(2.0f * x), quotient = (t - 1.0f) / (t + 1.0f);
    return __foil_fast_edge(t > 0x1p126f, quotient * 0.0f, quotient, x);
}

inline float asinh(float x) {
    return log(x + __builtin_sqrtf(__builtin_fmaf(x, x, 1.0f)));
}

inline float acosh(float x) {
    return log(x + __builtin_sqrtf(__builtin_fmaf(x, x, -1.0f)));
}

inline float atanh(float x) {
    return 0.5f * log((1.0f + x) / (1.0f - x));
}

} // namespace fast
} // namespace metal
