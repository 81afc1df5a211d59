/* Floating point. Half and bfloat are computed in float and rounded after every operation. */
#include "emulator/compiler/import/importer.h"

#include "support/text.h"

#include <math.h>

enum { FLOAT_EXPONENT = 0x7f800000, BFLOAT_QUIET = 0x40 };

static ir_value *widen(importer *im, ir_value *x, LLVMTypeRef type) {
    if (LLVMGetTypeKind(type) == LLVMHalfTypeKind)
        return ir_convert(im->b, IR_FROM_HALF, 32, x);
    if (LLVMGetTypeKind(type) == LLVMBFloatTypeKind)
        return ir_with_constant(im->b, IR_SHL, ir_resize(im->b, x, 32, false), 16);
    return x;
}

static ir_value *wide_operand(importer *im, LLVMValueRef user, int index) {
    return widen(im, import_operand(im, user, index),
                 LLVMTypeOf(LLVMGetOperand(user, (unsigned)index)));
}

static ir_value *magnitude(ir_builder *b, ir_value *x) {
    return ir_with_constant(b, IR_AND, x, ir_sign_bit(x->bits) - 1);
}

static ir_value *sign(ir_builder *b, ir_value *x) {
    return ir_with_constant(b, IR_AND, x, ir_sign_bit(x->bits));
}

static ir_value *to_bfloat(ir_builder *b, ir_value *x) {
    if (!b->fn->keep_denormals) {
        ir_value *exponent = ir_with_constant(b, IR_AND, x, FLOAT_EXPONENT);
        x = ir_select(b, ir_with_constant(b, IR_EQ, exponent, 0), sign(b, x), x);
    }
    ir_value *is_odd = ir_with_constant(b, IR_AND, ir_with_constant(b, IR_LSHR, x, 16), 1);
    ir_value *rounded = ir_binary(b, IR_ADD, ir_with_constant(b, IR_ADD, x, 0x7fff), is_odd);
    ir_value *quiet = ir_with_constant(b, IR_OR, x, BFLOAT_QUIET << 16);
    return ir_part(b, ir_select(b, ir_binary(b, IR_FEQ, x, x), rounded, quiet), 16, 16);
}

static ir_value *to_half(importer *im, ir_value *x) {
    ir_builder *b = im->b;
    if (im->options.check_overflow && im->frame->callee->acts_for_user && !im->evaluating &&
        x->op != IR_CONST) {
        ir_value *size = magnitude(b, x);
        ir_value *overflows =
            ir_binary(b, IR_AND, ir_binary(b, IR_FLE, ir_float(b, 32, 65520), size),
                      ir_with_constant(b, IR_ULT, size, FLOAT_EXPONENT));
        ir_site site = {
            .kind = SITE_OVERFLOW, .location = b->location, .overflow = OVERFLOW_HALF, .bits = 16};
        ir_value *bits = ir_resize(b, x, 64, false);
        ir_report(b, overflows, ir_add_site(im->fn, site), bits, bits);
    }
    return ir_convert(b, IR_TO_HALF, 16, x);
}

/* A float that rounds to 16 bits as the double itself would: an inexact result is made odd. */
static ir_value *round_to_odd(ir_builder *b, ir_value *exact) {
    ir_value *near = ir_convert(b, IR_FRESIZE, 32, exact);
    ir_value *back = magnitude(b, ir_convert(b, IR_FRESIZE, 64, near));
    ir_value *is_above = ir_binary(b, IR_FLT, magnitude(b, exact), back);
    ir_value *is_below = ir_binary(b, IR_FLT, back, magnitude(b, exact));
    ir_value *truncated = ir_binary(b, IR_SUB, near, ir_resize(b, is_above, 32, false));
    return ir_binary(b, IR_OR, truncated,
                     ir_resize(b, ir_binary(b, IR_OR, is_above, is_below), 32, false));
}

static ir_value *narrow(importer *im, ir_value *x, LLVMTypeRef type) {
    int bits = import_bits(im, type);
    if (bits >= 32)
        return x->bits == bits ? x : ir_convert(im->b, IR_FRESIZE, bits, x);
    if (x->bits == 64)
        x = round_to_odd(im->b, x);
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind ? to_half(im, x) : to_bfloat(im->b, x);
}

static bool may_contract(const importer *im, LLVMValueRef instruction) {
    return im->options.contract && im->frame->callee->acts_for_user &&
           LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMFloatTypeKind;
}

ir_value *import_float_binary(importer *im, LLVMValueRef instruction, ir_op op) {
    ir_value *x = wide_operand(im, instruction, 0);
    ir_value *result = ir_binary(im->b, op, x, wide_operand(im, instruction, 1));
    if (result->op == op)
        result->contracts = may_contract(im, instruction) &&
                            (im->frame->callee->is_optimised
                                 ? LLVMGetFastMathFlags(instruction) & LLVMFastMathAllowContract
                                 : import_contracts_across_statements(im));
    LLVMTypeRef type = LLVMTypeOf(instruction);
    return import_mark_arithmetic(im, narrow(im, result, type), type);
}

ir_value *import_float_negation(importer *im, LLVMValueRef instruction) {
    ir_value *x = import_operand(im, instruction, 0);
    return import_mark_arithmetic(im, ir_with_constant(im->b, IR_XOR, x, ir_sign_bit(x->bits)),
                                  LLVMTypeOf(instruction));
}

/* The predicate's bits say which of equal, greater, less and unordered give true. */
ir_value *import_float_comparison(importer *im, LLVMValueRef instruction) {
    enum { EQUAL = 1, GREATER = 2, LESS = 4, ORDERED = 7, UNORDERED = 8 };
    ir_builder *b = im->b;
    ir_value *x = wide_operand(im, instruction, 0), *y = wide_operand(im, instruction, 1), *result;
    unsigned outcomes = LLVMGetFCmpPredicate(instruction);
    bool inverts = outcomes & UNORDERED;
    outcomes = (inverts ? ~outcomes : outcomes) & ORDERED;
    ir_op order = outcomes & EQUAL ? IR_FLE : IR_FLT;
    if (outcomes == 0 || outcomes == EQUAL)
        result = outcomes ? ir_binary(b, IR_FEQ, x, y) : ir_constant(b->fn, 1, 0);
    else if (!(outcomes & GREATER))
        result = ir_binary(b, order, x, y);
    else if (!(outcomes & LESS))
        result = ir_binary(b, order, y, x);
    else
        result = ir_binary(b, IR_OR, ir_binary(b, order, x, y), ir_binary(b, order, y, x));
    import_mark_arithmetic(im, result, LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    import_mark_decision(im, result);
    return inverts ? ir_not(b, result) : result;
}

/* Saturates, and gives 0 for NaN. */
static ir_value *to_integer(importer *im, ir_value *x, int bits, bool is_signed) {
    ir_builder *b = im->b;
    double limit = ldexp(1, bits - is_signed);
    ir_value *top = ir_float(b, x->bits, limit);
    ir_value *bottom = ir_float(b, x->bits, is_signed ? -limit : 0),
             *zero = ir_float(b, x->bits, 0);
    ir_value *is_high = ir_binary(b, IR_FLE, top, x);
    ir_value *low = is_signed ? ir_select(b, ir_binary(b, IR_FEQ, x, x), bottom, zero) : zero;
    ir_value *clamped = ir_select(b, ir_binary(b, IR_FLT, bottom, x), x, low);
    ir_op op = is_signed || bits < 32 ? IR_TO_SIGNED : IR_TO_UNSIGNED;
    ir_value *whole =
        ir_convert(b, op, bits < 32 ? 32 : bits, ir_select(b, is_high, zero, clamped));
    import_mark_decision(im, whole);
    return ir_select(b, is_high, ir_constant(b->fn, bits, ir_ones(bits - is_signed)),
                     ir_part(b, whole, 0, bits));
}

static ir_value *from_integer(importer *im, ir_value *x, LLVMTypeRef type, bool is_signed) {
    /* A float would round a large integer once before bfloat does. Half overflows sooner. */
    bool needs_double = import_bits(im, type) == 64 ||
                        (LLVMGetTypeKind(type) == LLVMBFloatTypeKind && x->possible >> 24);
    if (x->bits < 32)
        x = ir_resize(im->b, x, 32, is_signed);
    is_signed |= !(x->possible & ir_sign_bit(x->bits));
    ir_op op = is_signed ? IR_FROM_SIGNED : IR_FROM_UNSIGNED;
    return narrow(im, ir_convert(im->b, op, needs_double ? 64 : 32, x), type);
}

ir_value *import_float_conversion(importer *im, LLVMValueRef instruction) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMSIToFP)
        return from_integer(im, import_signed_operand(im, instruction, 0), type, true);
    if (opcode == LLVMUIToFP)
        return from_integer(im, import_operand(im, instruction, 0), type, false);
    ir_value *x = wide_operand(im, instruction, 0);
    if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        return to_integer(im, x, import_bits(im, type), opcode == LLVMFPToSI);
    return narrow(im, x, type);
}

/* The product of two 16-bit floats is exact in float, and the sum's error says which way it was
 * rounded, which is enough to round it only once. */
static ir_value *narrow_fma(ir_builder *b, ir_value *x, ir_value *y, ir_value *z) {
    ir_value *product = ir_binary(b, IR_FMUL, x, y), *sum = ir_binary(b, IR_FADD, product, z);
    ir_value *z_part = ir_binary(b, IR_FSUB, sum, product);
    ir_value *product_error = ir_binary(b, IR_FSUB, product, ir_binary(b, IR_FSUB, sum, z_part));
    ir_value *error = ir_binary(b, IR_FADD, product_error, ir_binary(b, IR_FSUB, z, z_part));
    ir_value *is_inexact = ir_binary(b, IR_FLT, ir_float(b, 32, 0), magnitude(b, error));
    ir_value *overshot = ir_with_constant(b, IR_LSHR, ir_binary(b, IR_XOR, error, sum), 31);
    ir_value *odd = ir_with_constant(b, IR_OR, ir_binary(b, IR_SUB, sum, overshot), 1);
    return ir_select(b, is_inexact, odd, sum);
}

/* Where contraction is not limited to a statement, Apple's compiler has two plain operations. */
static ir_value *mark_contracted(importer *im, ir_value *result, LLVMTypeRef type) {
    return import_contracts_across_statements(im) ? import_mark_arithmetic(im, result, type)
                                                  : result;
}

static ir_value *multiply_add(importer *im, LLVMValueRef call, bool must_fuse) {
    ir_builder *b = im->b;
    LLVMTypeRef type = LLVMTypeOf(call);
    ir_value *x = wide_operand(im, call, 0), *y = wide_operand(im, call, 1);
    ir_value *z = wide_operand(im, call, 2);
    if (must_fuse && import_bits(im, type) == 16)
        return narrow_fma(b, x, y, z);
    if (must_fuse || may_contract(im, call))
        return ir_make(b, IR_FMA, x->bits, 0, IR_ARGS(x, y, z));
    ir_value *product = mark_contracted(im, narrow(im, ir_binary(b, IR_FMUL, x, y), type), type);
    return ir_binary(b, IR_FADD, widen(im, product, type), z);
}

/* Halves go away from zero. */
static ir_value *round_away(ir_builder *b, ir_value *x) {
    double below_half = x->bits == 64 ? 0x1.fffffffffffffp-2 : 0x1.fffffep-2;
    ir_value *nudge = ir_binary(b, IR_OR, ir_float(b, x->bits, below_half), sign(b, x));
    return ir_convert(b, IR_FTRUNC, x->bits, ir_binary(b, IR_FADD, x, nudge));
}

static ir_value *wide_intrinsic(importer *im, LLVMValueRef call, const char *name) {
    static const struct {
        const char *prefix;
        ir_op op;
    } roundings[] = {{"floor.", IR_FLOOR}, {"ceil.", IR_CEIL},      {"trunc.", IR_FTRUNC},
                     {"rint.", IR_RINT},   {"nearbyint.", IR_RINT}, {"roundeven.", IR_RINT}};
    if (text_starts_with(name, "fma.") || text_starts_with(name, "fmuladd."))
        return multiply_add(im, call, name[2] == 'a');
    ir_value *x = wide_operand(im, call, 0);
    if (text_starts_with(name, "sqrt."))
        return ir_convert(im->b, IR_SQRT, x->bits, x);
    for (size_t i = 0; i < sizeof roundings / sizeof *roundings; i++)
        if (text_starts_with(name, roundings[i].prefix))
            return import_mark_decision(im, ir_convert(im->b, roundings[i].op, x->bits, x));
    if (text_starts_with(name, "round."))
        return import_mark_decision(im, round_away(im->b, x));
    if (text_starts_with(name, "minnum.") || text_starts_with(name, "maxnum."))
        return ir_float_extreme(im->b, x, wide_operand(im, call, 1), name[1] == 'a');
    return NULL;
}

/* The mask has a bit for each class, from a signalling NaN through -infinity up to +infinity. */
static ir_value *is_in_classes(importer *im, LLVMValueRef call) {
    enum { NANS = 3, NEGATIVE_ZERO = 32, POSITIVE_ZERO = 64 };
    ir_builder *b = im->b;
    ir_value *x = import_operand(im, call, 0), *size = magnitude(b, x);
    uint64_t mask = import_operand(im, call, 1)->imm;
    bool is_half = LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, 0))) == LLVMHalfTypeKind;
    uint64_t normal = ir_sign_bit(x->bits) >> (is_half ? 5 : x->bits == 64 ? 11 : 8);
    uint64_t infinite = ir_sign_bit(x->bits) - normal;
    const uint64_t ends[] = {1, normal, infinite, infinite + 1};
    ir_value *is_negative = ir_with_constant(b, IR_SLT, x, 0);
    ir_value *result = ir_constant(b->fn, 1, (mask & NANS) != 0);
    for (int i = 3; i >= 0; i--) {
        ir_value *answer =
            ir_select(b, is_negative, ir_constant(b->fn, 1, (mask & NEGATIVE_ZERO >> i) != 0),
                      ir_constant(b->fn, 1, (mask & POSITIVE_ZERO << i) != 0));
        result = ir_select(b, ir_with_constant(b, IR_ULT, size, ends[i]), answer, result);
    }
    return result;
}

ir_value *import_float_intrinsic(importer *im, LLVMValueRef call, const char *name) {
    if (text_starts_with(name, "is.fpclass."))
        return is_in_classes(im, call);
    if (text_starts_with(name, "fptosi.sat.") || text_starts_with(name, "fptoui.sat."))
        return to_integer(im, wide_operand(im, call, 0), import_bits(im, LLVMTypeOf(call)),
                          name[4] == 's');
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
    if (kind != LLVMHalfTypeKind && kind != LLVMBFloatTypeKind && kind != LLVMFloatTypeKind &&
        kind != LLVMDoubleTypeKind)
        return NULL;
    if (text_starts_with(name, "fabs."))
        return magnitude(im->b, import_operand(im, call, 0));
    if (text_starts_with(name, "copysign."))
        return ir_binary(im->b, IR_OR, magnitude(im->b, import_operand(im, call, 0)),
                         sign(im->b, import_operand(im, call, 1)));
    ir_value *result = wide_intrinsic(im, call, name);
    if (!result)
        return NULL;
    result = narrow(im, result, LLVMTypeOf(call));
    return text_starts_with(name, "fmuladd.") ? mark_contracted(im, result, LLVMTypeOf(call))
                                              : result;
}
