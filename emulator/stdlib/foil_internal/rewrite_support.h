// What the compiler's token rewrite puts into user code. Sources never name any of it.
#pragma once

// A type without the address space that clang gives to thread variables.
template <typename T> using __foil_plain = typename metal::__without_thread<T>::type;

// A copy, in no address space.
template <typename T> constexpr T __foil_value(T value) {
    return value;
}

// In a `device` method, clang takes the object to be in the space that also holds constants.
template <typename T> device T &__foil_in_device(__global T &member) {
    return (device T &)member;
}
template <typename T> device T *__foil_this_in_device(__global T *object) {
    return (device T *)object;
}

// The operand of a cast to `To`. clang has no cast between half and bfloat; float holds both.
template <typename To, typename From> constexpr auto __foil_castable(From value) {
    using Target = metal::remove_cvref_t<To>;
    if constexpr ((__is_same(Target, half) && __is_same(From, __bf16)) ||
                  (__is_same(Target, __bf16) && __is_same(From, half)))
        return float(value);
    else
        return value;
}
