/* foil::atomic_reference<T>: relaxed atomics on an int, a uint or a float in device memory, which a
 * view gives as `a.atomic(i, j)`. Each fetch_ function returns what the element held before.
 *
 * Floats are added in whatever order the threads come, so their sum may differ from run to run. */
#ifndef FOIL_KERNEL_ATOMIC_H
#define FOIL_KERNEL_ATOMIC_H

#include <foil/kernel/operators.h>

namespace foil {
namespace detail {

template <typename T> inline T fetch_min(device T *place, T x) {
    return metal::atomic_fetch_min_explicit(reinterpret_cast<device metal::atomic<T> *>(place), x,
                                            metal::memory_order_relaxed);
}

template <typename T> inline T fetch_max(device T *place, T x) {
    return metal::atomic_fetch_max_explicit(reinterpret_cast<device metal::atomic<T> *>(place), x,
                                            metal::memory_order_relaxed);
}

/* Metal has no such atomics for floats. Exchanging bits works on NaN too. */
template <typename Operator> inline float fetch_with(device float *place, float x, Operator op) {
    device metal::atomic_uint *word = reinterpret_cast<device metal::atomic_uint *>(place);
    uint seen = metal::atomic_load_explicit(word, metal::memory_order_relaxed);
    for (;;) {
        const uint wanted = as_type<uint>(op(as_type<float>(seen), x));
        if (wanted == seen ||
            metal::atomic_compare_exchange_weak_explicit(
                word, &seen, wanted, metal::memory_order_relaxed, metal::memory_order_relaxed))
            return as_type<float>(seen);
    }
}

inline float fetch_min(device float *place, float x) {
    return fetch_with(place, x, minimum());
}

inline float fetch_max(device float *place, float x) {
    return fetch_with(place, x, maximum());
}

} // namespace detail

#define FOIL_ATOMIC_UPDATE(name, assignment)                                                       \
    T name(T x) const {                                                                            \
        return metal::atomic_##name##_explicit(object(), x, metal::memory_order_relaxed);          \
    }                                                                                              \
    void operator assignment(T x) const {                                                          \
        name(x);                                                                                   \
    }

template <typename T> struct atomic_reference {
    static_assert(metal::is_same<T, int>::value || metal::is_same<T, uint>::value ||
                      metal::is_same<T, float>::value,
                  "atomics need a writable array of int32, uint32 or float32");

    device T *place;

    FOIL_ATOMIC_UPDATE(fetch_add, +=)
    FOIL_ATOMIC_UPDATE(fetch_sub, -=)
    FOIL_ATOMIC_UPDATE(fetch_and, &=)
    FOIL_ATOMIC_UPDATE(fetch_or, |=)
    FOIL_ATOMIC_UPDATE(fetch_xor, ^=)

    /* Both propagate NaN, and put -0 below +0. */
    T fetch_min(T x) const {
        return detail::fetch_min(place, x);
    }
    T fetch_max(T x) const {
        return detail::fetch_max(place, x);
    }

    T load() const {
        return metal::atomic_load_explicit(object(), metal::memory_order_relaxed);
    }
    void store(T x) const {
        metal::atomic_store_explicit(object(), x, metal::memory_order_relaxed);
    }
    T exchange(T x) const {
        return metal::atomic_exchange_explicit(object(), x, metal::memory_order_relaxed);
    }

    /* Stores `wanted` if the element has the bits of `expected`, and returns what it held. */
    T compare_exchange(T expected, T wanted) const {
        uint seen = as_type<uint>(expected);
        while (!metal::atomic_compare_exchange_weak_explicit(
                   reinterpret_cast<device metal::atomic_uint *>(place), &seen,
                   as_type<uint>(wanted), metal::memory_order_relaxed,
                   metal::memory_order_relaxed) &&
               seen == as_type<uint>(expected)) {
        }
        return as_type<T>(seen);
    }

    device metal::atomic<T> *object() const {
        return reinterpret_cast<device metal::atomic<T> *>(place);
    }
};

#undef FOIL_ATOMIC_UPDATE

} // namespace foil

#endif
