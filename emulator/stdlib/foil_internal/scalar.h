// Scalar type names. `half` and `bfloat` are built in: the compiler respells them for clang.
#pragma once

#define METAL_FUNC inline __attribute__((__always_inline__))
// Projects use these from Apple's headers, where they add checks on an argument.
#define METAL_CONST_ARG(argument)
#define METAL_VALID_LOAD_ORDER(order)
#define METAL_VALID_STORE_ORDER(order)
#define METAL_ENABLE_IF(condition, message) __attribute__((enable_if(condition, message)))
#define METAL_ALIGN(bytes) __attribute__((aligned(bytes)))
#define METAL_INTERNAL static
#define is_function_constant_defined(name) __foil_constant_defined(&(name))
#define NULL nullptr
#define offsetof(type, member) __builtin_offsetof(type, member)

// Metal's default build sets NDEBUG, so assert() drops its argument unread, and only leaves a name
// that tells the compiler it was used. driver/asserts.c compiles such a source again with
//
//     __FOIL_ASSERTS          , __FOIL_ASSERT_CHECKED
//     __FOIL_NO_ASSERT_12     , __FOIL_ASSERT_IGNORED,      if the one on line 12 does not compile
//
// whose commas put another macro in the second place of the list below.
typedef void __foil_ignored_assert;
#define assert(...) __FOIL_ASSERT_AT(__LINE__)(0, ##__VA_ARGS__)
#define __FOIL_ASSERT_AT(line) __FOIL_ASSERT_AT_NUMBER(line)
#define __FOIL_ASSERT_AT_NUMBER(line)                                                              \
    __FOIL_ASSERT_AMONG(__FOIL_NO_ASSERT_##line __FOIL_ASSERTS, __FOIL_ASSERT_IGNORED, )
#define __FOIL_ASSERT_AMONG(...) __FOIL_ASSERT_SECOND(__VA_ARGS__)
#define __FOIL_ASSERT_SECOND(first, second, ...) second
#define __FOIL_ASSERT_IGNORED(...) ((__foil_ignored_assert)0)
#define __FOIL_ASSERT_CHECKED(zero, ...) ((__VA_ARGS__) ? (void)0 : __foil_assertion_failed())

#define FOIL_SCALAR_NAME(name, type)                                                               \
    typedef type name;                                                                             \
    namespace metal {                                                                              \
    using ::name;                                                                                  \
    }
FOIL_SCALAR_NAME(uchar, unsigned char)
FOIL_SCALAR_NAME(ushort, unsigned short)
FOIL_SCALAR_NAME(uint, unsigned int)
FOIL_SCALAR_NAME(ulong, unsigned long)
FOIL_SCALAR_NAME(int8_t, signed char)
FOIL_SCALAR_NAME(uint8_t, unsigned char)
FOIL_SCALAR_NAME(int16_t, short)
FOIL_SCALAR_NAME(uint16_t, unsigned short)
FOIL_SCALAR_NAME(int32_t, int)
FOIL_SCALAR_NAME(uint32_t, unsigned int)
FOIL_SCALAR_NAME(int64_t, long)
FOIL_SCALAR_NAME(uint64_t, unsigned long)
FOIL_SCALAR_NAME(size_t, unsigned long)
FOIL_SCALAR_NAME(ptrdiff_t, long)
FOIL_SCALAR_NAME(intptr_t, long)
FOIL_SCALAR_NAME(uintptr_t, unsigned long)
FOIL_SCALAR_NAME(nullptr_t, decltype(nullptr))
#undef FOIL_SCALAR_NAME

// The bits of a value, as another type of the same size.
template <typename To, typename From> [[reinterprets]] constexpr To as_type(From value) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
    return __builtin_bit_cast(To, value);
}

namespace metal {
using ::as_type;

// A promise to the optimiser that every thread has the same value.
template <typename T> using uniform = T;
template <typename T> constexpr T make_uniform(T value) {
    return value;
}
} // namespace metal

#if __METAL_VERSION__ >= 410
inline thread void *operator new(size_t, thread void *place) noexcept {
    return place;
}
inline thread void *operator new[](size_t, thread void *place) noexcept {
    return place;
}
#endif
