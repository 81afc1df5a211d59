// Swizzles (MSL 2.2.1), as properties of a base class that all vectors of one width share.
#pragma once

namespace __foil {

template <typename Self, int N>
using swizzle_type = vec<typename metal::remove_reference_t<Self>::__lane, N>;

// A swizzle that is read is a copy, in a temporary of its caller's. That is const unless the
// swizzle may be assigned to, and then the compiler redirects writes to its parts
// (clang/lower.cpp).
template <typename Self, int... I>
constexpr constant bool is_writable =
    __is_lvalue_reference(Self) && !__is_const(__remove_reference_t(Self)) &&
    ((1 << I) + ...) == ((1 << I) | ...);
template <typename Self, int... I>
using swizzle_reference =
    metal::conditional_t<is_writable<Self, I...>, swizzle_type<Self, sizeof...(I)> &,
                         const swizzle_type<Self, sizeof...(I)> &>;

#define __FOIL_INDEX_x 0
#define __FOIL_INDEX_y 1
#define __FOIL_INDEX_z 2
#define __FOIL_INDEX_w 3
#define __FOIL_LIST(...) __VA_ARGS__

#define __FOIL_SWIZZLE(name, colours, N, indices, reads, writes)                                   \
    template <typename Self>                                                                       \
    constexpr swizzle_reference<Self, __FOIL_LIST indices> __get_##name(                           \
        this Self &&self, swizzle_type<Self, N> &&copy = {}) {                                     \
        return copy = swizzle_type<Self, N> reads;                                                 \
    }                                                                                              \
    template <typename Self>                                                                       \
    constexpr auto __set_##name(this Self &self, swizzle_type<Self, N> v) {                        \
        static_assert(__is_const(Self) || is_writable<Self &, __FOIL_LIST indices>,                \
                      "a swizzle that is assigned to cannot repeat a component");                  \
        __FOIL_LIST writes;                                                                        \
        return v;                                                                                  \
    }                                                                                              \
    __declspec(property(get = __get_##name, put = __set_##name)) int name;                         \
    __declspec(property(get = __get_##name, put = __set_##name)) int colours;

// Each lane comes with its colour.
#define __FOIL_SWIZZLE_2(i, I, j, J)                                                               \
    __FOIL_SWIZZLE(i##j, I##J, 2, (__FOIL_INDEX_##i, __FOIL_INDEX_##j), (self.i, self.j),          \
                   (self.i = v.x, self.j = v.y))
#define __FOIL_SWIZZLE_3(i, I, j, J, k, K)                                                         \
    __FOIL_SWIZZLE(i##j##k, I##J##K, 3, (__FOIL_INDEX_##i, __FOIL_INDEX_##j, __FOIL_INDEX_##k),    \
                   (self.i, self.j, self.k), (self.i = v.x, self.j = v.y, self.k = v.z))
#define __FOIL_SWIZZLE_4(i, I, j, J, k, K, l, L)                                                   \
    __FOIL_SWIZZLE(i##j##k##l, I##J##K##L, 4,                                                      \
                   (__FOIL_INDEX_##i, __FOIL_INDEX_##j, __FOIL_INDEX_##k, __FOIL_INDEX_##l),       \
                   (self.i, self.j, self.k, self.l),                                               \
                   (self.i = v.x, self.j = v.y, self.k = v.z, self.l = v.w))

// A macro cannot use itself, so there is one loop over the lanes for each position.
#define __FOIL_FIRST(f) f(x, r) f(y, g) __FOIL_IF_Z(f(z, b)) __FOIL_IF_W(f(w, a))
#define __FOIL_SECOND(f, ...)                                                                      \
    f(__VA_ARGS__, x, r) f(__VA_ARGS__, y, g) __FOIL_IF_Z(f(__VA_ARGS__, z, b))                    \
        __FOIL_IF_W(f(__VA_ARGS__, w, a))
#define __FOIL_THIRD(f, ...)                                                                       \
    f(__VA_ARGS__, x, r) f(__VA_ARGS__, y, g) __FOIL_IF_Z(f(__VA_ARGS__, z, b))                    \
        __FOIL_IF_W(f(__VA_ARGS__, w, a))
#define __FOIL_FOURTH(f, ...)                                                                      \
    f(__VA_ARGS__, x, r) f(__VA_ARGS__, y, g) __FOIL_IF_Z(f(__VA_ARGS__, z, b))                    \
        __FOIL_IF_W(f(__VA_ARGS__, w, a))
#define __FOIL_AFTER_1(...) __FOIL_SECOND(__FOIL_AFTER_2, __VA_ARGS__)
#define __FOIL_AFTER_2(...) __FOIL_SWIZZLE_2(__VA_ARGS__) __FOIL_THIRD(__FOIL_AFTER_3, __VA_ARGS__)
#define __FOIL_AFTER_3(...)                                                                        \
    __FOIL_SWIZZLE_3(__VA_ARGS__) __FOIL_FOURTH(__FOIL_SWIZZLE_4, __VA_ARGS__)

#define __FOIL_IF_Z(...)
#define __FOIL_IF_W(...)
struct swizzles_of_2 {
    __FOIL_FIRST(__FOIL_AFTER_1)
};

#undef __FOIL_IF_Z
#define __FOIL_IF_Z(...) __VA_ARGS__
struct swizzles_of_3 {
    __FOIL_FIRST(__FOIL_AFTER_1)
};

#undef __FOIL_IF_W
#define __FOIL_IF_W(...) __VA_ARGS__
struct swizzles_of_4 {
    __FOIL_FIRST(__FOIL_AFTER_1)
};

} // namespace __foil
