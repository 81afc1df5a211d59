// The atomic functions of one address space, SPACE. FLOAT is float if that space has float atomics.
// <metal_atomic> includes this once for each space.

template <class T, __impl::if_among<T, int, uint, bool, FLOAT> = 0>
inline T atomic_load_explicit(const volatile SPACE atomic<T> *object,
                              memory_order order __FOIL_ATOMIC_FLAGS) __FOIL_ATOMIC_ORDER(order) {
    return __impl::atomic_apply<__foil_load>(object, T(), T(), order);
}

template <class T, __impl::if_among<T, int, uint, bool, FLOAT> = 0>
inline void atomic_store_explicit(volatile SPACE atomic<T> *object, __impl::exactly<T> desired,
                                  memory_order order __FOIL_ATOMIC_FLAGS)
    __FOIL_ATOMIC_ORDER(order) {
    __impl::atomic_apply<__foil_store>(object, desired, T(), order);
}

template <class T, __impl::if_among<T, int, uint, bool, float> = 0>
inline bool atomic_compare_exchange_weak_explicit(volatile SPACE atomic<T> *object,
                                                  thread __impl::exactly<T> *expected,
                                                  __impl::exactly<T> desired, memory_order success,
                                                  memory_order failure __FOIL_ATOMIC_FLAGS)
    __FOIL_ATOMIC_ORDER(success) __FOIL_ATOMIC_ORDER(failure) {
    T wanted = *expected;
    T held = __impl::atomic_apply<__foil_compare_exchange>(object, desired, wanted,
                                                           uint(success) | uint(failure));
    *expected = held;
    return held == wanted;
}

#define MODIFY(name, operation, ...)                                                               \
    template <class T, __impl::if_among<T, __VA_ARGS__> = 0>                                       \
    inline T name(volatile SPACE atomic<T> *object, __impl::exactly<T> operand,                    \
                  memory_order order __FOIL_ATOMIC_FLAGS) __FOIL_ATOMIC_ORDER(order) {             \
        return __impl::atomic_apply<operation>(object, operand, T(), order);                       \
    }

MODIFY(atomic_exchange_explicit, __foil_exchange, int, uint, bool, float)
MODIFY(atomic_fetch_add_explicit, __foil_add, int, uint, FLOAT)
MODIFY(atomic_fetch_sub_explicit, __foil_subtract, int, uint, FLOAT)
MODIFY(atomic_fetch_min_explicit, __foil_min, int, uint)
MODIFY(atomic_fetch_max_explicit, __foil_max, int, uint)
MODIFY(atomic_fetch_and_explicit, __foil_and, int, uint)
MODIFY(atomic_fetch_or_explicit, __foil_or, int, uint)
MODIFY(atomic_fetch_xor_explicit, __foil_xor, int, uint)

#undef MODIFY
#undef FLOAT
#undef SPACE
