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

template <typename T> bool close(T a, T b, float rtol, float atol) {
    const float size = metal::max(magnitude(a), magnitude(b));
    return a == b || (metal::isfinite(size) && magnitude(a - b) <= atol + (rtol * size));
}

} // namespace arrays
} // namespace foil
