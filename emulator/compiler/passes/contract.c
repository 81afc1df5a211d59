/* Floating-point contraction: fuses a product with the one sum or difference that uses it, as
 * Apple's fast math does. Both must be marked `contracts`, which the importer does where the source
 * allows fusing across statements.
 *
 * It assumes that variables have been replaced, since it counts uses. It changes results, so it
 * runs before anything that differs between variants, and ignores the uses that checks add. They
 * keep the product, if they need it.
 *
 *     %p:32 = fmul %a, %b contracts            %n:32 = xor %a, 0x80000000
 *     %s:32 = fsub %c, %p contracts      =>    %s:32 = fma %n, %b, %c
 */
#include "emulator/compiler/passes/passes.h"

static bool can_fuse(ir_int_map *uses, const ir_value *product) {
    return product->op == IR_FMUL && product->contracts && IR_AT(*uses, product) == 1;
}

static ir_value *negated(ir_builder *b, ir_value *x, bool is_negated) {
    return is_negated ? ir_with_constant(b, IR_XOR, x, ir_sign_bit(x->bits)) : x;
}

void pass_contract(ir_function *fn) {
    ir_int_map uses = ir_count_essential_uses(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (sum, block) {
            if ((sum->op != IR_FADD && sum->op != IR_FSUB) || !sum->contracts || !IR_AT(uses, sum))
                continue;
            int side = can_fuse(&uses, ir_arg(sum, 0)) ? 0 : 1;
            ir_value *product = ir_arg(sum, side);
            if (!can_fuse(&uses, product))
                continue;
            ir_builder b = ir_before(fn, sum);
            bool subtracts = sum->op == IR_FSUB;
            ir_value *factor = negated(&b, ir_arg(product, 0), subtracts && side == 1);
            ir_value *addend = negated(&b, ir_arg(sum, 1 - side), subtracts && side == 0);
            ir_replace(sum, ir_make(&b, IR_FMA, sum->bits, 0,
                                    IR_ARGS(factor, ir_arg(product, 1), addend)));
        }
    }
    pass_remove_dead_code(fn);
}
