/* Operators for reductions and scans. Any other object with an associative operator() works too. */
#ifndef FOIL_KERNEL_OPERATORS_H
#define FOIL_KERNEL_OPERATORS_H

#include <metal_stdlib>

namespace foil {
namespace detail {

/* Floats are compared by their bits, because fast math may assume that none is NaN or -0. */
template <typename T> inline bool precedes(T a, T b) {
    return a < b;
}

template <typename T> inline bool is_nan(T) {
    return false;
}

inline int ordinal(int bits) {
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

inline bool precedes(float a, float b) {
    return ordinal(as_type<int>(a)) < ordinal(as_type<int>(b));
}

inline bool precedes(half a, half b) {
    return ordinal(as_type<short>(a) * 0x10000) < ordinal(as_type<short>(b) * 0x10000);
}

inline bool is_nan(float x) {
    return (as_type<uint>(x) & 0x7fffffff) > 0x7f800000;
}

inline bool is_nan(half x) {
    return (as_type<ushort>(x) & 0x7fff) > 0x7c00;
}

#if __METAL_VERSION__ >= 310
inline bool precedes(bfloat a, bfloat b) {
    return precedes(as_type<half>(a), as_type<half>(b));
}

inline bool is_nan(bfloat x) {
    return (as_type<ushort>(x) & 0x7fff) > 0x7f80;
}
#endif

} // namespace detail

struct plus {
    template <typename T> T operator()(T a, T b) const {
        return a + b;
    }
};

struct times {
    template <typename T> T operator()(T a, T b) const {
        return a * b;
    }
};

/* These two take scalars. They propagate NaN, and put -0 below +0. */
struct minimum {
    template <typename T> T operator()(T a, T b) const {
        return !detail::is_nan(a) && (detail::is_nan(b) || detail::precedes(b, a)) ? b : a;
    }
};

struct maximum {
    template <typename T> T operator()(T a, T b) const {
        return !detail::is_nan(a) && (detail::is_nan(b) || detail::precedes(a, b)) ? b : a;
    }
};

} // namespace foil

#endif
