/* Sizes and scalars of LLVM's types. An integer of an odd width, as bit-fields have, is held in the
 * next width of the IR, with its upper bits 0. */
#include "emulator/compiler/import/importer.h"

int64_t import_size(const importer *im, LLVMTypeRef type) {
    return (int64_t)LLVMABISizeOfType(im->target, type);
}

static void add_leaves(importer *im, import_layout *layout, LLVMTypeRef type, int64_t offset) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            add_leaves(im, layout, LLVMStructGetTypeAtIndex(type, i),
                       offset + (int64_t)LLVMOffsetOfElement(im->target, type, i));
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        int64_t count = kind == LLVMArrayTypeKind ? (int64_t)LLVMGetArrayLength2(type)
                                                  : LLVMGetVectorSize(type);
        for (int64_t i = 0; i < count; i++)
            add_leaves(im, layout, element, offset + i * import_size(im, element));
    } else if (kind != LLVMVoidTypeKind) {
        ARENA_PUSH(&im->fn->scratch, layout->leaves, layout->count, ((import_leaf){type, offset}));
    }
}

const import_layout *import_layout_of(importer *im, LLVMTypeRef type) {
    import_layout *layout = table_get(&im->layouts, (uintptr_t)type, 0);
    if (!layout) {
        layout = ARENA_NEW(&im->fn->scratch, import_layout, 1);
        add_leaves(im, layout, type, 0);
        *table_slot(&im->fn->scratch, &im->layouts, (uintptr_t)type, 0) = layout;
    }
    return layout;
}

int import_exact_bits(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return (int)LLVMGetIntTypeWidth(type);
    case LLVMHalfTypeKind:
    case LLVMBFloatTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind: return 64;
    default: return 0;
    }
}

int import_bits(importer *im, LLVMTypeRef type) {
    int exact = import_exact_bits(type);
    if (exact == 0 || exact > 64)
        ir_fail(im->fn, im->b->location, "Foil does not support values of this type");
    return exact == 1 ? 1 : exact <= 8 ? 8 : exact <= 16 ? 16 : exact <= 32 ? 32 : 64;
}

ir_object *import_typed_object(importer *im, ir_object_kind kind, const char *name,
                               LLVMTypeRef type) {
    ir_object *object = ir_new_object(im->fn, kind, name, import_size(im, type));
    object->location = im->b->location;
    object->source_type = type;
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    object->element_size = import_size(im, type) ? import_size(im, type) : 1;
    if (im->evaluating && !object->bytes)
        object->bytes = arena_allocate(&im->fn->memory, (size_t)object->size);
    return object;
}
