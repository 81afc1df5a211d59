/* The table of ops.def as C: the list of operations, and for each arithmetic one an inline function
 * for every pair of source and result widths, such as
 *
 *     uint8_t op_SLT_32_1(uint32_t x, uint32_t y, uint32_t z, unsigned imm);
 *
 * A value of one bit is a byte that holds 0 or 1. To make code of your own for each such function,
 * such as a loop over lanes, define INSTANCE(NAME, from, to, meaning), and then:
 *
 *     #define ARITHMETIC(NAME, name, signature, traits, widths, meaning) \
 *         OP_WIDTHS_##widths(INSTANCE, NAME, meaning)
 *     #include "emulator/runtime/ops.def"
 */
#ifndef FOIL_RUNTIME_OPS_H
#define FOIL_RUNTIME_OPS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    IR_LEAF = 1 << 0,
    IR_PURE = 1 << 1, /* depends on its operands alone, so it may move or be shared */
    IR_COMMUTES = 1 << 2,
    IR_EFFECT = 1 << 3,  /* stays even when unused */
    IR_YIELDS = 1 << 4,  /* the lanes of a SIMD-group meet here */
    IR_VARYING = 1 << 5, /* differs between lanes, whatever the operands */
    IR_UNIFORM = 1 << 6, /* never does */
    IR_FLOAT = 1 << 7,   /* reads or gives floats */
    IR_DIVIDES = 1 << 8, /* an integer quotient or remainder, which is slow too */
    IR_SLOW = 1 << 9,
    IR_ARITHMETIC = 1 << 10, /* the table gives its meaning */
};

/* Nothing may depend on the order of these. */
typedef enum {
#define OP(NAME, name, signature, traits) IR_##NAME,
#include "emulator/runtime/ops.def"
    IR_OP_COUNT
} ir_op;

extern const uint16_t ir_op_traits[IR_OP_COUNT];
extern const char *const ir_op_signatures[IR_OP_COUNT];
extern const char *const ir_op_names[IR_OP_COUNT + 1]; /* ends with NULL */

/* An arithmetic operation at given widths. The source width of SELECT is its result's. */
typedef struct {
    ir_op op;
    int source_bits, result_bits;
    unsigned imm;
} op_instance;

/* Whether the table has it. */
bool op_exists(op_instance what);

/* Applies it to `count` sets of operands, in the thread's floating-point mode. All three arrays
 * must be readable, used or not. False if the table does not have it. */
bool op_evaluate(op_instance what, size_t count, const uint64_t *x, const uint64_t *y,
                 const uint64_t *z, uint64_t *result);

/* clang-format off */
#define OP_WIDTHS_POINTERS(X, N, m) X(N, 64, 64, m)
#define OP_WIDTHS_FLOATS(X, N, m) X(N, 32, 32, m) X(N, 64, 64, m)
#define OP_WIDTHS_BYTES(X, N, m) X(N, 8, 8, m) X(N, 16, 16, m) OP_WIDTHS_FLOATS(X, N, m)
#define OP_WIDTHS_INTEGERS(X, N, m) X(N, 1, 1, m) OP_WIDTHS_BYTES(X, N, m)
#define OP_WIDTHS_FLOAT_TESTS(X, N, m) X(N, 32, 1, m) X(N, 64, 1, m)
#define OP_WIDTHS_BYTE_TESTS(X, N, m) X(N, 8, 1, m) X(N, 16, 1, m) OP_WIDTHS_FLOAT_TESTS(X, N, m)
#define OP_WIDTHS_TESTS(X, N, m) X(N, 1, 1, m) OP_WIDTHS_BYTE_TESTS(X, N, m)
#define OP_WIDTHS_DOUBLED(X, N, m) X(N, 8, 16, m) X(N, 16, 32, m) X(N, 32, 64, m)
#define OP_WIDTHS_WIDER(X, N, m) X(N, 1, 8, m) X(N, 1, 16, m) X(N, 1, 32, m) X(N, 1, 64, m) \
    X(N, 8, 32, m) X(N, 8, 64, m) X(N, 16, 64, m) OP_WIDTHS_DOUBLED(X, N, m)
#define OP_WIDTHS_NARROWER(X, N, m) X(N, 8, 1, m) X(N, 16, 1, m) X(N, 32, 1, m) X(N, 64, 1, m) \
    X(N, 16, 8, m) X(N, 32, 8, m) X(N, 64, 8, m) X(N, 32, 16, m) X(N, 64, 16, m) X(N, 64, 32, m)
#define OP_WIDTHS_OTHER_FLOAT(X, N, m) X(N, 32, 64, m) X(N, 64, 32, m)
#define OP_WIDTHS_CONVERSIONS(X, N, m) OP_WIDTHS_FLOATS(X, N, m) OP_WIDTHS_OTHER_FLOAT(X, N, m)
#define OP_WIDTHS_FROM_HALF(X, N, m) X(N, 16, 32, m)
#define OP_WIDTHS_TO_HALF(X, N, m) X(N, 32, 16, m)
/* clang-format on */

/* For each width: how a value is stored, and the types that it is computed in. Those are never
 * narrower than int, so that C does not promote them. Narrow floats exist only to compile. */
#define OP_TYPES(width, stored, wide, real)                                                        \
    typedef uint##stored##_t op_value##width;                                                      \
    typedef uint##wide##_t op_unsigned##width;                                                     \
    typedef int##wide##_t op_signed##width;                                                        \
    typedef real op_float##width;                                                                  \
    static inline op_signed##width op_as_signed##width(op_value##width value) {                    \
        return (width) == 1 ? -(op_signed##width)value : (int##stored##_t)value;                   \
    }                                                                                              \
    static inline real op_as_float##width(op_unsigned##width value) {                              \
        real number;                                                                               \
        memcpy(&number, &value, sizeof number);                                                    \
        return number;                                                                             \
    }
OP_TYPES(1, 8, 32, float)
OP_TYPES(8, 8, 32, float)
OP_TYPES(16, 16, 32, float)
OP_TYPES(32, 32, 32, float)
OP_TYPES(64, 64, 64, double)
#undef OP_TYPES

static inline uint32_t op_float_bits(float number) {
    uint32_t value;
    memcpy(&value, &number, sizeof value);
    return value;
}

static inline uint64_t op_double_bits(double number) {
    uint64_t value;
    memcpy(&value, &number, sizeof value);
    return value;
}

static inline uint64_t op_reverse(uint64_t x) {
    x = (x & 0x5555555555555555U) << 1 | (x >> 1 & 0x5555555555555555U);
    x = (x & 0x3333333333333333U) << 2 | (x >> 2 & 0x3333333333333333U);
    return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0fU) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0fU));
}

/* Half conversions round to even, keep half's denormals, and make a NaN quiet. Adding 0.5 aligns a
 * half denormal's bits with the bottom of a float's. */
static inline uint32_t op_from_half(uint32_t half) {
    const uint32_t size = half & 0x7fff;
    const uint32_t small = op_float_bits(op_as_float32(size | 0x3f000000) - 0.5F);
    const uint32_t special = size << 13 | (size > 0x7c00 ? 0x7fc00000 : 0x7f800000);
    const uint32_t normal = (size << 13) + 0x38000000;
    return (half & 0x8000) << 16 | (size < 0x400 ? small : size < 0x7c00 ? normal : special);
}

static inline uint32_t op_to_half(uint32_t x) {
    const uint32_t size = x & 0x7fffffff;
    const uint32_t small = op_float_bits(op_as_float32(size) + 0.5F) & 0x7ff;
    const uint32_t normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    const uint32_t special = size > 0x7f800000 ? (size >> 13 & 0x3ff) | 0x7e00 : 0x7c00;
    return (x >> 16 & 0x8000) | (size < 0x38800000 ? small : size < 0x47800000 ? normal : special);
}

/* The vocabulary of the table's meanings. */
#define OP_BITS(number) _Generic(number, float: op_float_bits, double: op_double_bits)(number)
#define OP_LIBM(name) _Generic(fx, float: name##f, double: (name))
#define OP_WITHIN(low, high) (fx >= (low) && fx < (high) ? fx : 0)
/* libm may round with integer code, which neither flushes a denormal nor makes a NaN quiet. */
#define OP_ROUNDED(name)                                                                           \
    (fx == 0 ? x >> (bits - 1) << (bits - 1) : OP_BITS(isnan(fx) ? fx + fx : OP_LIBM(name)(fx)))

#define OP_UNUSED __attribute__((unused))
#define OP_DEFINE(NAME, from, to, meaning)                                                         \
    static inline op_value##to op_##NAME##_##from##_##to(                                          \
        op_value##from first, op_value##from second, op_value##from third,                         \
        OP_UNUSED unsigned imm) {                                                                  \
        enum { bits = (from) };                                                                    \
        OP_UNUSED typedef op_unsigned##from unsigned_type;                                         \
        OP_UNUSED typedef op_signed##to result_signed;                                             \
        OP_UNUSED typedef op_float##to result_float;                                               \
        typedef op_unsigned##to result_type;                                                       \
        OP_UNUSED const unsigned_type x = first, y = second, z = third;                            \
        OP_UNUSED const op_signed##from sx = op_as_signed##from(first),                            \
                                        sy = op_as_signed##from(second);                           \
        OP_UNUSED const op_float##from fx = op_as_float##from(x), fy = op_as_float##from(y),       \
                                       fz = op_as_float##from(z),                                  \
                                       half_range = (op_float##from)(UINT64_C(1) << ((to) - 1));   \
        return (op_value##to)((result_type)(meaning) & (result_type)(UINT64_MAX >> (64 - (to))));  \
    }
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning)                                 \
    OP_WIDTHS_##widths(OP_DEFINE, NAME, meaning)
#include "emulator/runtime/ops.def"
#undef OP_DEFINE

#endif
