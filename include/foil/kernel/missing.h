/* Arithmetic, comparisons and math functions on unions, which propagate empty members as Julia does
 * `missing`. Each operand is taken apart, the function is applied to the members that they hold,
 * and the result is a union of all the types that this can give:
 *
 *     variant<missing, int> a;       2.0f * a    is a variant<missing, float>
 *     variant<int, float> b;         b > 0       is a bool
 *
 * `!`, `&&`, `||` and conditions take an empty member as false. `~`, `&` and `|` are three-valued.
 */
#ifndef FOIL_KERNEL_MISSING_H
#define FOIL_KERNEL_MISSING_H

#include <foil/kernel/view.h>

namespace foil {
namespace detail {

template <typename T> struct is_union {
    enum { value = metal::is_same<T, missing>::value };
};
template <typename... Members> struct is_union<variant<Members...>> {
    enum { value = 1 };
};

template <typename... Operands> struct any_union {
    enum { value = 0 };
};
template <typename First, typename... Rest> struct any_union<First, Rest...> {
    enum {
        value =
            int(is_union<decltype(loaded(some<First>()))>::value) | int(any_union<Rest...>::value)
    };
};

template <typename... Operands>
using if_any_union = metal::enable_if_t<any_union<Operands...>::value != 0, int>;

/* `type` is the union with these added, each once. A union among them adds its members. */
template <typename Variant, typename... Added> struct joined {
    typedef Variant type;
};
template <typename... Members, typename First, typename... Rest>
struct joined<variant<Members...>, First, Rest...> {
    typedef metal::conditional_t<(members<Members...>::template index_of<First>(0) < 0),
                                 variant<Members..., First>, variant<Members...>>
        grown;
    typedef typename joined<grown, Rest...>::type type;
};
template <typename... Members, typename... Inner, typename... Rest>
struct joined<variant<Members...>, variant<Inner...>, Rest...> {
    typedef typename joined<variant<Members...>, Inner..., Rest...>::type type;
};

/* A type for values of both. */
template <typename A, typename B> struct either {
    typedef typename joined<variant<>, A, B>::type type;
};
template <typename A> struct either<A, A> {
    typedef A type;
};

template <int Left> struct taking_apart;

/* Goes on with whichever of these members `x` holds. */
template <int Left, typename Member, typename... Others> struct by_member {
    template <typename F, typename Variant, typename... Rest>
    static auto call(F f, Variant x, Rest... rest) {
        typedef by_member<Left, Member> own;
        typedef by_member<Left, Others...> others;
        typedef typename either<decltype(own::call(f, x, rest...)),
                                decltype(others::call(f, x, rest...))>::type result;
        if (x.template is<Member>())
            return result(own::call(f, x, rest...));
        return result(others::call(f, x, rest...));
    }
};
template <int Left, typename Member> struct by_member<Left, Member> {
    template <typename F, typename Variant, typename... Rest>
    static auto call(F f, Variant x, Rest... rest) {
        return taking_apart<Left>::call(f, x.template get<Member>(), rest...);
    }
};

/* Replaces each of the first `Left` operands with its member, and moves it to the end. */
template <int Left> struct taking_apart {
    template <typename F, typename T, typename... Rest> static auto call(F f, T x, Rest... rest) {
        return taking_apart<Left - 1>::call(f, rest..., convert<typename widened<T>::type>(x));
    }
    template <typename F, typename... Members, typename... Rest>
    static auto call(F f, variant<Members...> x, Rest... rest) {
        return by_member<Left, Members...>::call(f, x, rest...);
    }
};
template <> struct taking_apart<0> {
    template <typename F, typename... Members> static auto call(F f, Members... members) {
        return f(members...);
    }
};

template <typename F, typename... Operands> inline auto on_members(F f, Operands... operands) {
    return taking_apart<sizeof...(Operands)>::call(f, loaded(operands)...);
}

template <typename... Members> struct first_empty {
    typedef void type;
};
template <typename First, typename... Rest> struct first_empty<First, Rest...> {
    typedef metal::conditional_t<is_empty<First>::value != 0, First,
                                 typename first_empty<Rest...>::type>
        type;
};

template <typename F, typename Empty> struct unless_empty {
    template <typename... Members> static Empty call(Members...) {
        return Empty();
    }
};
template <typename F> struct unless_empty<F, void> {
    template <typename... Members> static auto call(Members... members) {
        return F::call(members...);
    }
};

/* Gives the first empty member, or if there is none, F::call of them all. */
template <typename F> struct propagating {
    template <typename... Members> auto operator()(Members... members) const {
        return unless_empty<F, typename first_empty<Members...>::type>::call(members...);
    }
};

/* `|` and `&`: one operand that is `Settled` decides the result, even if the other is empty. */
template <typename F, bool Settled> struct three_valued {
    template <typename A, typename B> auto operator()(A a, B b) const {
        return propagating<F>()(a, b);
    }
    template <typename Empty, metal::enable_if_t<is_empty<Empty>::value != 0, int> = 0>
    variant<Empty, bool> operator()(Empty empty, bool b) const {
        return b == Settled ? variant<Empty, bool>(b) : variant<Empty, bool>(empty);
    }
    template <typename Empty, metal::enable_if_t<is_empty<Empty>::value != 0, int> = 0>
    variant<Empty, bool> operator()(bool a, Empty empty) const {
        return (*this)(empty, a);
    }
};

/* C would make these ints. */
template <typename Result, typename A, typename B> inline Result keep_bool(Result result, A, B) {
    return result;
}
template <typename Result> inline bool keep_bool(Result result, bool, bool) {
    return result != 0;
}

struct complement {
    template <typename T> static auto call(T x) {
        return ~x;
    }
    static bool call(bool x) {
        return !x;
    }
};

struct affirmation {
    template <typename T> static auto call(T x) {
        return x;
    }
};

struct negation {
    template <typename T> static auto call(T x) {
        return -x;
    }
};

/* `x`, as an operand beside an `Other`. C would turn a signed integer into a uint, and lose its
 * sign. */
template <typename T, typename Other> inline T beside(T x, Other) {
    return x;
}
template <
    typename Other,
    metal::enable_if_t<metal::is_integral<Other>::value && metal::is_signed<Other>::value, int> = 0>
inline long beside(uint x, Other) {
    return x;
}

template <typename A, typename B> inline auto sum_of(A a, B b) {
    return beside(a, b) + beside(b, a);
}

template <typename A, typename B> struct are_integers {
    enum { value = metal::is_integral<A>::value && metal::is_integral<B>::value };
};

/* Of two integers, 1 if only the second is negative, and -1 if only the first is. Otherwise 0. */
template <typename A, typename B>
inline metal::enable_if_t<are_integers<A, B>::value != 0, int> order_by_sign(A a, B b) {
    return int(metal::is_signed<B>::value && long(b) < 0) -
           int(metal::is_signed<A>::value && long(a) < 0);
}
template <typename A, typename B>
inline metal::enable_if_t<are_integers<A, B>::value == 0, int> order_by_sign(A, B) {
    return 0;
}

/* The type that arithmetic on these is done in. */
template <typename First, typename... Rest> struct promoted {
    typedef decltype(sum_of(some<First>(), some<typename promoted<Rest...>::type>())) type;
};
template <typename Only> struct promoted<Only> {
    typedef decltype(some<Only>() + some<Only>()) type;
};

} // namespace detail

#define FOIL_OPERATOR_(name, symbol, value, applied)                                               \
    namespace detail {                                                                             \
    struct name {                                                                                  \
        template <typename A, typename B> static auto call(A a, B b) {                             \
            return value;                                                                          \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    template <typename A, typename B, detail::if_any_union<A, B> = 0>                              \
    inline auto operator symbol(A a, B b) {                                                        \
        return detail::on_members(detail::applied(), a, b);                                        \
    }

#define FOIL_COMPARISON_(name, symbol)                                                             \
    FOIL_OPERATOR_(name, symbol, order_by_sign(a, b) ? order_by_sign(a, b) symbol 0 : a symbol b,  \
                   propagating<detail::name>)

#define FOIL_ASSIGNMENT_(symbol, assignment)                                                       \
    template <typename... Members, typename B>                                                     \
    inline void operator assignment(thread variant<Members...> &a, B b) {                          \
        a = variant<Members...>(a symbol b);                                                       \
    }                                                                                              \
    template <typename Variant, typename B>                                                        \
    inline void operator assignment(variant_reference<Variant> a, B b) {                           \
        a = Variant(a symbol b);                                                                   \
    }

#define FOIL_ARITHMETIC_(name, symbol, assignment)                                                 \
    FOIL_OPERATOR_(name, symbol, beside(a, b) symbol beside(b, a), propagating<detail::name>)      \
    FOIL_ASSIGNMENT_(symbol, assignment)

FOIL_ARITHMETIC_(addition, +, +=)
FOIL_ARITHMETIC_(subtraction, -, -=)
FOIL_ARITHMETIC_(multiplication, *, *=)
FOIL_ARITHMETIC_(division, /, /=)
FOIL_ARITHMETIC_(modulo, %, %=)
FOIL_OPERATOR_(left_shift, <<, a << b, propagating<detail::left_shift>)
FOIL_OPERATOR_(right_shift, >>, a >> b, propagating<detail::right_shift>)
FOIL_ASSIGNMENT_(<<, <<=)
FOIL_ASSIGNMENT_(>>, >>=)
FOIL_COMPARISON_(equal_to, ==)
FOIL_COMPARISON_(not_equal_to, !=)
FOIL_COMPARISON_(less_than, <)
FOIL_COMPARISON_(at_most, <=)
FOIL_COMPARISON_(greater_than, >)
FOIL_COMPARISON_(at_least, >=)

namespace detail {
template <typename F> using settled_by_true = three_valued<F, true>;
template <typename F> using settled_by_false = three_valued<F, false>;
} // namespace detail

FOIL_OPERATOR_(conjunction, &, keep_bool(a &b, a, b), settled_by_false<detail::conjunction>)
FOIL_OPERATOR_(disjunction, |, keep_bool(a | b, a, b), settled_by_true<detail::disjunction>)
FOIL_OPERATOR_(exclusion, ^, keep_bool(a ^ b, a, b), propagating<detail::exclusion>)
FOIL_ASSIGNMENT_(&, &=)
FOIL_ASSIGNMENT_(|, |=)
FOIL_ASSIGNMENT_(^, ^=)

template <typename T, detail::if_any_union<T> = 0> inline auto operator+(T x) {
    return detail::on_members(detail::propagating<detail::affirmation>(), x);
}

template <typename T, detail::if_any_union<T> = 0> inline auto operator-(T x) {
    return detail::on_members(detail::propagating<detail::negation>(), x);
}

template <typename T, detail::if_any_union<T> = 0> inline auto operator~(T x) {
    return detail::on_members(detail::propagating<detail::complement>(), x);
}

/* The operands are converted to the type of their sum with a `least`, so that a function of floats
 * takes integers. Argument-dependent lookup finds the forms for complex numbers. */
#define FOIL_FUNCTION_(name, least)                                                                \
    namespace detail {                                                                             \
    struct name##_of {                                                                             \
        template <typename... Members> static auto call(Members... members) {                      \
            using metal::name;                                                                     \
            return name(convert<typename promoted<least, Members...>::type>(members)...);          \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    FOIL_LIFTED_(name)

#define FOIL_COMPLEX_FUNCTION_(name)                                                               \
    namespace detail {                                                                             \
    struct name##_of {                                                                             \
        template <typename T> static auto call(T x) {                                              \
            return name(convert<complex<float>>(x));                                               \
        }                                                                                          \
    };                                                                                             \
    }                                                                                              \
    FOIL_LIFTED_(name)

#define FOIL_LIFTED_(name)                                                                         \
    template <typename... Operands, detail::if_any_union<Operands...> = 0>                         \
    inline auto name(Operands... operands) {                                                       \
        return detail::on_members(detail::propagating<detail::name##_of>(), operands...);          \
    }

namespace detail {
struct ldexp_of {
    template <typename T, typename Power> static float call(T x, Power power) {
        return metal::ldexp(float(x), int(power));
    }
};
} // namespace detail
FOIL_LIFTED_(ldexp)

FOIL_FUNCTION_(abs, bool)
FOIL_FUNCTION_(clamp, bool)
FOIL_FUNCTION_(max, bool)
FOIL_FUNCTION_(min, bool)
FOIL_FUNCTION_(acos, float)
FOIL_FUNCTION_(acosh, float)
FOIL_FUNCTION_(asin, float)
FOIL_FUNCTION_(asinh, float)
FOIL_FUNCTION_(atan, float)
FOIL_FUNCTION_(atan2, float)
FOIL_FUNCTION_(atanh, float)
FOIL_FUNCTION_(ceil, float)
FOIL_FUNCTION_(copysign, float)
FOIL_FUNCTION_(cos, float)
FOIL_FUNCTION_(cosh, float)
FOIL_FUNCTION_(cospi, float)
FOIL_FUNCTION_(exp, float)
FOIL_FUNCTION_(exp10, float)
FOIL_FUNCTION_(exp2, float)
FOIL_FUNCTION_(fabs, float)
FOIL_FUNCTION_(fdim, float)
FOIL_FUNCTION_(floor, float)
FOIL_FUNCTION_(fma, float)
FOIL_FUNCTION_(fmax, float)
FOIL_FUNCTION_(fmin, float)
FOIL_FUNCTION_(fmod, float)
FOIL_FUNCTION_(fract, float)
FOIL_FUNCTION_(isfinite, float)
FOIL_FUNCTION_(isinf, float)
FOIL_FUNCTION_(isnan, float)
FOIL_FUNCTION_(log, float)
FOIL_FUNCTION_(log10, float)
FOIL_FUNCTION_(log2, float)
FOIL_FUNCTION_(mix, float)
FOIL_FUNCTION_(pow, float)
FOIL_FUNCTION_(powr, float)
FOIL_FUNCTION_(rint, float)
FOIL_FUNCTION_(round, float)
FOIL_FUNCTION_(rsqrt, float)
FOIL_FUNCTION_(saturate, float)
FOIL_FUNCTION_(sign, float)
FOIL_FUNCTION_(signbit, float)
FOIL_FUNCTION_(sin, float)
FOIL_FUNCTION_(sinh, float)
FOIL_FUNCTION_(sinpi, float)
FOIL_FUNCTION_(smoothstep, float)
FOIL_FUNCTION_(sqrt, float)
FOIL_FUNCTION_(step, float)
FOIL_FUNCTION_(tan, float)
FOIL_FUNCTION_(tanh, float)
FOIL_FUNCTION_(tanpi, float)
FOIL_FUNCTION_(trunc, float)
FOIL_COMPLEX_FUNCTION_(abs2)
FOIL_COMPLEX_FUNCTION_(arg)
FOIL_COMPLEX_FUNCTION_(conj)

#undef FOIL_OPERATOR_
#undef FOIL_COMPARISON_
#undef FOIL_ASSIGNMENT_
#undef FOIL_ARITHMETIC_
#undef FOIL_FUNCTION_
#undef FOIL_COMPLEX_FUNCTION_
#undef FOIL_LIFTED_

namespace detail {

struct first_present {
    template <typename A, typename B>
    metal::conditional_t<is_empty<A>::value != 0, B, A> operator()(A a, B b) const {
        return pick(a, b, metal::conditional_t<is_empty<A>::value != 0, nothing, int>());
    }
    template <typename A, typename B> static A pick(A a, B, int) {
        return a;
    }
    template <typename A, typename B> static B pick(A, B b, nothing) {
        return b;
    }
};

/* A union of two numbers alone becomes a number, so that `coalesce(a, 0)` of floats is a float. */
template <typename T> inline T as_plain(T x) {
    return x;
}
template <typename A, typename B,
          metal::enable_if_t<is_number<A>::value && is_number<B>::value, int> = 0>
inline typename promoted<A, B>::type as_plain(variant<A, B> x) {
    return x.number_or(typename promoted<A, B>::type(0));
}

struct coalescing {
    template <typename Last> static auto call(Last last) {
        return loaded(last);
    }
    template <typename First, typename Second, typename... Rest>
    static auto call(First first, Second second, Rest... rest) {
        return call(as_plain(on_members(first_present(), first, second)), rest...);
    }
};

} // namespace detail

/* The first operand that is not empty, or else the last. As with the functions above, a preamble's
 * own function of this name is more specialised, and so is preferred. */
template <typename... Operands> inline auto coalesce(Operands... operands) {
    return detail::coalescing::call(operands...);
}

} // namespace foil

#endif
