// The built-in operators and terms of reductions. `op` is uniform, so one pipeline serves them all.
#pragma once

#include "order.metal"

namespace foil {
namespace arrays {

template <typename T> T combine(long op, T a, T b) {
    typedef metal::conditional_t<sizeof(T) == 8, ulong, uint> wrapping;
    switch (op) {
    case FOIL_FOLD_SUM: return T(wrapping(a) + wrapping(b));
    case FOIL_FOLD_PRODUCT: return T(wrapping(a) * wrapping(b));
    case FOIL_FOLD_MIN: return b < a ? b : a;
    case FOIL_FOLD_MAX: return a < b ? b : a;
    case FOIL_FOLD_AND: return T(a & b);
    case FOIL_FOLD_OR: return T(a | b);
    }
    return T(a ^ b);
}

inline float combine(long op, float a, float b) {
    if (op == FOIL_FOLD_SUM)
        return a + b;
    if (op == FOIL_FOLD_PRODUCT)
        return a * b;
    // NaN has the largest key, so it wins.
    return goes_before(a, b, op == FOIL_FOLD_MIN) ? b : a;
}

inline complex<float> combine(long op, complex<float> a, complex<float> b) {
    return op == FOIL_FOLD_SUM ? a + b : a * b;
}

template <typename T> T product(T a, T b) {
    return combine(FOIL_FOLD_PRODUCT, a, b);
}

// With a `beta` of 0, `y` may be NaN or uninitialised.
template <typename T> T scaled_sum(T alpha, T x, T beta, T y) {
    if (beta == T(0))
        return product(alpha, x);
    return combine(FOIL_FOLD_SUM, product(alpha, x), product(beta, y));
}

template <typename T> T conjugate(T x) {
    return x;
}

inline complex<float> conjugate(complex<float> z) {
    return conj(z);
}

// A number itself, or the one that a union holds.
template <typename To, typename T> To number_or(T x, To) {
    return convert<To>(x);
}

template <typename To, typename... Members> To number_or(variant<Members...> x, To otherwise) {
    return x.number_or(otherwise);
}

template <typename T> bool is_empty(T) {
    return detail::is_empty<T>::value;
}

template <typename... Members> bool is_empty(variant<Members...> x) {
    return x.is_empty();
}

// Whichever member it holds, converted, or if that is empty, `otherwise`.
template <typename To, typename... Members> To member_or(variant<Members...> x, To otherwise) {
    return x.template visit<To>(detail::to_present<To>{otherwise});
}

// A term that a reduction skips if it is an empty member.
template <typename T> struct optional {
    T value;
    bool is_skipped;

    template <typename U>
    optional(U term) thread : value(number_in(detail::loaded(term))),
                              is_skipped(is_empty(detail::loaded(term))) {
    }
    T or_else(T otherwise) const {
        return is_skipped ? otherwise : value;
    }

    // A struct counts as true, as it does in a union's own test.
    template <typename U> static T number_in(U term) {
        return number_or(term, T(metal::is_same<T, bool>::value));
    }
    static T number_in(missing) {
        return T(0);
    }
};

// The empty member of `source`'s type that has this selector.
template <typename To> struct empty_as {
    template <typename T>
    metal::enable_if_t<detail::is_empty<T>::value != 0, To> operator()(T member) const {
        return To(member);
    }
    template <typename T>
    metal::enable_if_t<detail::is_empty<T>::value == 0, To> operator()(T) const {
        return To();
    }
};

template <typename To, typename Source> To empty_member(Source source, long selector) {
    source.selector = uchar(selector);
    return source.template visit<To>(empty_as<To>());
}

// Of equal keys the earlier wins, so these may be combined in any order.
struct contender {
    ulong key, position;
};

inline contender earliest_largest(contender a, contender b) {
    const bool later = b.key > a.key || (b.key == a.key && b.position < a.position);
    return contender{later ? b.key : a.key, later ? b.position : a.position};
}

// `zero` has the type that keys are made from.
template <typename T, typename Key> contender contend(T x, Key zero, long position, bool smallest) {
    return contender{order_key(number_or(x, zero), smallest), ulong(position)};
}

// A union's key may be a float's, so this also has what an integer loses by that.
struct union_contender {
    contender rounded;
    long excess;
};

inline union_contender earliest_largest(union_contender a, union_contender b) {
    const bool later = a.rounded.key == b.rounded.key && a.excess != b.excess
                           ? b.excess > a.excess
                           : earliest_largest(a.rounded, b.rounded).position != a.rounded.position;
    return later ? b : a;
}

struct to_rounding_error {
    template <typename T> long operator()(T member) const {
        return rounding_error(member);
    }
};

template <typename Key, typename... Members>
union_contender contend(variant<Members...> x, Key zero, long position, bool smallest) {
    if (x.is_empty())
        return union_contender{{0, ~0ul}, LONG_MIN};
    const long excess =
        metal::is_same<Key, float>::value ? x.template visit<long>(to_rounding_error()) : 0;
    return union_contender{contend(x.number_or(zero), zero, position, smallest),
                           smallest ? -excess : excess};
}

inline float magnitude(float x) {
    return metal::abs(x);
}

inline float magnitude(complex<float> z) {
    return abs(z);
}

// An empty member adds nothing to either of these.
template <typename To, typename X, typename Y> To dot_term(X x, Y y) {
    const To term = product(conjugate(number_or(x, To(0))), number_or(y, To(0)));
    return is_empty(x) || is_empty(y) ? To(0) : term;
}

template <typename T> float norm_term(T x) {
    return magnitude(convert<float>(x));
}

template <typename T> float norm_term(complex<T> z) {
    return magnitude(convert<complex<float>>(z));
}

struct to_norm_term {
    template <typename T> metal::enable_if_t<detail::is_empty<T>::value == 0, float> operator()(T x) const {
        return norm_term(x);
    }
    template <typename T> metal::enable_if_t<detail::is_empty<T>::value != 0, float> operator()(T) const {
        return 0.0f;
    }
};

template <typename... Members> float norm_term(variant<Members...> x) {
    return x.template visit<float>(to_norm_term());
}

inline float squared(float x) {
    return x * x;
}

inline float squared(complex<float> z) {
    return abs2(z);
}

// Scaling is only against overflow and underflow, which zero and infinity are beyond.
inline float powered(float size, float scale, float p) {
    size /= scale == 0.0f || metal::isinf(scale) ? 1.0f : scale;
    return p == 1.0f ? size : p == 2.0f ? size * size : metal::pow(size, p);
}

inline float rooted(float sum, float scale, float p) {
    return scale * (p == 1.0f ? sum : p == 2.0f ? metal::sqrt(sum) : metal::pow(sum, 1.0f / p));
}

} // namespace arrays
} // namespace foil
