// The float functions whose results are exact or correctly rounded, and the half forms that are
// more than a rounding of those.
#pragma once
#include <foil_internal/math_base.h>
#include <metal_limits>

namespace __impl {

// The neighbour of x towards y, on the bits of either format.
template <class Bits, class T> inline T neighbour(T x, T y) {
    const Bits sign = Bits(1) << (8 * sizeof(T) - 1);
    Bits from = __builtin_bit_cast(Bits, x), to = __builtin_bit_cast(Bits, y);
    Bits from_size = from & ~sign, to_size = to & ~sign;
    bool shrinks = (((from ^ to) & sign) != 0) | (from_size > to_size);
    Bits next = from_size == 0 ? (to & sign) | 1 : from + (shrinks ? -1 : 1);
    next = ((from == to) | ((from_size | to_size) == 0)) ? to : next;
    return ((x != x) | (y != y)) ? T(__FOIL_NAN) : __builtin_bit_cast(T, next);
}

} // namespace __impl

namespace metal {
namespace precise {

inline float fabs(float x) {
    return __builtin_fabsf(x);
}

inline float copysign(float x, float y) {
    return __builtin_copysignf(x, y);
}

inline float floor(float x) {
    return __builtin_floorf(x);
}

inline float ceil(float x) {
    return __builtin_ceilf(x);
}

inline float trunc(float x) {
    return __builtin_truncf(x);
}

inline float rint(float x) {
    return __builtin_rintf(x);
}

inline float round(float x) {
    return __builtin_roundf(x);
}

inline float fract(float x) {
    return __impl::limit(x - __builtin_floorf(x), 0.0f, 0x1.fffffep-1f);
}

inline float modf(float x, thread float &whole) {
    whole = __builtin_truncf(x);
    return __builtin_copysignf(__builtin_fabsf(x) == INFINITY ? 0.0f : x - whole, x);
}

inline float fma(float x, float y, float z) {
    return __builtin_fmaf(x, y, z);
}

inline float divide(float x, float y) {
    return x / y;
}

inline float sqrt(float x) {
    return __builtin_sqrtf(x);
}

inline float rsqrt(float x) {
    return float(1 / __builtin_sqrt(x));
}

inline float fdim(float x, float y) {
    return x <= y ? 0.0f : x - y;
}

// Each step is exact and removes 52 bits of the quotient, so one is almost always enough.
inline float fmod(float x, float y) {
    double rest = __builtin_fabsf(x), modulus = __builtin_fabsf(y);
    while (!(__builtin_fabs(rest) < modulus) & (rest == rest))
        rest = __builtin_fma(-__builtin_trunc(rest / modulus), modulus, rest);
    return __builtin_copysignf(float(rest < 0 ? rest + modulus : rest), x);
}

inline float fmin(float x, float y) {
    return __builtin_fminf(x, y);
}

inline float fmax(float x, float y) {
    return __builtin_fmaxf(x, y);
}

inline float fmin3(float x, float y, float z) {
    return __builtin_fminf(x, __builtin_fminf(y, z));
}

inline float fmax3(float x, float y, float z) {
    return __builtin_fmaxf(x, __builtin_fmaxf(y, z));
}

inline float fmedian3(float x, float y, float z) {
    return __builtin_fmaxf(__builtin_fminf(x, y), __builtin_fminf(__builtin_fmaxf(x, y), z));
}

inline float ldexp(float x, int k) {
    k = k < -400 ? -400 : k;
    return float(x * __impl::power_of_two(k > 400 ? 400 : k));
}

inline float frexp(float x, thread int &exponent) {
    int above = __impl::exponent_of(x) + 1;
    exponent = ((x != 0.0f) & (__builtin_fabsf(x) < INFINITY)) ? above : 0;
    return float(x * __impl::power_of_two(-exponent));
}

inline int ilogb(float x) {
    int exponent = __impl::exponent_of(x);
    exponent = __builtin_fabsf(x) == INFINITY ? INT_MAX : exponent;
    exponent = x != x ? FP_ILOGBNAN : exponent;
    return x == 0.0f ? FP_ILOGB0 : exponent;
}

#if __METAL_VERSION__ >= 310
inline float nextafter(float x, float y) {
    return __impl::neighbour<uint>(x, y);
}
#endif

} // namespace precise

namespace fast {

using precise::ceil;
using precise::copysign;
using precise::divide;
using precise::fabs;
using precise::fdim;
using precise::floor;
using precise::fma;
using precise::fmax;
using precise::fmax3;
using precise::fmedian3;
using precise::fmin;
using precise::fmin3;
using precise::fract;
using precise::frexp;
using precise::ilogb;
using precise::ldexp;
using precise::modf;
using precise::rint;
using precise::round;
using precise::sqrt;
using precise::trunc;
#if __METAL_VERSION__ >= 310
using precise::nextafter;
#endif

inline float rsqrt(float x) {
    return 1.0f / __builtin_sqrtf(x);
}

inline float fmod(float x, float y) {
    return __builtin_fmaf(-__builtin_truncf(x / y), y, x);
}

} // namespace fast

inline half fma(half x, half y, half z) {
    return __builtin_elementwise_fma(x, y, z);
}

inline half fract(half x) {
    return half(__impl::limit(precise::fract(x), 0.0f, 0x1.ffcp-1f));
}

inline half modf(half x, thread half &whole) {
    float wide;
    half fraction = half(precise::modf(x, wide));
    whole = half(wide);
    return fraction;
}

inline half ldexp(half x, int k) {
    return half(precise::ldexp(x, k));
}

inline half frexp(half x, thread int &exponent) {
    return half(precise::frexp(x, exponent));
}

inline int ilogb(half x) {
    return precise::ilogb(x);
}

#if __METAL_VERSION__ >= 310
inline half nextafter(half x, half y) {
    return __impl::neighbour<ushort>(x, y);
}
#endif

} // namespace metal
