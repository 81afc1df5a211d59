// What the compiler's front end puts into user code. Sources never name any of it.
#pragma once

// A copy, in no address space.
template <typename T> constexpr T __foil_value(T value) {
    return value;
}

// The operand of a cast to `To`. clang has no cast between half and bfloat; float holds both.
template <typename To, typename From> constexpr auto __foil_castable(From value) {
    return __foil::bridge<metal::remove_cvref_t<To>, From>(value);
}

inline void __foil_copy(const volatile threadgroup void *to, const volatile void *from,
                        size_t size) {
    __builtin_memcpy((threadgroup void *)to, (const void *)from, size);
}

// `lanes` holds the `count` lanes that a swizzle picks, two bits for each. An index past the
// swizzle is also past the vector, so that it is reported.
template <typename Vector>
constexpr auto &__foil_lane_of(Vector &v, ulong lanes, long count, long index) {
    return v[index < 0 ? index : index < count ? long(lanes >> 2 * index & 3) : index + 4];
}
template <typename Result, typename Vector, typename T, int N>
constexpr Result __foil_set_lanes(Result result, Vector &v, ulong lanes,
                                  const __foil::vec<T, N> &values) {
    for (int i = 0; i < N; i++)
        __foil_lane_of(v, lanes, N, i) = values[i];
    return result;
}

// A string literal as an array in `constant`.
template <char... Letters> constexpr constant char __foil_letters[] = {Letters..., 0};
template <typename Char, Char... Letters>
constexpr auto operator""__foil_string() -> constant char (&)[sizeof...(Letters) + 1] {
    return __foil_letters<Letters...>;
}
template <size_t N> auto __foil_in_constant(const char (&name)[N]) -> constant char (&)[N] {
    return *(constant char(*)[N])ulong(name);
}
