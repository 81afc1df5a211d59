/* Shorthands for making values. Every pure one goes through ir_make, which tries the peephole
 * rewrites on a draft first, so a value that would fold is never allocated. */
#include "emulator/compiler/ir/build.h"

#include "support/number.h"

#include <string.h>

ir_builder ir_before(ir_function *fn, ir_value *value) {
    return (ir_builder){fn, value->block, value, value->location};
}

ir_builder ir_after(ir_function *fn, ir_value *value) {
    if (!value->block)
        return (ir_builder){fn, fn->first, fn->first->first, 0};
    ir_value *next = value->op == IR_PHI ? ir_first_after_phis(value->block) : value->next;
    return (ir_builder){fn, value->block, next, value->location};
}

ir_builder ir_at_end(ir_function *fn, ir_block *block) {
    return (ir_builder){fn, block, NULL, block->location};
}

ir_value *ir_emit(ir_builder *b, ir_op op, int bits, uint64_t imm, int count,
                  ir_value *const *args) {
    ir_value *value = ir_new_value(b->fn, op, bits, count, args);
    value->imm = imm;
    value->location = b->location;
    ir_insert(b->block, b->before, value);
    return value;
}

ir_value *ir_make(ir_builder *b, ir_op op, int bits, uint64_t imm, int count,
                  ir_value *const *args) {
    ir_value *operands[3];
    memcpy(operands, args, (size_t)count * sizeof *args);
    ir_value trial = {.op = op, .bits = bits, .imm = imm, .arg_count = count, .args = operands};
    ir_value *value = ir_simplify(b, &trial);
    if (!value) {
        value = ir_emit(b, op, bits, imm, count, operands);
        value->possible = trial.possible;
    }
    return value;
}

ir_value *ir_add_phi(ir_function *fn, ir_block *block, ir_value *placeholder) {
    ir_value *phi = ir_new_value(fn, IR_PHI, placeholder->bits, 0, NULL);
    phi->arg_count = block->predecessor_count;
    phi->args = ARENA_NEW(&fn->memory, ir_value *, (size_t)phi->arg_count);
    for (int i = 0; i < phi->arg_count; i++)
        phi->args[i] = placeholder;
    ir_insert(block, block->first, phi);
    return phi;
}

ir_value *ir_binary(ir_builder *b, ir_op op, ir_value *x, ir_value *y) {
    bool compares = ir_op_signatures[op][0] == 'b';
    return ir_make(b, op, compares ? 1 : x->bits, 0, IR_ARGS(x, y));
}

ir_value *ir_with_constant(ir_builder *b, ir_op op, ir_value *x, uint64_t y) {
    return ir_binary(b, op, x, ir_constant(b->fn, x->bits, y));
}

ir_value *ir_convert(ir_builder *b, ir_op op, int bits, ir_value *x) {
    return ir_make(b, op, bits, 0, IR_ARGS(x));
}

ir_value *ir_select(ir_builder *b, ir_value *condition, ir_value *yes, ir_value *no) {
    return ir_make(b, IR_SELECT, yes->bits, 0, IR_ARGS(condition, yes, no));
}

ir_value *ir_not(ir_builder *b, ir_value *x) {
    return ir_with_constant(b, IR_XOR, x, UINT64_MAX);
}

ir_value *ir_nonzero(ir_builder *b, ir_value *x) {
    return ir_not(b, ir_with_constant(b, IR_EQ, x, 0));
}

ir_value *ir_part(ir_builder *b, ir_value *x, int first_bit, int bits) {
    return ir_make(b, IR_PART, bits, (uint64_t)first_bit, IR_ARGS(x));
}

ir_value *ir_resize(ir_builder *b, ir_value *x, int bits, bool is_signed) {
    if (bits <= x->bits)
        return ir_part(b, x, 0, bits);
    return ir_convert(b, is_signed ? IR_SEXT : IR_ZEXT, bits, x);
}

ir_value *ir_float(ir_builder *b, int bits, double value) {
    return ir_constant(b->fn, bits,
                       number_encode(value, bits == 64 ? NUMBER_DOUBLE : NUMBER_FLOAT));
}

ir_value *ir_float_extreme(ir_builder *b, ir_value *left, ir_value *right, bool is_max) {
    ir_value *beats =
        is_max ? ir_binary(b, IR_FLT, left, right) : ir_binary(b, IR_FLT, right, left);
    ir_value *is_number = ir_binary(b, IR_FEQ, left, left);
    return ir_select(b, is_number, ir_select(b, beats, right, left), right);
}

void ir_report(ir_builder *b, ir_value *condition, int site, ir_value *x, ir_value *y) {
    ir_emit(b, IR_REPORT, 0, 0,
            IR_ARGS(condition, ir_constant(b->fn, 32, (uint64_t)site), ir_resize(b, x, 64, true),
                    ir_resize(b, y, 64, true), ir_constant(b->fn, 32, 0)));
}

ir_value *ir_read_constant(ir_builder *b, const ir_object *object, int64_t offset, int width) {
    for (size_t i = 0; i < object->link_count; i++) {
        const ir_link *link = &object->links[i];
        if (offset < link->offset || offset >= link->offset + 8)
            continue;
        uint64_t distance;
        memcpy(&distance, object->bytes + link->offset, sizeof distance);
        ir_value *target = ir_object_leaf(b->fn, IR_OBJECT, 64, link->target);
        ir_value *pointer = ir_with_constant(b, IR_OFFSET, target, distance);
        return ir_part(b, pointer, 8 * (int)(offset - link->offset), 8 * width);
    }
    uint64_t bits = 0;
    memcpy(&bits, object->bytes + offset, (size_t)width);
    return ir_constant(b->fn, 8 * width, bits);
}
