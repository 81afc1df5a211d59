// What the float functions share. They have no tables and almost no branches, so that they
// vectorise, and they name every fma, so that contraction cannot change their results.
#pragma once
#include <foil_internal/intrinsics.h>
#include <foil_internal/types.h>

#define __FOIL_BITS(x) __builtin_bit_cast(uint, x)
#define __FOIL_FLOAT(bits) __builtin_bit_cast(float, uint(bits))
#define __FOIL_INFINITY __builtin_inff()
#define __FOIL_NAN __builtin_nanf("")

// Adding this rounds a float below 2^22 to an integer, which the sum's low bits then hold.
#define __FOIL_ROUNDER 0x1.8p23f

namespace __impl {

// c0 + x * (c1 + x * (...)). The coefficients in this library are minimax fits, or else fractions
// from a Taylor series.
template <class T> inline T polynomial(T, T c0) {
    return c0;
}
template <class... C> inline float polynomial(float x, float c0, float c1, C... rest) {
    return __builtin_fmaf(polynomial(x, c1, rest...), x, c0);
}
template <class... C> inline double polynomial(double x, double c0, double c1, C... rest) {
    return __builtin_fma(polynomial(x, c1, rest...), x, c0);
}

// Unlike clamp, this keeps a NaN.
inline float limit(float x, float low, float high) {
    x = x < low ? low : x;
    return x > high ? high : x;
}

inline double power_of_two(int exponent) {
    return __builtin_bit_cast(double, ulong(exponent + 1023) << 52);
}

// floor(log2 |x|). A float denormal that is not flushed is a normal double.
inline int exponent_of(double x) {
    return int((__builtin_bit_cast(ulong, x) >> 52) & 0x7ff) - 1023;
}

inline float times_sign_of(float x, float sign) {
    return __FOIL_FLOAT(__FOIL_BITS(x) ^ (__FOIL_BITS(sign) & 0x80000000u));
}

inline bool is_negative(float x) {
    return int(__FOIL_BITS(x)) < 0;
}

} // namespace __impl
