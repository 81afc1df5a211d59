/* Local rewrites of pure operations. Each gives exactly the bits of the original. They exist to
 * resolve addresses, selectors and guards; LLVM does the rest later. */
#include "emulator/compiler/ir/build.h"

static bool is_nonnegative(const ir_value *x) {
    return !(x->possible & ir_sign_bit(x->bits));
}

static bool is_with_constant(const ir_value *x, ir_op op) {
    return x->op == op && ir_arg(x, 1)->op == IR_CONST;
}

static bool is_extension(const ir_value *x) {
    return x->op == IR_ZEXT || x->op == IR_SEXT;
}

static ir_value *fold(ir_builder *b, const ir_value *value) {
    uint64_t operands[3], result;
    for (int i = 0; i < value->arg_count; i++) {
        if (ir_arg(value, i)->op != IR_CONST)
            return NULL;
        operands[i] = ir_arg(value, i)->imm;
    }
    return ir_evaluate(b->fn, value, operands, &result) ? ir_constant(b->fn, value->bits, result)
                                                        : NULL;
}

static ir_value *simplify_equal_constant(ir_builder *b, ir_value *x, uint64_t c) {
    if (c & ~x->possible)
        return ir_constant(b->fn, 1, 0);
    if (x->bits == 1)
        return c ? x : ir_not(b, x);
    if (x->op == IR_ZEXT || (x->op == IR_SEXT && c == 0))
        return ir_with_constant(b, IR_EQ, ir_arg(x, 0), c);
    return NULL;
}

/* LLVM 19 makes a float's test for 0 a test of its bits, and forgets that denormals flush. */
static ir_value *simplify_float_equal(ir_builder *b, ir_value *x, uint64_t c) {
    enum { MAGNITUDE = 0x7fffffff, EXPONENT = 0x7f800000 };
    if (x->bits != 32 || c & MAGNITUDE || b->fn->keep_denormals)
        return NULL;
    return ir_with_constant(b, IR_EQ, ir_with_constant(b, IR_AND, x, EXPONENT), 0);
}

static ir_value *simplify_with_constant(ir_builder *b, ir_op op, ir_value *x, uint64_t c) {
    uint64_t inner = is_with_constant(x, op) ? ir_arg(x, 1)->imm : 0;
    switch (op) {
    case IR_ADD:
    case IR_OFFSET:
        return c == 0 ? x : inner ? ir_with_constant(b, op, ir_arg(x, 0), inner + c) : NULL;
    case IR_SUB: return ir_with_constant(b, IR_ADD, x, -c);
    case IR_MUL:
        return c == 1 ? x : inner ? ir_with_constant(b, op, ir_arg(x, 0), inner * c) : NULL;
    case IR_UDIV:
        return ir_is_power_of_two(c) ? ir_with_constant(b, IR_LSHR, x, __builtin_ctzll(c)) : NULL;
    case IR_UREM: return ir_is_power_of_two(c) ? ir_with_constant(b, IR_AND, x, c - 1) : NULL;
    case IR_SDIV: return c == 1 ? x : NULL;
    case IR_SREM: return c == 1 ? ir_constant(b->fn, x->bits, 0) : NULL;
    case IR_AND: return x->possible & ~c ? NULL : x;
    case IR_OR: return c == 0 ? x : x->possible & ~c ? NULL : ir_constant(b->fn, x->bits, c);
    case IR_XOR:
        return c == 0 ? x : inner ? ir_with_constant(b, op, ir_arg(x, 0), inner ^ c) : NULL;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return c == 0 ? x : NULL;
    case IR_EQ: return simplify_equal_constant(b, x, c);
    case IR_FEQ: return simplify_float_equal(b, x, c);
    case IR_ULT: return c == 0 || x->possible < c ? ir_constant(b->fn, 1, c != 0) : NULL;
    default: return NULL;
    }
}

static ir_op unsigned_twin(ir_op op) {
    switch (op) {
    case IR_SDIV: return IR_UDIV;
    case IR_SREM: return IR_UREM;
    case IR_ASHR: return IR_LSHR;
    case IR_SLT: return IR_ULT;
    default: return op;
    }
}

static ir_value *simplify_binary(ir_builder *b, ir_op op, ir_value *x, ir_value *y) {
    if (unsigned_twin(op) != op && is_nonnegative(x) && is_nonnegative(y))
        return ir_binary(b, unsigned_twin(op), x, y);
    if (y->op == IR_CONST)
        return simplify_with_constant(b, op, x, y->imm);
    if (op == IR_ULT && x->op == IR_CONST && x->imm >= y->possible)
        return ir_constant(b->fn, 1, 0);
    if (op == IR_SUB && x->op == IR_OFFSET && ir_arg(x, 0) == y)
        return ir_arg(x, 1);
    if (x != y || x->op == IR_UNDEF)
        return NULL;
    if (op == IR_AND || op == IR_OR)
        return x;
    if (op == IR_SUB || op == IR_XOR)
        return ir_constant(b->fn, x->bits, 0);
    return op == IR_EQ || op == IR_ULT || op == IR_SLT ? ir_constant(b->fn, 1, op == IR_EQ) : NULL;
}

/* C widens short and char before arithmetic. Undoing that exposes `short i; i += 4` as an ADD. */
static ir_value *narrow_arithmetic(ir_builder *b, const ir_value *x, int bits) {
    bool keeps_low_bits =
        x->op == IR_ADD || x->op == IR_SUB || x->op == IR_AND || x->op == IR_OR || x->op == IR_XOR;
    if (!keeps_low_bits || !is_extension(ir_arg(x, 0)) || ir_arg(ir_arg(x, 0), 0)->bits != bits)
        return NULL;
    return ir_binary(b, x->op, ir_arg(ir_arg(x, 0), 0), ir_part(b, ir_arg(x, 1), 0, bits));
}

static ir_value *simplify_part(ir_builder *b, ir_value *x, int first, int bits) {
    if (bits == x->bits)
        return x;
    if (x->op == IR_UNDEF)
        return ir_object_leaf(b->fn, IR_UNDEF, bits, x->object);
    if (x->op == IR_PART)
        return ir_part(b, ir_arg(x, 0), first + (int)x->imm, bits);
    if (x->op != IR_CONCAT && !is_extension(x))
        return first == 0 && x->bits <= 32 ? narrow_arithmetic(b, x, bits) : NULL;
    ir_value *low = ir_arg(x, 0);
    if (first + bits <= low->bits)
        return ir_part(b, low, first, bits);
    if (x->op == IR_CONCAT)
        return first >= low->bits ? ir_part(b, ir_arg(x, 1), first - low->bits, bits) : NULL;
    return first == 0 ? ir_convert(b, x->op, bits, low) : NULL;
}

static ir_value *simplify_concat(ir_builder *b, const ir_value *low, const ir_value *high) {
    if (low->op == IR_UNDEF && low == high)
        return ir_object_leaf(b->fn, IR_UNDEF, 2 * low->bits, low->object);
    bool adjoin = low->op == IR_PART && high->op == IR_PART && ir_arg(low, 0) == ir_arg(high, 0) &&
                  high->imm == low->imm + (uint64_t)low->bits;
    return adjoin ? ir_part(b, ir_arg(low, 0), (int)low->imm, 2 * low->bits) : NULL;
}

static ir_value *simplify_select(ir_builder *b, ir_value *condition, ir_value *yes, ir_value *no) {
    if (condition->op == IR_CONST)
        return condition->imm ? yes : no;
    if (yes == no)
        return yes;
    if (is_with_constant(condition, IR_XOR))
        return ir_select(b, ir_arg(condition, 0), no, yes);
    if (ir_is_constant(yes, 1) && ir_is_constant(no, 0))
        return ir_resize(b, condition, yes->bits, false);
    if (yes->bits == 1 && ir_is_constant(no, 0))
        return ir_binary(b, IR_AND, condition, yes);
    if (yes->bits == 1 && ir_is_constant(yes, 1))
        return ir_binary(b, IR_OR, condition, no);
    return NULL;
}

static ir_value *simplify_extension(ir_builder *b, const ir_value *value, ir_value *x) {
    if (value->op == IR_SEXT && is_nonnegative(x))
        return ir_convert(b, IR_ZEXT, value->bits, x);
    if (x->op == value->op || x->op == IR_ZEXT)
        return ir_convert(b, x->op, value->bits, ir_arg(x, 0));
    bool lost_nothing = value->op == IR_ZEXT && x->op == IR_PART && x->imm == 0 &&
                        ir_arg(x, 0)->possible <= ir_ones(x->bits);
    return lost_nothing ? ir_resize(b, ir_arg(x, 0), value->bits, false) : NULL;
}

ir_value *ir_simplify(ir_builder *b, ir_value *value) {
    ir_value *folded = fold(b, value);
    if (folded)
        return folded;
    if (ir_has(value, IR_COMMUTES) && value->args[0]->op == IR_CONST) {
        ir_value *constant = value->args[0];
        value->args[0] = value->args[1];
        value->args[1] = constant;
    }
    value->possible = ir_possible_bits(value);
    if (value->possible == 0)
        return ir_constant(b->fn, value->bits, 0);

    ir_value *x = ir_arg(value, 0);
    switch (value->op) {
    case IR_ZEXT:
    case IR_SEXT: return simplify_extension(b, value, x);
    case IR_PART: return simplify_part(b, x, (int)value->imm, value->bits);
    case IR_CONCAT: return simplify_concat(b, x, ir_arg(value, 1));
    case IR_SELECT: return simplify_select(b, x, ir_arg(value, 1), ir_arg(value, 2));
    default:
        return value->arg_count == 2 ? simplify_binary(b, value->op, x, ir_arg(value, 1)) : NULL;
    }
}
