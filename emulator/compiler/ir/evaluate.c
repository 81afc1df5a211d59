/* Constant folding. It runs the arithmetic of ops.def in the floating-point mode that the kernel
 * will have, so a folded result has the bits that a launch would give. */
#include "emulator/compiler/ir/build.h"

#include "emulator/runtime/float_mode.h"

op_instance ir_instance(const ir_value *value) {
    const ir_value *source = value->op == IR_SELECT || !value->arg_count ? value : ir_arg(value, 0);
    return (op_instance){value->op, source->bits, value->bits, (unsigned)value->imm};
}

bool ir_evaluate(const ir_function *fn, const ir_value *value, const uint64_t *operands,
                 uint64_t *result) {
    const uint64_t *y = &operands[value->arg_count > 1],
                   *z = &operands[value->arg_count > 2 ? 2 : 0];
    if (!ir_has(value, IR_FLOAT))
        return op_evaluate(ir_instance(value), 1, operands, y, z, result);
    const uint64_t mode = emu_get_float_mode();
    emu_set_float_mode(FLOAT_MODE_DEFAULT | (fn->keep_denormals ? 0 : FLOAT_MODE_FLUSH));
    const bool is_known = op_evaluate(ir_instance(value), 1, operands, y, z, result);
    emu_set_float_mode(mode);
    return is_known;
}
