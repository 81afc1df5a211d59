// The terms of histograms, quantiles and unique.

#include "operators.metal"

namespace foil {
namespace arrays {

// digits * 2^power, which as an integer is rounded up. The last argument only gives the type.
inline float edge_at(long digits, int power, float) {
    return metal::ldexp(float(digits), power);
}

inline long edge_at(long digits, int power, long) {
    return power >= 0 ? digits * (1l << power) : -(-digits >> metal::min(-power, 62));
}

// The bin that holds an element, or -1. `scale` is the bins in a unit, which makes a first guess.
template <typename T, typename Edges> int bin_of(T element, Edges edges, float scale) {
    typedef typename Edges::value_type edge;
    const int bins = int(edges.size(0)) - 1;
    const edge x = number_or(element, edge(0)), lowest = edges.load(0);
    if (is_empty(element) || !(x >= lowest && x <= edges.load(bins)))
        return -1;
    const int guess = int(metal::fmin((float(x) - float(lowest)) * scale, float(bins)));
    int low = metal::min(guess, bins - 1);
    if (edges.load(low) <= x && x < edges.load(low + 1))
        return low;
    low = 0;
    for (int high = bins - 1; low < high;) {
        const int probe = high - ((high - low) >> 1);
        const bool is_beyond = edges.load(probe) <= x;
        low = is_beyond ? probe : low;
        high = is_beyond ? high : probe - 1;
    }
    return low;
}

// Exact at both ends, and right where the ends are infinite or far apart.
inline float between(float a, float b, float t) {
    if (t == 0.0f || t == 1.0f || a == b)
        return t == 1.0f ? b : a;
    const float gap = b - a;
    if (!metal::isfinite(gap))
        return (a * (1.0f - t)) + (b * t);
    return t < 0.5f ? a + (gap * t) : b - (gap * (1.0f - t));
}

// Of the sorted line that starts at `first`. `q` counts in units of 2^-63, as a float has too few
// digits to name a place in a long line.
template <typename Sorted> float quantile_of(Sorted sorted, long first, long length, ulong q) {
    long count = 0;
    for (long high = length; count < high;) {
        const long probe = count + ((high - count) >> 1);
        const bool is_number = !is_empty(sorted.load(first + probe));
        count = is_number ? probe + 1 : count;
        high = is_number ? high : probe;
    }
    if (count == 0 || q > (1ul << 63) ||
        metal::isnan(number_or(sorted.load(first + count - 1), 0.0f)))
        return NAN;
    const ulong twice = 2 * ulong(count - 1);
    const long below = long(metal::mulhi(q, twice)), above = metal::min(below + 1, count - 1);
    return between(number_or(sorted.load(first + below), 0.0f),
                   number_or(sorted.load(first + above), 0.0f),
                   metal::ldexp(float((q * twice) >> 32), -32));
}

// These undo order_key(x, false). The second argument only gives the type.
template <typename T> T from_order_key(ulong key, T) {
    return T(key ^ (metal::is_signed<T>::value ? 1ul << 63 : 0ul));
}

inline uint float_bits(ulong key) {
    return uint(key) ^ (key >> 31 != 0 ? 0x80000000u : ~0u);
}

inline float from_order_key(ulong key, float) {
    return as_type<float>(float_bits(key));
}

inline half from_order_key(ulong key, half) {
    return half(as_type<float>(float_bits(key)));
}

#if __METAL_VERSION__ >= 310
inline bfloat from_order_key(ulong key, bfloat) {
    return as_type<bfloat>(ushort(float_bits(key) >> 16));
}
#endif

} // namespace arrays
} // namespace foil
