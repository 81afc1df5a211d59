/* Pure operations on known operands, with the results that generated code gives. */
#include "emulator/compiler/ir/build.h"

#include "support/number.h"

#include <math.h>

static uint64_t reverse_bits(uint64_t x, int bits) {
    uint64_t reversed = 0;
    for (int i = 0; i < bits; i++)
        reversed |= (x >> i & 1) << (bits - 1 - i);
    return reversed;
}

/* Bad divisors and shift counts give anything: the guards around them discard the result. */
static uint64_t divide(ir_op op, uint64_t x, uint64_t y, int bits) {
    int64_t dividend = ir_signed(x, bits), divisor = ir_signed(y, bits);
    if (y == 0)
        return 0;
    if (op == IR_UDIV || op == IR_UREM)
        return op == IR_UDIV ? x / y : x % y;
    if (divisor == -1)
        return op == IR_SDIV ? -x : 0;
    return (uint64_t)(op == IR_SDIV ? dividend / divisor : dividend % divisor);
}

static bool evaluate_integer(const ir_value *value, const uint64_t *operands, uint64_t *result) {
    int bits = ir_arg(value, 0)->bits;
    uint64_t x = operands[0], y = value->arg_count > 1 ? operands[1] : 0;
    switch (value->op) {
    case IR_ADD:
    case IR_OFFSET: return *result = x + y, true;
    case IR_SUB: return *result = x - y, true;
    case IR_MUL: return *result = x * y, true;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return *result = divide(value->op, x, y, bits), true;
    case IR_AND: return *result = x & y, true;
    case IR_OR: return *result = x | y, true;
    case IR_XOR: return *result = x ^ y, true;
    case IR_SHL: return *result = x << (y & 63), true;
    case IR_LSHR: return *result = x >> (y & 63), true;
    case IR_ASHR: return *result = (uint64_t)(ir_signed(x, bits) >> (y & 63)), true;
    case IR_EQ: return *result = x == y, true;
    case IR_ULT: return *result = x < y, true;
    case IR_SLT: return *result = ir_signed(x, bits) < ir_signed(y, bits), true;
    case IR_ZEXT: return *result = x, true;
    case IR_SEXT: return *result = (uint64_t)ir_signed(x, bits), true;
    case IR_PART: return *result = x >> value->imm, true;
    case IR_CONCAT: return *result = x | y << bits, true;
    case IR_SELECT: return *result = x ? y : operands[2], true;
    case IR_CLZ: return *result = (uint64_t)(x ? __builtin_clzll(x) - (64 - bits) : bits), true;
    case IR_CTZ: return *result = (uint64_t)(x ? __builtin_ctzll(x) : bits), true;
    case IR_POPCOUNT: return *result = (uint64_t)__builtin_popcountll(x), true;
    case IR_REVERSE: return *result = reverse_bits(x, bits), true;
    default: return false;
    }
}

static number_format format_of(int bits) {
    return bits == 64 ? NUMBER_DOUBLE : bits == 32 ? NUMBER_FLOAT : NUMBER_HALF;
}

static uint64_t flush(const ir_function *fn, uint64_t x, int bits) {
    if (bits < 32 || fn->keep_denormals)
        return x;
    uint64_t exponent = bits == 64 ? 0x7ff0000000000000U : 0x7f800000U;
    return x & exponent ? x : x & ir_sign_bit(bits);
}

/* A double holds a float's sum, product, quotient and root well enough to round them again. */
static bool compute_float(const ir_value *value, const uint64_t *operands, const double *x,
                          double *result) {
    bool is_double = value->bits == 64;
    int64_t integer = ir_signed(operands[0], ir_arg(value, 0)->bits);
    switch (value->op) {
    case IR_FADD: return *result = x[0] + x[1], true;
    case IR_FSUB: return *result = x[0] - x[1], true;
    case IR_FMUL: return *result = x[0] * x[1], true;
    case IR_FDIV: return *result = x[0] / x[1], true;
    case IR_FMA:
        *result = is_double ? fma(x[0], x[1], x[2]) : fmaf((float)x[0], (float)x[1], (float)x[2]);
        return true;
    case IR_SQRT: return *result = sqrt(x[0]), true;
    case IR_FLOOR: return *result = floor(x[0]), true;
    case IR_CEIL: return *result = ceil(x[0]), true;
    case IR_FTRUNC: return *result = trunc(x[0]), true;
    case IR_RINT: return *result = rint(x[0]), true;
    case IR_FRESIZE:
    case IR_FROM_HALF:
    case IR_TO_HALF: return *result = x[0], true;
    case IR_FROM_SIGNED: return *result = is_double ? (double)integer : (float)integer, true;
    case IR_FROM_UNSIGNED:
        return *result = is_double ? (double)operands[0] : (float)operands[0], true;
    default: return false;
    }
}

static bool evaluate_float(const ir_function *fn, const ir_value *value, const uint64_t *operands,
                           uint64_t *result) {
    double x[3] = {0}, number;
    for (int i = 0; i < value->arg_count; i++) {
        int bits = ir_arg(value, i)->bits;
        x[i] = number_decode(flush(fn, operands[i], bits), format_of(bits));
    }
    switch (value->op) {
    case IR_FEQ: return *result = x[0] == x[1], true;
    case IR_FLT: return *result = x[0] < x[1], true;
    case IR_FLE: return *result = x[0] <= x[1], true;
    case IR_TO_SIGNED:
        return *result = x[0] >= -0x1p63 && x[0] < 0x1p63 ? (uint64_t)(int64_t)x[0] : 0, true;
    case IR_TO_UNSIGNED: return *result = x[0] >= 0 && x[0] < 0x1p64 ? (uint64_t)x[0] : 0, true;
    default:
        if (!compute_float(value, operands, x, &number))
            return false;
        *result = flush(fn, number_encode(number, format_of(value->bits)), value->bits);
        return true;
    }
}

bool ir_evaluate(const ir_function *fn, const ir_value *value, const uint64_t *operands,
                 uint64_t *result) {
    if (!evaluate_integer(value, operands, result) && !evaluate_float(fn, value, operands, result))
        return false;
    *result &= ir_ones(value->bits);
    return true;
}
