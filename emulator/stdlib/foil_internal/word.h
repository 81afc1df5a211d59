// Scalars as the 32-bit words that the intrinsics exchange.
#pragma once
#include <foil_internal/lift.h>

namespace __impl {

template <class T> inline uint to_word(T x) {
    if constexpr (is_same_v<T, float>)
        return __builtin_bit_cast(uint, x);
    else if constexpr (is_same_v<T, half>)
        return __builtin_bit_cast(ushort, x);
    else
        return uint(x);
}

template <class T> inline T from_word(uint word) {
    if constexpr (is_same_v<T, float>)
        return __builtin_bit_cast(float, word);
    else if constexpr (is_same_v<T, half>)
        return __builtin_bit_cast(half, ushort(word));
    else
        return T(word);
}

template <class T> constexpr __foil_number number_of() {
    if (is_same_v<T, float>)
        return __foil_float;
    if (is_same_v<T, half>)
        return __foil_half;
    return metal::is_signed_v<T> ? __foil_int : __foil_uint;
}

} // namespace __impl
