// Turns scalar functions into vector ones.
//
// Metal declares each function once for every vector type, so a call converts scalars and packed
// vectors to the vector type of its other arguments. Forty overloads of each name would make every
// call slow to resolve. Here a name has two templates instead: one takes vectors, and one converts
// any other mixture and calls the first.
#pragma once
#include <foil_internal/types.h>

// The library's helpers. No vector type lives here, so users' calls never find them by argument.
namespace __impl {
using metal::enable_if_t;
using metal::is_same_v;
using metal::vec;

// A parameter of this type takes no part in deduction, so its argument converts.
template <class T> using exactly = typename __foil::identity<T>::type;

template <class T> using if_float = enable_if_t<is_same_v<T, float>, int>;
template <class T> using if_floating = enable_if_t<is_same_v<T, float> || is_same_v<T, half>, int>;
template <class T>
using if_integer = enable_if_t<metal::is_integral_v<T> && !is_same_v<T, bool>, int>;
#if __METAL_VERSION__ >= 310
template <class T> using if_bfloat = enable_if_t<is_same_v<T, bfloat>, int>;
#endif

// The first vector among the types, unpacked.
template <class... A> struct first_vector {};
template <class A, class... Rest> struct first_vector<A, Rest...> : first_vector<Rest...> {};
template <class T, int N, class... Rest> struct first_vector<vec<T, N>, Rest...> {
    using element = T;
    using type = vec<T, N>;
    template <class U> using with = vec<U, N>;
};
template <class T, int N, class... Rest>
struct first_vector<metal::packed_vec<T, N>, Rest...> : first_vector<vec<T, N>> {};

// The same, but only for arguments that need converting to it.
template <class... A>
using mixture =
    enable_if_t<!(is_same_v<A, typename first_vector<A...>::type> && ...), first_vector<A...>>;

template <class V> inline V convert(exactly<V> value) {
    return value;
}

} // namespace __impl

// The body of a function that returns the vec<R, N> whose component `i` is the expression.
#define __FOIL_EACH(R, ...)                                                                        \
    ::metal::vec<R, N> each;                                                                       \
    __FOIL_COMPONENT(0, x, __VA_ARGS__)                                                            \
    __FOIL_COMPONENT(1, y, __VA_ARGS__)                                                            \
    __FOIL_COMPONENT(2, z, __VA_ARGS__)                                                            \
    __FOIL_COMPONENT(3, w, __VA_ARGS__)                                                            \
    if constexpr (N < 2 || N > 4) {                                                                \
        for (int i = 0; i < N; i++)                                                                \
            each[i] = __VA_ARGS__;                                                                 \
    }                                                                                              \
    return each
#define __FOIL_COMPONENT(index, field, ...)                                                        \
    if constexpr (index < N && N >= 2 && N <= 4) {                                                 \
        constexpr int i = index;                                                                   \
        each.field = __VA_ARGS__;                                                                  \
    }

// In these, `space` is the enclosing namespace and `allowed` one of the if_ aliases above.
#define __FOIL_MIXED(space, name, allowed)                                                         \
    template <class... A, class M = __impl::mixture<A...>,                                         \
              __impl::allowed<typename M::element> = 0>                                            \
    inline auto name(A... a) -> decltype(space::name(__impl::convert<typename M::type>(a)...)) {   \
        return space::name(__impl::convert<typename M::type>(a)...);                               \
    }

#define __FOIL_LIFT_1(space, name, allowed)                                                        \
    template <class T, int N, __impl::allowed<T> = 0, class R = decltype(name(T()))>               \
    inline vec<R, N> name(vec<T, N> x) {                                                           \
        __FOIL_EACH(R, name(x[i]));                                                                \
    }                                                                                              \
    __FOIL_MIXED(space, name, allowed)

#define __FOIL_LIFT_2(space, name, allowed)                                                        \
    template <class T, int N, __impl::allowed<T> = 0, class R = decltype(name(T(), T()))>          \
    inline vec<R, N> name(vec<T, N> x, vec<T, N> y) {                                              \
        __FOIL_EACH(R, name(x[i], y[i]));                                                          \
    }                                                                                              \
    __FOIL_MIXED(space, name, allowed)

#define __FOIL_LIFT_3(space, name, allowed)                                                        \
    template <class T, int N, __impl::allowed<T> = 0>                                              \
    inline vec<T, N> name(vec<T, N> x, vec<T, N> y, vec<T, N> z) {                                 \
        __FOIL_EACH(T, name(x[i], y[i], z[i]));                                                    \
    }                                                                                              \
    __FOIL_MIXED(space, name, allowed)

#ifdef __METAL_MATH_FP32_FUNCTIONS_FAST__
#define __FOIL_DEFAULT_MATH fast
#else
#define __FOIL_DEFAULT_MATH precise
#endif

// Completes a function that has a scalar fast::, precise:: and half form.
#define __FOIL_VARIANTS(name, lift)                                                                \
    using __FOIL_DEFAULT_MATH::name;                                                               \
    lift(::metal, name, if_floating) namespace fast {                                              \
        lift(::metal::fast, name, if_float)                                                        \
    }                                                                                              \
    namespace precise {                                                                            \
    lift(::metal::precise, name, if_float)                                                         \
    }
