// What SIMD-group and quad-group functions share: their operand types, and the two intrinsics
// applied to each component.
#pragma once
#include <foil_internal/word.h>

namespace __impl {

template <class T> struct lane_operand {
    static constexpr constant bool is_integer =
        metal::is_integral_v<T> && !is_same_v<T, bool> && sizeof(T) <= 4;
    static constexpr constant bool is_valid =
        is_integer || is_same_v<T, float> || is_same_v<T, half>;
};
template <class T, int N> struct lane_operand<vec<T, N>> : lane_operand<T> {};

template <class T> using if_lane_operand = enable_if_t<lane_operand<T>::is_valid, int>;
template <class T> using if_lane_integer = enable_if_t<lane_operand<T>::is_integer, int>;

template <class T> inline T shuffle(T x, uint source) {
    return from_word<T>(__foil_shuffle(to_word(x), source));
}

template <class T, int N> inline vec<T, N> shuffle(vec<T, N> x, uint source) {
    __FOIL_EACH(T, from_word<T>(__foil_shuffle(to_word(x[i]), source)));
}

template <__foil_operator Op, __foil_fold Fold, uint Width, class T> inline T combine(T x) {
    constexpr __foil_number number = number_of<T>();
    return from_word<T>(__foil_combine(to_word(x), Op, number, Fold, Width));
}

template <__foil_operator Op, __foil_fold Fold, uint Width, class T, int N>
inline vec<T, N> combine(vec<T, N> x) {
    __FOIL_EACH(T, combine<Op, Fold, Width>(x[i]));
}

} // namespace __impl
