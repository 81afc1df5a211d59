/* The vectors that are left in optimised code once their arithmetic has been split into scalars:
 * taking and replacing one element, casts between shapes, and whole loads and stores. */
#include "emulator/compiler/import/importer.h"

static ir_value **new_leaves(importer *im, size_t count) {
    return ARENA_NEW(&im->fn->scratch, ir_value *, count + 1);
}

/* An index beyond the vector gives poison, for which any value serves. */
static ir_value **import_extraction(importer *im, LLVMValueRef instruction) {
    LLVMValueRef vector = LLVMGetOperand(instruction, 0);
    ir_value **elements = import_leaves(im, vector), *result = elements[0];
    ir_value *index = ir_resize(im->b, import_operand(im, instruction, 1), 32, false);
    for (unsigned i = 1; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++)
        result = ir_select(im->b, ir_with_constant(im->b, IR_EQ, index, i), elements[i], result);
    return import_single(im, result);
}

static ir_value **import_replacement(importer *im, LLVMValueRef instruction) {
    const unsigned count = LLVMGetVectorSize(LLVMTypeOf(instruction));
    ir_value **old = import_leaves(im, LLVMGetOperand(instruction, 0));
    ir_value **result = new_leaves(im, count), *element = import_operand(im, instruction, 1);
    ir_value *index = ir_resize(im->b, import_operand(im, instruction, 2), 32, false);
    for (unsigned i = 0; i < count; i++)
        result[i] = ir_select(im->b, ir_with_constant(im->b, IR_EQ, index, i), element, old[i]);
    return result;
}

/* Each element of the result gathers its bits from those that it overlaps. */
static ir_value **import_reshaping(importer *im, LLVMValueRef cast) {
    ir_builder *b = im->b;
    LLVMValueRef operand = LLVMGetOperand(cast, 0);
    const import_layout *from = import_layout_of(im, LLVMTypeOf(operand));
    const import_layout *to = import_layout_of(im, LLVMTypeOf(cast));
    const int step = import_exact_bits(from->leaves->type);
    const int width = import_exact_bits(to->leaves->type), bits = import_bits(im, to->leaves->type);
    ir_value **pieces = import_leaves(im, operand), **result = new_leaves(im, to->count);
    for (int i = 0; i < (int)to->count; i++) {
        ir_value *sum = ir_constant(im->fn, bits, 0);
        for (int k = i * width / step; k * step < (i + 1) * width; k++) {
            const int distance = k * step - i * width;
            ir_value *piece = pieces[k];
            if (distance < 0)
                piece = ir_with_constant(b, IR_LSHR, piece, (uint64_t)-distance);
            piece = ir_resize(b, piece, bits, false);
            if (distance > 0)
                piece = ir_with_constant(b, IR_SHL, piece, (uint64_t)distance);
            sum = ir_binary(b, IR_OR, sum, piece);
        }
        result[i] = import_cut(im, sum, to->leaves->type);
    }
    return result;
}

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

ir_value **import_vector_instruction(importer *im, LLVMValueRef instruction, LLVMOpcode opcode) {
    switch (opcode) {
    case LLVMExtractElement: return import_extraction(im, instruction);
    case LLVMInsertElement: return import_replacement(im, instruction);
    case LLVMBitCast:
        return is_vector(instruction) || is_vector(LLVMGetOperand(instruction, 0))
                   ? import_reshaping(im, instruction)
                   : NULL;
    case LLVMFreeze:
        return import_exact_bits(LLVMTypeOf(instruction))
                   ? NULL
                   : import_leaves(im, LLVMGetOperand(instruction, 0));
    default: return NULL;
    }
}

bool import_vector_shape(importer *im, LLVMTypeRef type, ir_access *shape) {
    if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || LLVMGetVectorSize(type) > EMU_MAX_ELEMENTS)
        return false;
    const int bits = import_exact_bits(LLVMGetElementType(type));
    if (bits == 1 || bits != import_bits(im, LLVMGetElementType(type)))
        return false;
    shape->width = bits / 8;
    shape->count = (int)LLVMGetVectorSize(type);
    return true;
}
