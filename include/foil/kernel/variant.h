/* isbits unions. foil::variant<A, B...> is the value of one element, with the members in the order
 * that the host declared. A member with no fields takes no room. */
#ifndef FOIL_KERNEL_VARIANT_H
#define FOIL_KERNEL_VARIANT_H

#include <foil/kernel/convert.h>

namespace foil {

struct nothing {};
struct missing {};

template <typename... Members> struct variant;
template <typename Variant, typename Byte = uchar> struct variant_reference;
template <typename T, int Rank> struct view;

namespace detail {

/* For `decltype` alone. */
template <typename T> T some();

/* The value that something stands for. */
template <typename T> inline T loaded(T value) {
    return value;
}
template <typename Variant, typename Byte>
inline Variant loaded(variant_reference<Variant, Byte> element) {
    return element.load();
}
template <typename T> inline typename view<T, 0>::value_type loaded(view<T, 0> scalar) {
    return scalar.load();
}

/* Older versions of clang cannot mangle the built-in trait, so it must stay out of signatures. */
template <typename T> struct is_empty {
    enum { value = __is_empty(T) };
};

template <typename T> struct is_inexact {
    enum { value = is_number<T>::value && !metal::is_integral<T>::value };
};

template <typename... Members> struct members {
    enum { size = 0, alignment = 1, numbers = 0, inexact_numbers = 0, empties = 0 };
    typedef void first_inexact;
    typedef void first_exact;

    template <typename T> static constexpr int index_of(int) {
        return -1;
    }
};

template <typename First, typename... Rest> struct members<First, Rest...> {
    typedef members<Rest...> rest;
    enum {
        own_size = is_empty<First>::value ? 0 : int(sizeof(First)),
        size = own_size > int(rest::size) ? own_size : int(rest::size),
        alignment =
            int(alignof(First)) > int(rest::alignment) ? int(alignof(First)) : int(rest::alignment),
        numbers = int(is_number<First>::value) + int(rest::numbers),
        inexact_numbers = int(is_inexact<First>::value) + int(rest::inexact_numbers),
        empties = int(is_empty<First>::value) + int(rest::empties)
    };
    typedef metal::conditional_t<is_inexact<First>::value != 0, First, typename rest::first_inexact>
        first_inexact;
    typedef metal::conditional_t<is_number<First>::value && !is_inexact<First>::value, First,
                                 typename rest::first_exact>
        first_exact;

    template <typename T> static constexpr int index_of(int first) {
        return metal::is_same<T, First>::value ? first : rest::template index_of<T>(first + 1);
    }
};

/* The member that a T is stored as: its own, or for a number the only one of its kind, or of all.
 */
template <typename List, typename T> struct member_for {
    enum {
        inexact = List::inexact_numbers,
        exact = int(List::numbers) - inexact,
        takes_inexact = inexact == 1 && (is_inexact<T>::value != 0 || exact == 0),
        takes_exact = exact == 1 && (is_inexact<T>::value == 0 || inexact == 0),
        converts = List::template index_of<T>(0) < 0 && is_number<T>::value != 0
    };
    typedef metal::conditional_t<
        converts && takes_inexact, typename List::first_inexact,
        metal::conditional_t<converts && takes_exact, typename List::first_exact, T>>
        type;
};

/* A payload. It is a tree of words, and not an array, so that it stays in registers. */
template <typename Word, int Count> struct words {
    words<Word, Count / 2> low;
    words<Word, Count - (Count / 2)> high;

    void load(device const Word *from) {
        low.load(from);
        high.load(from + (Count / 2));
    }
    void store(device Word *to) const {
        low.store(to);
        high.store(to + (Count / 2));
    }
};

template <typename Word> struct words<Word, 1> {
    Word word;

    void load(device const Word *from) {
        word = *from;
    }
    void store(device Word *to) const {
        *to = word;
    }
};

template <typename Word> struct words<Word, 0> {
    Word unused;

    void load(device const Word *) {
        unused = 0;
    }
    void store(device Word *) const {
    }
};

template <typename Payload, typename T> union overlay {
    Payload payload;
    T member;

    overlay() thread : payload() {
    }
};

/* Calls `visitor` with the member that `value` holds. */
template <typename Result, typename Last, typename Visitor, typename Variant>
inline Result visit_from(Visitor visitor, Variant value) {
    return visitor(value.template get<Last>());
}

template <typename Result, typename First, typename Second, typename... Rest, typename Visitor,
          typename Variant>
inline Result visit_from(Visitor visitor, Variant value) {
    if (value.template is<First>())
        return visitor(value.template get<First>());
    return visit_from<Result, Second, Rest...>(visitor, value);
}

template <typename To> struct to_variant {
    template <typename T> To operator()(T member) const {
        return To(member);
    }
};

template <typename To> struct to_number {
    To otherwise;

    template <typename T> metal::enable_if_t<is_number<T>::value != 0, To> operator()(T x) const {
        return convert<To>(x);
    }
    template <typename T> metal::enable_if_t<is_number<T>::value == 0, To> operator()(T) const {
        return otherwise;
    }
};

template <typename To> struct to_present {
    To otherwise;

    template <typename T> metal::enable_if_t<is_empty<T>::value == 0, To> operator()(T x) const {
        return convert<To>(x);
    }
    template <typename T> metal::enable_if_t<is_empty<T>::value != 0, To> operator()(T) const {
        return otherwise;
    }
};

struct to_emptiness {
    template <typename T> bool operator()(T) const {
        return is_empty<T>::value;
    }
};

} // namespace detail

template <typename... Members> struct variant {
    typedef detail::members<Members...> list;
    enum {
        alignment = list::alignment,
        slot_size = (int(list::size) + alignment - 1) / alignment * alignment
    };
    typedef metal::conditional_t<(alignment < 4),
                                 metal::conditional_t<alignment == 1, uchar, ushort>,
                                 metal::conditional_t<alignment == 4, uint, ulong>>
        word;
    typedef detail::words<word, slot_size / sizeof(word)> payload_type;

    payload_type payload;
    uchar selector;

    variant() thread = default;
    variant() threadgroup = default;

    /* From a member, a number that converts to one, or a union of those. */
    template <typename T> variant(T value) thread {
        hold(detail::loaded(value));
    }

    template <typename T> void hold(T value) {
        typedef typename detail::member_for<list, T>::type member;
        detail::overlay<payload_type, member> both;
        both.member = convert<member>(value);
        payload = both.payload;
        selector = selector_of<member>();
    }

    template <typename... Others> void hold(variant<Others...> other) {
        *this = other.template visit<variant>(detail::to_variant<variant>());
    }

    template <typename T> static constexpr uchar selector_of() {
        static_assert(list::template index_of<T>(0) >= 0, "the union has no such member");
        return uchar(list::template index_of<T>(0));
    }

    template <typename T> bool is() const {
        return selector == selector_of<T>();
    }

    /* Meaningful only if is<T>(). */
    template <typename T> T get() const {
        static_assert(list::template index_of<T>(0) >= 0, "the union has no such member");
        detail::overlay<payload_type, T> both;
        both.payload = payload;
        return both.member;
    }

    /* Calls an object that has an operator() for each member. */
    template <typename Result, typename Visitor> Result visit(Visitor visitor) const {
        return detail::visit_from<Result, Members...>(visitor, *this);
    }

    bool is_empty() const {
        return visit<bool>(detail::to_emptiness());
    }

    /* Whichever number it holds, converted, or else `otherwise`. */
    template <typename T> T number_or(T otherwise) const {
        return visit<T>(detail::to_number<T>{otherwise});
    }

    /* Whether it is neither empty nor zero. */
    explicit operator bool() const {
        return number_or(!is_empty());
    }
};

/* One element of an array of unions. `Byte` is uchar, or const uchar to forbid writing. */
template <typename Variant, typename Byte> struct variant_reference {
    device Byte *slot;
    device Byte *selector;

    Variant load() const {
        Variant value;
        value.payload.load(reinterpret_cast<device const typename Variant::word *>(slot));
        value.selector = *selector;
        return value;
    }
    void operator=(Variant value) const {
        value.payload.store(reinterpret_cast<device typename Variant::word *>(slot));
        *selector = value.selector;
    }
    void operator=(variant_reference other) const {
        *this = other.load();
    }

    template <typename T> bool is() const {
        return *selector == Variant::template selector_of<T>();
    }
    template <typename T> T get() const {
        return load().template get<T>();
    }
    bool is_empty() const {
        return load().is_empty();
    }
    template <typename T> T number_or(T otherwise) const {
        return load().number_or(otherwise);
    }
    explicit operator bool() const {
        return bool(load());
    }
};

/* A union converts to a number only if it has no empty member. */
template <
    typename To, typename... Members,
    metal::enable_if_t<detail::is_number<To>::value && !metal::is_same<To, bool>::value, int> = 0>
inline To convert(variant<Members...> x) {
    static_assert(detail::members<Members...>::empties == 0,
                  "the value may be empty: use coalesce, or an output that is a union");
    return x.template visit<To>(detail::to_present<To>{To(0)});
}

} // namespace foil

#endif
