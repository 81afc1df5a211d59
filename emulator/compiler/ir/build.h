/* Makes values at a position, folding and simplifying as it goes. */
#ifndef FOIL_IR_BUILD_H
#define FOIL_IR_BUILD_H

#include "emulator/compiler/ir/ir.h"

typedef struct {
    ir_function *fn;
    ir_block *block;
    ir_value *before; /* NULL for the block's end */
    int location;
} ir_builder;

ir_builder ir_before(ir_function *fn, ir_value *value);
/* After a leaf is the function's start, and after a phi is after all of them. */
ir_builder ir_after(ir_function *fn, ir_value *value);
ir_builder ir_at_end(ir_function *fn, ir_block *block);

/* An array of operands, and its length first. */
#define IR_ARGS(...)                                                                               \
    (int)(sizeof((ir_value *[]){__VA_ARGS__}) / sizeof(ir_value *)), (ir_value *[]) {              \
        __VA_ARGS__                                                                                \
    }

/* Inserts exactly this. */
ir_value *ir_emit(ir_builder *b, ir_op op, int bits, uint64_t imm, int count,
                  ir_value *const *args);

/* Gives a value equal to this pure operation. */
ir_value *ir_make(ir_builder *b, ir_op op, int bits, uint64_t imm, int count,
                  ir_value *const *args);

/* A phi whose operands are all `placeholder` for now. */
ir_value *ir_add_phi(ir_function *fn, ir_block *block, ir_value *placeholder);

/* The result is as wide as `x`, or one bit for a comparison. */
ir_value *ir_binary(ir_builder *b, ir_op op, ir_value *x, ir_value *y);
ir_value *ir_with_constant(ir_builder *b, ir_op op, ir_value *x, uint64_t y);
ir_value *ir_convert(ir_builder *b, ir_op op, int bits, ir_value *x);
ir_value *ir_select(ir_builder *b, ir_value *condition, ir_value *yes, ir_value *no);
ir_value *ir_not(ir_builder *b, ir_value *x);
ir_value *ir_nonzero(ir_builder *b, ir_value *x);
ir_value *ir_part(ir_builder *b, ir_value *x, int first_bit, int bits);
ir_value *ir_resize(ir_builder *b, ir_value *x, int bits, bool is_signed);
ir_value *ir_float(ir_builder *b, int bits, double value);

/* IEEE's minNum and maxNum: a NaN loses. */
ir_value *ir_float_extreme(ir_builder *b, ir_value *left, ir_value *right, bool is_max);

/* Reports the site when `condition` holds. */
void ir_report(ir_builder *b, ir_value *condition, int site, ir_value *x, ir_value *y);

/* Something simpler that equals the pure `value`, or NULL. It need not be in a block. */
ir_value *ir_simplify(ir_builder *b, ir_value *value);

uint64_t ir_possible_bits(const ir_value *value);

/* The row and widths of ops.def that an arithmetic value has. */
op_instance ir_instance(const ir_value *value);

/* What the pure `value` gives for these operands. False when only a launch can tell. */
bool ir_evaluate(const ir_function *fn, const ir_value *value, const uint64_t *operands,
                 uint64_t *result);

/* What a constant object holds there, as a value. */
ir_value *ir_read_constant(ir_builder *b, const ir_object *object, int64_t offset, int width);

#endif
