// Trigonometric functions of float, and their inverses.
#pragma once
#include <foil_internal/math_base.h>

#define __FOIL_PI 0x1.921fb6p+1f
#define __FOIL_HALF_PI 0x1.921fb6p+0f
#define __FOIL_HALF_PI_LOW (-0x1.777a5cp-25f)

namespace __impl {

// The angle quadrant * pi/2 + rest, where |rest| is at most about pi/4.
struct angle {
    float rest;
    uint quadrant;
};

// For a finite a >= 2^25, which is an integer m times 2^e. The bits of 2/pi above 2^(1-e) add only
// whole turns, so the next 96 are enough (Payne and Hanek's method).
inline angle reduce_huge(float a) {
    const ulong bits0 = 0xa2f9836e4e441529, bits1 = 0xfc2757d1f534ddc0, bits2 = 0xdb6295993c439041;
    ulong mantissa = (__FOIL_BITS(a) & 0x7fffff) | 0x800000;
    uint skipped = (__FOIL_BITS(a) >> 23) - 152, shift = skipped & 63;
    ulong high = skipped < 64 ? bits0 : bits1;
    ulong middle = skipped < 64 ? bits1 : bits2;
    ulong low = skipped < 64 ? bits2 : 0;
    ulong window = high << shift | middle >> 1 >> (63 - shift);
    ulong beyond = middle << shift | low >> 1 >> (63 - shift);
    ulong turns = mantissa * window + (mantissa * (beyond >> 32) >> 32);
    return {float(double(long(turns << 2)) * 0x1.921fb54442d18p-64L),
            uint((turns + (1ul << 61)) >> 62)};
}

// The reductions take the magnitude of their argument.
inline angle reduce_precisely(float x) {
    float a = __builtin_fabsf(x);
    double quadrants = __builtin_rint(a * 0.6366197723675814L);
    double rest = __builtin_fma(quadrants, -0x1.921fb54442d18p+0L, a);
    angle result = {float(__builtin_fma(quadrants, -0x1.1a62633145c07p-54L, rest)),
                    uint(int(quadrants))};
    if ((a >= 0x1p25f) & (a < __FOIL_INFINITY))
        result = reduce_huge(a);
    return result;
}

// Loses the angle above 2^22 quadrants, where neighbouring floats are half a radian apart.
inline angle reduce_quickly(float x) {
    float a = __builtin_fabsf(x);
    float rounded = __builtin_fmaf(a, 0.63661975f, __FOIL_ROUNDER);
    float quadrants = __FOIL_ROUNDER - rounded;
    float rest = __builtin_fmaf(quadrants, __FOIL_HALF_PI, a);
    rest = __builtin_fmaf(quadrants, __FOIL_HALF_PI_LOW, rest);
    return {limit(rest, -1.25f, 1.25f), __FOIL_BITS(rounded)};
}

inline angle reduce_half_turns(float x) {
    float a = __builtin_fabsf(x);
    a = __builtin_fmaf(__builtin_rintf(a * 0.5f), -2.0f, a);
    float rounded = __builtin_fmaf(a, 2.0f, __FOIL_ROUNDER);
    float rest = __builtin_fmaf(__FOIL_ROUNDER - rounded, 0.5f, a);
    return {__builtin_fmaf(rest, __FOIL_PI, rest * (2 * __FOIL_HALF_PI_LOW)), __FOIL_BITS(rounded)};
}

// The sine of the angle plus `extra` quadrants. An exact zero is positive.
inline float sine(angle a, uint extra) {
    uint quadrant = a.quadrant + extra;
    float z = a.rest * a.rest;
    float odd = __builtin_fmaf(a.rest * z,
                               polynomial(z, -0.16666654f, 0.008332098f, -0.00019506023f), a.rest);
    float even = polynomial(z, 1.0f, -0.5f, 0.041666646f, -0.0013887291f, 2.4428646e-05f);
    return __builtin_fmaf((quadrant & 1) != 0 ? even : odd, (quadrant & 2) != 0 ? -1.0f : 1.0f,
                          0.0f);
}

inline float odd_sine(angle a, float x) {
    return times_sign_of(sine(a, 0), x);
}

// asin |x| when |x| <= 1/2, and otherwise half of acos |x|.
inline float folded_asin(float x) {
    float a = __builtin_fabsf(x);
    float folded = __builtin_fmaf(a, -0.5f, 0.5f), root = __builtin_sqrtf(folded), square = a * a;
    float z = a > 0.5f ? folded : square;
    float s = a > 0.5f ? root : a;
    float series = polynomial(z, 0.16666754f, 0.07495252f, 0.04547604f, 0.024152093f, 0.042211797f);
    return __builtin_fmaf(s * z, series, s);
}

// atan(y / x) for y, x >= 0 that are not both zero or both infinite.
inline float first_quadrant_atan(float y, float x) {
    bool steep = y > x;
    float t = (steep ? x : y) / (steep ? y : x), z = t * t;
    float series = polynomial(z, -0.33333167f, 0.19994147f, -0.14214285f, 0.10679223f, -0.07581154f,
                              0.04356009f, -0.016585084f, 0.002975537f);
    float shallow = __builtin_fmaf(t * z, series, t);
    float complement = __FOIL_HALF_PI - shallow;
    return steep ? complement : shallow;
}

} // namespace __impl

namespace metal {
namespace precise {

inline float sincos(float x, thread float &cosine) {
    __impl::angle a = __impl::reduce_precisely(x);
    cosine = __impl::sine(a, 1);
    return __impl::odd_sine(a, x);
}

inline float sin(float x) {
    return __impl::odd_sine(__impl::reduce_precisely(x), x);
}

inline float cos(float x) {
    return __impl::sine(__impl::reduce_precisely(x), 1);
}

inline float tan(float x) {
    __impl::angle a = __impl::reduce_precisely(x);
    return __impl::odd_sine(a, x) / __impl::sine(a, 1);
}

inline float sinpi(float x) {
    return __impl::odd_sine(__impl::reduce_half_turns(x), x);
}

inline float cospi(float x) {
    return __impl::sine(__impl::reduce_half_turns(x), 1);
}

inline float tanpi(float x) {
    return sinpi(x) / cospi(x);
}

inline float asin(float x) {
    float s = __impl::folded_asin(x);
    float unfolded = __builtin_fmaf(s, -2.0f, __FOIL_HALF_PI) + __FOIL_HALF_PI_LOW;
    return __builtin_copysignf(__builtin_fabsf(x) > 0.5f ? unfolded : s, x);
}

inline float acos(float x) {
    float s = __builtin_copysignf(__impl::folded_asin(x), x);
    float near_one = __builtin_fmaf(s, 2.0f, x < 0.0f ? __FOIL_PI : 0.0f);
    float near_zero = __FOIL_HALF_PI - s;
    return __builtin_fabsf(x) > 0.5f ? near_one : near_zero;
}

inline float atan(float x) {
    return __builtin_copysignf(__impl::first_quadrant_atan(__builtin_fabsf(x), 1.0f), x);
}

inline float atan2(float y, float x) {
    float height = __builtin_fabsf(y), width = __builtin_fabsf(x);
    float result = __impl::first_quadrant_atan(height, width);
    float diagonal = height == 0.0f ? 0.0f : __FOIL_PI / 4;
    result = height == width ? diagonal : result;
    float mirrored = __FOIL_PI - result;
    return __builtin_copysignf(__impl::is_negative(x) ? mirrored : result, y);
}

} // namespace precise

namespace fast {

using precise::acos;
using precise::asin;
using precise::atan;
using precise::cospi;
using precise::sinpi;

// Each gives 0 for infinity and NaN.
inline float sin(float x) {
    float sine = __impl::odd_sine(__impl::reduce_quickly(x), x);
    return __foil_fast_edge(!(__builtin_fabsf(x) < __FOIL_INFINITY), 0.0f, sine, x);
}

inline float cos(float x) {
    float cosine = __impl::sine(__impl::reduce_quickly(x), 1);
    return __foil_fast_edge(!(__builtin_fabsf(x) < __FOIL_INFINITY), 0.0f, cosine, x);
}

inline float sincos(float x, thread float &cosine) {
    cosine = cos(x);
    return sin(x);
}

inline float tan(float x) {
    __impl::angle a = __impl::reduce_quickly(x);
    return __impl::odd_sine(a, x) * (1.0f / __impl::sine(a, 1));
}

inline float tanpi(float x) {
    return tan(x * __FOIL_PI);
}

// The specification's formula, which gives NaN at the origin.
inline float atan2(float y, float x) {
    float half_turn = __builtin_copysignf(__impl::is_negative(x) ? __FOIL_PI : 0.0f, y);
    return atan(y / x) + half_turn;
}

} // namespace fast
} // namespace metal
