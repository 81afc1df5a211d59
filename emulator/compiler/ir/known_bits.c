/* Which bits of a result may be 1. This is what proves that `tid / 32` is uniform, and that an
 * index cannot wrap. */
#include "emulator/compiler/ir/build.h"

static int trailing_zeros(uint64_t x) {
    return x ? __builtin_ctzll(x) : 64;
}

/* Every multiple of 2^zeros up to `most`. */
static uint64_t multiples_up_to(uint64_t most, int zeros) {
    return most ? ir_ones(64 - __builtin_clzll(most)) & ~ir_ones(zeros) : 0;
}

uint64_t ir_possible_bits(const ir_value *value) {
    const ir_value *left = ir_arg(value, 0);
    const ir_value *right = ir_arg(value, value->arg_count > 1 ? 1 : 0);
    uint64_t x = left->possible, y = right->possible, all = ir_ones(value->bits), most;
    bool by_constant = right->op == IR_CONST;
    switch (value->op) {
    case IR_ADD:
        if (!(x & y))
            return x | y;
        most = __builtin_add_overflow(x, y, &most) ? all : most;
        return multiples_up_to(most, trailing_zeros(x | y)) & all;
    case IR_MUL:
        if (ir_is_power_of_two(y))
            return x * y & all;
        most = __builtin_mul_overflow(x, y, &most) ? all : most;
        return multiples_up_to(most, trailing_zeros(x) + trailing_zeros(y)) & all;
    case IR_UDIV: return multiples_up_to(by_constant && y ? x / y : x, 0);
    case IR_UREM: return multiples_up_to(x < y ? x : y, 0);
    case IR_AND: return x & y;
    case IR_OR:
    case IR_XOR: return x | y;
    case IR_SHL: return (by_constant ? x << (y & 63) : ~ir_ones(trailing_zeros(x))) & all;
    case IR_LSHR: return by_constant ? x >> (y & 63) : multiples_up_to(x, 0);
    case IR_ZEXT:
    case IR_PERMUTE:
    case IR_PICK: return x;
    case IR_SEXT: return (uint64_t)ir_signed(x, left->bits) & all;
    case IR_PART: return x >> value->imm & all;
    case IR_CONCAT: return x | y << left->bits;
    case IR_SELECT: return y | ir_arg(value, 2)->possible;
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT: return 2 * (uint64_t)value->bits - 1;
    default: return all;
    }
}
