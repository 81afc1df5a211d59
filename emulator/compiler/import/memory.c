/* Loads and stores. A read of known constant data folds at once, and while an initialiser is being
 * evaluated, every access acts on the objects' bytes and leaves no code. */
#include "emulator/compiler/import/importer.h"

enum { PRIVATE_SPACE = 0, GENERIC_SPACE = 4 };

void import_declare(importer *im, ir_value *pointer, bool is_named) {
    int64_t offset;
    ir_object *object = ir_static_address(pointer, &offset);
    if (im->evaluating || !object || object->kind != IR_THREAD)
        return;
    if (is_named)
        object->location = im->b->location;
    ir_emit(im->b, IR_DECLARE, 0, is_named, 0, NULL)->object = object;
}

ir_value *import_new_slot(importer *im, LLVMTypeRef type) {
    ir_value *slot = ir_pointer_to(im->fn, import_typed_object(im, IR_THREAD, "", type));
    import_declare(im, slot, false);
    return slot;
}

ir_access import_slot_shape(void) {
    return (ir_access){.alignment = 1, .may_be_thread = true};
}

bool import_may_be_thread(LLVMTypeRef pointer_type) {
    unsigned space = LLVMGetPointerAddressSpace(pointer_type);
    return space == PRIVATE_SPACE || space == GENERIC_SPACE;
}

ir_access import_shape(LLVMValueRef pointer, unsigned alignment, bool is_volatile) {
    return (ir_access){.alignment = alignment ? (int)alignment : 1,
                       .is_volatile = is_volatile,
                       .may_be_thread = import_may_be_thread(LLVMTypeOf(pointer))};
}

LLVMValueRef import_metadata(LLVMValueRef instruction, const char *kind) {
    if (!LLVMHasMetadata(instruction))
        return NULL;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    return LLVMGetMetadata(instruction,
                           LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind)));
}

/* clang marks what it stores into a variable that the source leaves uninitialised. */
bool import_is_auto_init(LLVMValueRef instruction) {
    return import_metadata(instruction, "annotation") != NULL;
}

static LLVMValueRef first_operand_of(LLVMValueRef value, LLVMOpcode opcode) {
    return value && LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode
               ? LLVMGetOperand(value, 0)
               : NULL;
}

/* That is `*p = (*p & mask) | bits` with one value for both addresses. Written out in the source,
 * the same would compute the address twice. */
bool import_sets_bit_field(LLVMValueRef store) {
    LLVMValueRef kept = first_operand_of(LLVMGetOperand(store, 0), LLVMOr);
    return first_operand_of(first_operand_of(kept, LLVMAnd), LLVMLoad) == LLVMGetOperand(store, 1);
}

static ir_object *object_in_reach(ir_value *pointer, ir_access shape, int64_t *offset) {
    ir_object *object = ir_static_address(pointer, offset);
    bool fits = object && object->bytes && *offset >= 0 &&
                *offset <= object->size - (int64_t)shape.width * shape.count;
    return fits ? object : NULL;
}

static ir_value *add_access(importer *im, ir_value *pointer, ir_access shape,
                            ir_value *const *stored) {
    ir_value *operands[IR_FIRST_ELEMENT + EMU_MAX_ELEMENTS] = {pointer, ir_constant(im->fn, 32, 0)};
    const int count = stored ? shape.count : 0;
    for (int i = 0; i < count; i++)
        import_note_stored(im, operands[IR_FIRST_ELEMENT + i] = stored[i]);
    ir_value *access =
        ir_emit(im->b, stored ? IR_STORE : IR_LOAD, 0, 0, IR_FIRST_ELEMENT + count, operands);
    access->access = ir_copy_access(im->fn, &shape);
    return access;
}

void import_read(importer *im, ir_value *pointer, ir_access shape, ir_value **elements) {
    int64_t offset;
    const ir_object *object = object_in_reach(pointer, shape, &offset);
    if (im->evaluating && (!object || object->missing))
        im->missing = object ? object->missing : "this constant's initialiser reads out of bounds";
    if (im->evaluating && object)
        ir_add_names(im->fn, &im->unset_constants, object->unset_constants);
    bool is_known = object && (im->evaluating || ir_has_known_bytes(object));
    ir_value *load = is_known || im->evaluating ? NULL : add_access(im, pointer, shape, NULL);
    for (int i = 0; i < shape.count; i++)
        if (load)
            elements[i] = ir_emit(im->b, IR_ELEMENT, 8 * shape.width, (uint64_t)i, IR_ARGS(load));
        else if (is_known)
            elements[i] = ir_read_constant(im->b, object, offset + i * shape.width, shape.width);
        else
            elements[i] = ir_constant(im->fn, 8 * shape.width, 0);
}

void import_write(importer *im, ir_value *pointer, ir_access shape, ir_value *const *elements) {
    if (!im->evaluating) {
        add_access(im, pointer, shape, elements);
        return;
    }
    int64_t offset;
    ir_object *object = object_in_reach(pointer, shape, &offset);
    for (int i = 0; object && i < shape.count; i++)
        import_write_bytes(im, object, offset + i * shape.width, elements[i]);
    if (object && im->missing)
        object->missing = im->missing;
    if (object)
        ir_add_names(im->fn, &object->unset_constants, im->unset_constants);
}

/* Bit-fields come in sizes such as three bytes, which move as single bytes. */
static ir_access leaf_shape(importer *im, const import_leaf *leaf, ir_access shape) {
    import_bits(im, leaf->type);
    int bytes = (import_exact_bits(leaf->type) + 7) / 8;
    shape.width = ir_is_power_of_two((uint64_t)bytes) ? bytes : 1;
    shape.count = bytes / shape.width;
    while (leaf->offset % shape.alignment)
        shape.alignment /= 2;
    return shape;
}

ir_value **import_load(importer *im, ir_value *pointer, LLVMTypeRef type, ir_access shape) {
    const import_layout *layout = import_layout_of(im, type);
    ir_value **leaves = ARENA_NEW(&im->fn->scratch, ir_value *, layout->count + 1);
    if (import_vector_shape(im, type, &shape)) {
        import_read(im, pointer, shape, leaves);
        return leaves;
    }
    for (size_t i = 0; i < layout->count; i++) {
        const import_leaf *leaf = &layout->leaves[i];
        ir_access piece = leaf_shape(im, leaf, shape);
        ir_value *parts[8];
        import_read(im, ir_with_constant(im->b, IR_OFFSET, pointer, leaf->offset), piece, parts);
        int bits = import_bits(im, leaf->type);
        leaves[i] = ir_resize(im->b, parts[0], bits, false);
        for (int p = 1; p < piece.count; p++) {
            ir_value *wide = ir_resize(im->b, parts[p], bits, false);
            leaves[i] =
                ir_binary(im->b, IR_OR, leaves[i], ir_with_constant(im->b, IR_SHL, wide, 8 * p));
        }
    }
    return leaves;
}

void import_store(importer *im, ir_value *pointer, LLVMTypeRef type, ir_access shape,
                  ir_value *const *leaves) {
    if (import_vector_shape(im, type, &shape)) {
        import_write(im, pointer, shape, leaves);
        return;
    }
    const import_layout *layout = import_layout_of(im, type);
    for (size_t i = 0; i < layout->count; i++) {
        const import_leaf *leaf = &layout->leaves[i];
        ir_access piece = leaf_shape(im, leaf, shape);
        ir_value *whole = leaves[i]->bits == 1 ? ir_resize(im->b, leaves[i], 8, false) : leaves[i];
        ir_value *parts[8];
        for (int p = 0; p < piece.count; p++)
            parts[p] = ir_part(im->b, whole, 8 * p, 8 * piece.width);
        import_write(im, ir_with_constant(im->b, IR_OFFSET, pointer, leaf->offset), piece, parts);
    }
}
