#include "emulator/compiler/passes/passes.h"

static bool can_fuse(const ir_value *product) {
    return product->op == IR_FMUL && product->contracts && product->mark == 1;
}

static ir_value *negated(ir_builder *b, ir_value *x, bool is_negated) {
    return is_negated ? ir_with_constant(b, IR_XOR, x, ir_sign_bit(x->bits)) : x;
}

void pass_contract(ir_function *fn) {
    pass_remove_dead_code(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (sum, block) {
            if ((sum->op != IR_FADD && sum->op != IR_FSUB) || !sum->contracts)
                continue;
            int side = can_fuse(ir_arg(sum, 0)) ? 0 : 1;
            const ir_value *product = ir_arg(sum, side);
            if (!can_fuse(product))
                continue;
            ir_builder b = ir_before(fn, sum);
            bool subtracts = sum->op == IR_FSUB;
            ir_value *factor = negated(&b, ir_arg(product, 0), subtracts && side == 1);
            ir_value *addend = negated(&b, ir_arg(sum, 1 - side), subtracts && side == 0);
            ir_replace(sum,
                       ir_make(&b, IR_FMA, 32, 0, IR_ARGS(factor, ir_arg(product, 1), addend)));
        }
    }
}
