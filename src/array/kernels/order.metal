// The order of numbers. It works on their bits, since comparing floats would flush denormals.
#pragma once

namespace foil {
namespace arrays {

// A key that rises in sorting order. NaN has the largest in either direction.
inline uint order_key(float x, bool descending) {
    const uint bits = as_type<uint>(x), negative = uint(as_type<int>(x) >> 31);
    const uint key = bits ^ (negative | 0x80000000u) ^ (descending ? ~0u : 0u);
    return key | ((bits & 0x7fffffffu) > 0x7f800000u ? ~0u : 0u);
}

inline uint order_key(half x, bool descending) {
    return order_key(float(x), descending);
}

#if __METAL_VERSION__ >= 310
inline uint order_key(bfloat x, bool descending) {
    return order_key(as_type<float>(uint(as_type<ushort>(x)) << 16), descending);
}
#endif

template <typename T> ulong order_key(T x, bool descending) {
    const ulong rising = ulong(x) ^ (metal::is_signed<T>::value ? 1ul << 63 : 0ul);
    return descending ? ~rising : rising;
}

template <typename T> bool goes_before(T a, T b, bool descending) {
    return descending ? b < a : a < b;
}

#define FOIL_ORDER_BY_KEY(T)                                                                       \
    inline bool goes_before(T a, T b, bool descending) {                                           \
        return order_key(a, descending) < order_key(b, descending);                                \
    }
FOIL_ORDER_BY_KEY(float)
FOIL_ORDER_BY_KEY(half)
#if __METAL_VERSION__ >= 310
FOIL_ORDER_BY_KEY(bfloat)
#endif
#undef FOIL_ORDER_BY_KEY

template <typename T> bool goes_before(complex<T> a, complex<T> b, bool descending) {
    if (isnan(a) || isnan(b))
        return !isnan(a);
    return goes_before(a.re, b.re, descending) ||
           (!goes_before(b.re, a.re, descending) && goes_before(a.im, b.im, descending));
}

// The type that two numbers are compared in.
template <typename A, typename B> struct common {
    typedef decltype(typename detail::widened<A>::type() + typename detail::widened<B>::type())
        type;
};

template <typename A, typename B>
using if_numbers = metal::enable_if_t<detail::is_number<A>::value && detail::is_number<B>::value, bool>;

template <typename T> bool below_zero(T x) {
    return metal::is_signed<T>::value && convert<complex<float>>(x).re < 0.0f;
}

// What an integer loses by becoming a float.
template <typename T> metal::enable_if_t<metal::is_integral<T>::value, long> rounding_error(T x) {
    const float rounded = float(x);
    const ulong size = rounded < 18446744073709551616.0f ? ulong(metal::abs(rounded)) : 0;
    return long(rounded < 0.0f ? ulong(x) + size : ulong(x) - size);
}

template <typename T> metal::enable_if_t<!metal::is_integral<T>::value, long> rounding_error(T) {
    return 0;
}

// Numbers of any two types, by their exact values.
struct exact_order {
    bool descending;

    template <typename A, typename B> bool operator()(A a, B b) const {
        typedef typename common<A, B>::type wide;
        const wide x = convert<wide>(a), y = convert<wide>(b);
        if (metal::is_integral<wide>::value)
            return below_zero(a) != below_zero(b) ? below_zero(a) != descending
                                                  : goes_before(x, y, descending);
        return goes_before(x, y, descending) ||
               (!goes_before(y, x, descending) &&
                goes_before(rounding_error(a), rounding_error(b), descending));
    }
};

template <typename A> struct member_before {
    A a;
    bool descending;

    template <typename B> if_numbers<A, B> before(B b, int) const {
        return exact_order{descending}(a, b);
    }
    template <typename B> bool before(B, long) const {
        return false;
    }
    template <typename B> bool operator()(B b) const {
        return before(b, 0);
    }
};

template <typename Variant> struct number_before {
    Variant b;
    bool descending;

    template <typename A> bool operator()(A a) const {
        return b.template visit<bool>(member_before<A>{a, descending});
    }
};

template <typename... Members>
bool goes_before(variant<Members...> a, variant<Members...> b, bool descending) {
    if (a.is_empty() || b.is_empty())
        return b.is_empty() && (!a.is_empty() || a.selector < b.selector);
    return a.template visit<bool>(number_before<variant<Members...>>{b, descending});
}

} // namespace arrays
} // namespace foil
