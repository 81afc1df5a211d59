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
template <typename T> device T *__foil_points_to_device(__global T *object) {
    return (device T *)object;
}

template <typename T> __private T *__foil_points_to_local(thread T *object) {
    return (__private T *)object;
}

// Takes the address of any space.
template <typename To, typename From> void __foil_copy(To *to, From *from, size_t size) {
    __builtin_memcpy((thread void *)to, (const thread void *)from, size);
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

// A string literal as an array in `constant`.
template <char... Letters> constexpr constant char __foil_letters[] = {Letters..., 0};
template <typename Char, Char... Letters>
constexpr auto operator""__foil_string() -> constant char (&)[sizeof...(Letters) + 1] {
    return __foil_letters<Letters...>;
}
template <size_t N>
auto __foil_in_constant(const __constant char (&name)[N]) -> constant char (&)[N] {
    return *(constant char(*)[N])ulong(name);
}

// What is added to a pointer.
constexpr long __foil_step(long elements) {
    return elements;
}

// Attributes' arguments.
template <typename T> constexpr long __foil_integer(T value) {
    static_assert(__is_integral(T) || __is_enum(T), "the attribute's argument must be an integer");
    return long(value);
}
constexpr long __foil_product(long x, long y = 1, long z = 1) {
    return x * y * z;
}

// The position of a type in the compiler's list of scalars, or -1.
template <typename T, typename... Scalars> constexpr long __foil_position() {
    long position = 0;
    return ((__is_same(T, Scalars) || (position++, false)) || ...) ? position : -1;
}
template <typename T>
constexpr constant long __foil_scalar_number =
    __is_same(T, signed char) ? 1
                              : __foil_position<T, bool, char, uchar, short, ushort, int, uint,
                                                long, ulong, half, bfloat, float>();

// What the compiler needs to know about a function constant or a program-scope built-in.
struct __foil_description {
    long index, scalar, lanes;
};
template <typename T, typename Index> constexpr __foil_description __foil_describe(Index index) {
    using Shape = __foil::shape<metal::remove_cvref_t<T>>;
    return {__foil_integer(index), __foil_scalar_number<typename Shape::lane>, Shape::lanes};
}
