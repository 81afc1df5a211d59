/* Makes a copy of a bool move its whole byte. An optimiser assumes that the byte is 0 or 1, and so
 * drops the narrowing to one bit. Programs count on that when they view other data as bools.
 *
 * It assumes that variables have been replaced. It changes results, so it runs before anything that
 * differs between variants. In optimised code such a narrowing is meant, so that is left alone.
 *
 *     %x:8 = element.0 %l
 *     %b:1 = part.0 %x converts      =>    store $out, #out, %x
 *     %y:8 = zext %b
 *     store $out, #out, %y
 */
#include "emulator/compiler/passes/passes.h"

static ir_value *byte_behind(ir_value *stored) {
    if (stored->op != IR_ZEXT || stored->bits != 8)
        return stored;
    const ir_value *bit = ir_arg(stored, 0);
    const bool is_bool = bit->op == IR_PART && bit->converts && bit->bits == 1 && bit->imm == 0;
    ir_value *byte = is_bool ? ir_arg(bit, 0) : NULL;
    return byte && byte->op == IR_ELEMENT && byte->bits == 8 ? byte : stored;
}

void pass_copy_whole_bools(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (store, block) {
            for (int i = 0; store->op == IR_STORE && i < ir_own_count(store); i++)
                store->args[i] = byte_behind(ir_arg(store, i));
        }
    }
}
