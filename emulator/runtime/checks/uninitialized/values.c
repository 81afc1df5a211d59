/* Which bits of a result are undefined, given those of its operands. Bitwise operations, shifts and
 * resizing are exact, so masking undefined bits away is no fault. A carry takes doubt upwards only.
 * In anything else, one undefined bit spoils them all. */
#include "emulator/runtime/checks/uninitialized/uninitialized.h"

static uint64_t all_if_any(uint64_t undefined) {
    return undefined ? UINT64_MAX : 0;
}

static uint64_t spread_up(uint64_t undefined) {
    return undefined | -undefined;
}

/* For operations that move bits about: the same operation on the shadow. */
static uint64_t moved(op_instance what, uint64_t undefined, uint64_t y) {
    uint64_t result = UINT64_MAX;
    op_evaluate(what, 1, &undefined, &y, &y, &result);
    return result;
}

static uint64_t of_product(uint64_t x, uint64_t y, uint64_t in_x, uint64_t in_y) {
    if (!(x | in_x) || !(y | in_y))
        return 0;
    return !in_y && !(y & (y - 1)) ? in_x * y : spread_up(in_x | in_y);
}

static uint64_t undefined_bits(op_instance what, uint64_t x, uint64_t y,
                               const lane_shadow operands[3]) {
    const uint64_t in_x = operands[0].bits, in_y = operands[1].bits, either = in_x | in_y;
    switch (what.op) {
    case IR_AND: return (in_x & (y | in_y)) | (in_y & x);
    case IR_OR: return (in_x & (~y | in_y)) | (in_y & ~x);
    case IR_XOR: return either;
    case IR_ADD:
    case IR_SUB:
    case IR_OFFSET: return spread_up(either);
    case IR_MUL: return of_product(x, y, in_x, in_y);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return moved(what, in_x, y) | all_if_any(in_y);
    case IR_EQ: return either && !((x ^ y) & ~either);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_PART:
    case IR_REVERSE:
    case IR_CONCAT: return moved(what, in_x, in_y);
    default: return all_if_any(either | operands[2].bits);
    }
}

lane_shadow emu_shadow_of_arithmetic(op_instance what, uint64_t x, uint64_t y,
                                     const lane_shadow operands[3]) {
    if (what.op == IR_SELECT && !operands[0].bits)
        return operands[x ? 1 : 2];
    const int culprit = operands[0].bits ? 0 : operands[1].bits ? 1 : 2;
    return (lane_shadow){undefined_bits(what, x, y, operands) &
                             UINT64_MAX >> (64 - what.result_bits),
                         operands[culprit].origin};
}
