/* Two passes that give a value to what has none.
 *
 * A function constant that the pipeline leaves unset reads as 0. Its loads are not folded at first,
 * so that the ones that survive dead code elimination tell which constants the kernel really reads.
 * pass_zero_unset_constants notes their names, and lets the next simplification fold them.
 *
 *     object $n constant size=4 unset="n"    =>    object $n constant size=4
 *
 * pass_define_undefined replaces what nothing wrote with the poison pattern. It assumes that every
 * pass that tracks undefined bits has run.
 *
 *     %y:32 = add %x, undef$v                =>    %y:32 = add %x, 0xffffffff
 */
#include "emulator/compiler/passes/passes.h"

bool pass_zero_unset_constants(ir_function *fn) {
    bool changed = false;
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            for (int i = 0; i < value->arg_count; i++) {
                const ir_value *operand = ir_arg(value, i);
                if (operand->op != IR_OBJECT || !operand->object->unset_constants)
                    continue;
                ir_add_names(fn, &fn->unset_constants, operand->object->unset_constants);
                operand->object->unset_constants = NULL;
                changed = true;
            }
        }
    }
    return changed;
}

void pass_define_undefined(ir_function *fn) {
    for (size_t i = 0; i < fn->leaf_count; i++) {
        ir_value *leaf = fn->leaf_list[i];
        if (leaf->op == IR_UNDEF && !leaf->replacement)
            ir_replace(leaf, ir_constant(fn, leaf->bits, EMU_POISON * (UINT64_MAX / 0xff)));
    }
}
