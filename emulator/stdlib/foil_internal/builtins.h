// The undocumented builtins of Apple's compiler that public projects call, mostly to give their own
// number types the standard functions.
#pragma once
#include <metal_math>
#include <metal_simdgroup>

#define __METAL_MEMORY_SCOPE_SYSTEM__ 3
#define __METAL_FAST_MATH__ true
#define __METAL_PRECISE_MATH__ false
#ifdef __METAL_MATH_FP32_FUNCTIONS_FAST__
#define __METAL_MAYBE_FAST_MATH__ __METAL_FAST_MATH__
#else
#define __METAL_MAYBE_FAST_MATH__ __METAL_PRECISE_MATH__
#endif

// The last argument picks the variant.
#define __FOIL_BUILTIN(name, parameters, ...)                                                      \
    template <class T> inline T __metal_##name parameters {                                        \
        return is_fast ? T(metal::fast::name(__VA_ARGS__)) : T(metal::precise::name(__VA_ARGS__)); \
    }
#define __FOIL_BUILTIN_1(name) __FOIL_BUILTIN(name, (T x, bool is_fast), x)
#define __FOIL_BUILTIN_2(name) __FOIL_BUILTIN(name, (T x, T y, bool is_fast), x, y)
#define __FOIL_BUILTIN_3(name) __FOIL_BUILTIN(name, (T x, T y, T z, bool is_fast), x, y, z)

#define __FOIL_BUILTIN_ALIAS(name)                                                                 \
    template <class T, class... A> inline T __metal_##name(T x, A... rest) {                       \
        return metal::name(x, rest...);                                                            \
    }

__FOIL_BUILTIN_1(acos)
__FOIL_BUILTIN_1(acosh)
__FOIL_BUILTIN_1(asin)
__FOIL_BUILTIN_1(asinh)
__FOIL_BUILTIN_1(atan)
__FOIL_BUILTIN_1(atanh)
__FOIL_BUILTIN_1(ceil)
__FOIL_BUILTIN_1(cos)
__FOIL_BUILTIN_1(cosh)
__FOIL_BUILTIN_1(cospi)
__FOIL_BUILTIN_1(exp)
__FOIL_BUILTIN_1(exp10)
__FOIL_BUILTIN_1(exp2)
__FOIL_BUILTIN_1(fabs)
__FOIL_BUILTIN_1(floor)
__FOIL_BUILTIN_1(fract)
__FOIL_BUILTIN_1(log)
__FOIL_BUILTIN_1(log10)
__FOIL_BUILTIN_1(log2)
__FOIL_BUILTIN_1(rint)
__FOIL_BUILTIN_1(round)
__FOIL_BUILTIN_1(rsqrt)
__FOIL_BUILTIN_1(sin)
__FOIL_BUILTIN_1(sinh)
__FOIL_BUILTIN_1(sinpi)
__FOIL_BUILTIN_1(sqrt)
__FOIL_BUILTIN_1(tan)
__FOIL_BUILTIN_1(tanh)
__FOIL_BUILTIN_1(tanpi)
__FOIL_BUILTIN_1(trunc)
__FOIL_BUILTIN_2(atan2)
__FOIL_BUILTIN_2(divide)
__FOIL_BUILTIN_2(fmax)
__FOIL_BUILTIN_2(fmin)
__FOIL_BUILTIN_2(fmod)
__FOIL_BUILTIN_2(pow)
__FOIL_BUILTIN_2(powr)
__FOIL_BUILTIN_3(fmax3)
__FOIL_BUILTIN_3(fmedian3)
__FOIL_BUILTIN_3(fmin3)
__FOIL_BUILTIN(ldexp, (T x, int k, bool is_fast), x, k)

__FOIL_BUILTIN_ALIAS(fma)
__FOIL_BUILTIN_ALIAS(simd_and)
__FOIL_BUILTIN_ALIAS(simd_broadcast)
__FOIL_BUILTIN_ALIAS(simd_max)
__FOIL_BUILTIN_ALIAS(simd_min)
__FOIL_BUILTIN_ALIAS(simd_or)
__FOIL_BUILTIN_ALIAS(simd_prefix_exclusive_product)
__FOIL_BUILTIN_ALIAS(simd_prefix_exclusive_sum)
__FOIL_BUILTIN_ALIAS(simd_prefix_inclusive_product)
__FOIL_BUILTIN_ALIAS(simd_prefix_inclusive_sum)
__FOIL_BUILTIN_ALIAS(simd_product)
__FOIL_BUILTIN_ALIAS(simd_shuffle)
__FOIL_BUILTIN_ALIAS(simd_shuffle_down)
__FOIL_BUILTIN_ALIAS(simd_shuffle_rotate_down)
__FOIL_BUILTIN_ALIAS(simd_shuffle_rotate_up)
__FOIL_BUILTIN_ALIAS(simd_shuffle_up)
__FOIL_BUILTIN_ALIAS(simd_shuffle_xor)
__FOIL_BUILTIN_ALIAS(simd_sum)
#if __METAL_VERSION__ >= 240
__FOIL_BUILTIN_ALIAS(simd_shuffle_and_fill_down)
__FOIL_BUILTIN_ALIAS(simd_shuffle_and_fill_up)
#endif

namespace metal {
template <class T>
struct __is_valid_simdgroup_type : bool_constant<__impl::lane_operand<T>::is_valid> {};
} // namespace metal

// Unlike simd_xor, this takes floats, and combines their bits.
template <class T> inline T __metal_simd_xor(T x) {
    return __impl::from_word<T>(metal::simd_xor(__impl::to_word(x)));
}

inline float __metal_nextafter(float x, float y) {
    return __impl::neighbour<uint>(x, y);
}

template <class T> inline T __metal_frexp(T x, thread int *exponent) {
    return metal::frexp(x, *exponent);
}

// The argument gives the result's type.
template <class T> inline T __metal_get_simdgroup_size(T) {
    return 32;
}

template <class T> inline T __metal_get_thread_index_in_simdgroup(T) {
    return T(__foil_lane());
}
