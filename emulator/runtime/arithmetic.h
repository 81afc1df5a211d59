/* The operators that atomics and collectives share, on values given as bits. */
#ifndef FOIL_RUNTIME_ARITHMETIC_H
#define FOIL_RUNTIME_ARITHMETIC_H

#include "emulator/runtime/program.h"
#include "support/number.h"

#include <math.h>
#include <string.h>

static inline float emu_as_float(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t emu_operate_on_floats(site_operator operation, bool half, uint32_t left,
                                             uint32_t right) {
    const float a = op_as_float32(half ? op_from_half(left) : left);
    const float b = op_as_float32(half ? op_from_half(right) : right);
    float result = 0;
    switch (operation) {
    case OPERATOR_MIN: return b < a || isnan(a) ? right : left;
    case OPERATOR_MAX: return b > a || isnan(a) ? right : left;
    case OPERATOR_MULTIPLY: result = a * b; break;
    case OPERATOR_SUBTRACT: result = a - b; break;
    default: result = a + b;
    }
    return half ? op_to_half(op_float_bits(result)) : op_float_bits(result);
}

/* Signed integers are 32 bits wide. */
static inline uint64_t emu_operate(site_operator operation, site_number type, uint64_t left,
                                   uint64_t right) {
    if (type == AS_FLOAT || type == AS_HALF)
        return emu_operate_on_floats(operation, type == AS_HALF, (uint32_t)left, (uint32_t)right);
    const bool right_is_less = type == AS_INT ? (int32_t)right < (int32_t)left : right < left;
    switch (operation) {
    case OPERATOR_MULTIPLY: return left * right;
    case OPERATOR_MIN: return right_is_less ? right : left;
    case OPERATOR_MAX: return right_is_less ? left : right;
    case OPERATOR_AND: return left & right;
    case OPERATOR_OR: return left | right;
    case OPERATOR_XOR: return left ^ right;
    case OPERATOR_SUBTRACT: return left - right;
    default: return left + right;
    }
}

#endif
