// Equality of numbers.

#include "operators.metal"

namespace foil {
namespace arrays {

template <typename T> bool same(T a, T b, bool) {
    return a == b;
}

inline bool same(long a, ulong b, bool) {
    return a >= 0 && ulong(a) == b;
}

inline bool same(ulong a, long b, bool identical) {
    return same(b, a, identical);
}

inline bool same(float a, float b, bool identical) {
    const uint key = order_key(a, false);
    const bool zeros = ((as_type<uint>(a) | as_type<uint>(b)) << 1) == 0;
    return identical ? key == order_key(b, false) : zeros || (key == order_key(b, false) && key != ~0u);
}

inline bool same(complex<float> a, complex<float> b, bool identical) {
    return same(a.re, b.re, identical) && same(a.im, b.im, identical);
}

template <typename Integer, typename Inexact> bool same_value(Integer a, Inexact b, bool identical) {
    return rounding_error(a) == 0 && same(convert<Inexact>(a), b, identical);
}

// Integers are subtracted before they are rounded.
template <typename A, typename B> bool close_integers(A a, B b, float rtol, float atol) {
    const float x = metal::abs(float(a)), y = metal::abs(float(b));
    const ulong gap = exact_order{false}(a, b) ? ulong(b) - ulong(a) : ulong(a) - ulong(b);
    const float distance = below_zero(a) != below_zero(b) ? x + y : float(gap);
    return distance == 0.0f || distance <= atol + (rtol * metal::max(x, y));
}

template <typename T> bool close(T a, T b, float rtol, float atol) {
    const float size = metal::max(magnitude(a), magnitude(b));
    return a == b || (metal::isfinite(size) && magnitude(a - b) <= atol + (rtol * size));
}

} // namespace arrays
} // namespace foil
