/* Copies and fills of whole objects, cut into elements that match the object's own scalars, so
 * that a pointer stays one value and a vector one access. */
#include "emulator/compiler/import/importer.h"

#include "emulator/compiler/clang/annotate.h"

#include <string.h>

enum { MAX_UNROLLED_BYTES = 1024 };

/* For each byte, the width of the scalar that starts there, or 0. */
typedef struct {
    uint8_t widths[MAX_UNROLLED_BYTES];
    bool is_data[MAX_UNROLLED_BYTES];
    int64_t size;
} byte_map;

/* Clang spells out the gap before an over-aligned member, or at a struct's end, as bytes. A member
 * that looks the same only goes unreported when it is undefined. */
static bool may_be_padding(importer *im, LLVMTypeRef type, unsigned index) {
    LLVMTypeRef field = LLVMStructGetTypeAtIndex(type, index);
    bool is_array = LLVMGetTypeKind(field) == LLVMArrayTypeKind;
    LLVMTypeRef element = is_array ? LLVMGetElementType(field) : field;
    if (index == 0 || LLVMGetTypeKind(element) != LLVMIntegerTypeKind ||
        import_size(im, element) != 1)
        return false;
    uint64_t size = (uint64_t)import_size(im, field);
    uint64_t end = LLVMOffsetOfElement(im->target, type, index) + size;
    bool precedes_struct =
        index + 1 < LLVMCountStructElementTypes(type) &&
        LLVMGetTypeKind(LLVMStructGetTypeAtIndex(type, index + 1)) == LLVMStructTypeKind;
    bool is_last = index + 1 == LLVMCountStructElementTypes(type);
    return size < (end & -end) && (is_array || precedes_struct || is_last);
}

static void map_type(importer *im, byte_map *map, LLVMTypeRef type, int64_t start) {
    int64_t size = import_size(im, type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (start >= map->size || start + size <= 0)
        return;
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (!may_be_padding(im, type, i))
                map_type(im, map, LLVMStructGetTypeAtIndex(type, i),
                         start + (int64_t)LLVMOffsetOfElement(im->target, type, i));
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        int64_t stride = import_size(im, LLVMGetElementType(type));
        int64_t at = start < 0 ? start % stride : start;
        for (; at < start + size && at < map->size; at += stride)
            map_type(im, map, LLVMGetElementType(type), at);
    } else if (start >= 0 && start + size <= map->size && size <= 8) {
        map->widths[start] = (uint8_t)size;
        memset(map->is_data + start, true, (size_t)size);
    }
}

/* An index that is not constant is taken as 0: every element has the same scalars. */
static bool map_pointee(importer *im, byte_map *map, ir_value *pointer) {
    int64_t offset = 0;
    for (; pointer->op == IR_OFFSET; pointer = ir_arg(pointer, 0))
        offset += ir_arg(pointer, 1)->op == IR_CONST ? (int64_t)ir_arg(pointer, 1)->imm : 0;
    if (pointer->op != IR_OBJECT || !pointer->object->source_type || offset < 0 ||
        offset > pointer->object->size - map->size)
        return false;
    map_type(im, map, pointer->object->source_type, -offset);
    return true;
}

/* The type that a pointer was last indexed as, or NULL. */
static LLVMTypeRef indexed_type(LLVMValueRef pointer) {
    while (LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    if (!LLVMIsAGetElementPtrInst(pointer))
        return NULL;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(pointer);
    for (int i = 2; i < LLVMGetNumOperands(pointer); i++)
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
            type = LLVMGetElementType(type);
        else
            type = LLVMStructGetTypeAtIndex(
                type, (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(pointer, (unsigned)i)));
    return type;
}

/* Between memories that have no type of their own. A cast may follow the indexing, so this trusts
 * only a struct of the very size, or halves, which are the one scalar that moves differently. */
static bool map_operand(importer *im, byte_map *map, LLVMValueRef pointer) {
    LLVMTypeRef type = indexed_type(pointer);
    if (!type)
        return false;
    int64_t size = import_size(im, type);
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind ? size != map->size
                                                    : size != 2 || map->size % 2)
        return false;
    for (int64_t start = 0; start < map->size; start += size)
        map_type(im, map, type, start);
    return true;
}

/* For an assignment, which bytes of its class must hold a value. Else NULL. */
static const char *layout_of(const import_transfer *transfer, unsigned *size) {
    LLVMValueRef node =
        transfer->call ? import_metadata(transfer->call, CLANG_LAYOUT_METADATA) : NULL;
    LLVMValueRef text = NULL;
    *size = 0;
    if (node)
        LLVMGetMDNodeOperands(node, &text);
    return text ? LLVMGetMDString(text, size) : NULL;
}

static int natural_width(const import_transfer *transfer, int64_t size) {
    int width = 4;
    while (size % width || transfer->to_shape.alignment % width ||
           (transfer->from && transfer->from_shape.alignment % width))
        width /= 2;
    return width;
}

static ir_access shape_at(ir_access shape, int64_t offset, int width, int count) {
    shape.width = width;
    shape.count = count;
    while (offset % shape.alignment)
        shape.alignment /= 2;
    return shape;
}

static void read_run(importer *im, const import_transfer *transfer, ir_value *offset,
                     ir_access shape, ir_value **elements) {
    if (transfer->from) {
        import_read(im, ir_binary(im->b, IR_OFFSET, transfer->from, offset), shape, elements);
        return;
    }
    ir_value *byte = ir_resize(im->b, transfer->fill, 8 * shape.width, false);
    for (int i = 0; i < shape.count; i++)
        elements[i] = ir_with_constant(im->b, IR_MUL, byte, UINT64_MAX / 0xff);
}

static void mark_padding(ir_access *shape, const bool *is_data) {
    for (int i = 0; i < shape->width * shape->count; i++)
        shape->padding[i / 64] |= (uint64_t)!is_data[i] << i % 64;
}

/* Padding takes the width before it where that fits. */
static int width_at(const byte_map *map, int64_t offset, int width) {
    if (map->widths[offset])
        return map->widths[offset];
    for (int i = 1; i < width; i++)
        if (offset % width || offset + i >= map->size || map->widths[offset + i])
            return width_at(map, offset, width / 2);
    return width;
}

static void copy_unrolled(importer *im, const import_transfer *transfer, int64_t size) {
    byte_map map;
    map.size = size;
    memset(map.widths, 0, (size_t)size);
    memset(map.is_data, 0, (size_t)size);
    bool is_typed = (transfer->from && map_pointee(im, &map, transfer->from)) ||
                    map_pointee(im, &map, transfer->to);
    for (unsigned i = 0; !is_typed && transfer->call && transfer->from && i < 2; i++)
        is_typed = map_operand(im, &map, LLVMGetOperand(transfer->call, i));
    unsigned known = 0;
    const char *layout = layout_of(transfer, &known);
    for (unsigned i = 0; i < known; i++)
        map.is_data[i] = layout[i] == CLANG_DATA_BYTE;
    int width = natural_width(transfer, size);
    for (int64_t offset = 0; offset < size;) {
        width = width_at(&map, offset, width);
        int count = 1;
        while (count < EMU_MAX_ELEMENTS && offset + count * width < size &&
               width_at(&map, offset + count * width, width) == width)
            count++;
        ir_value *elements[EMU_MAX_ELEMENTS], *distance = ir_constant(im->fn, 64, offset);
        if (transfer->from)
            read_run(im, transfer, distance, shape_at(transfer->from_shape, offset, width, count),
                     elements);
        ir_access shape = shape_at(transfer->to_shape, offset, width, count);
        if (!transfer->from)
            read_run(im, transfer, distance, shape, elements);
        if (is_typed || layout)
            mark_padding(&shape, map.is_data + offset);
        import_write(im, ir_binary(im->b, IR_OFFSET, transfer->to, distance), shape, elements);
        offset += count * width;
    }
}

static void copy_element(importer *im, const import_transfer *transfer, ir_value *offset,
                         int width) {
    ir_value *element;
    ir_access source = transfer->from ? transfer->from_shape : transfer->to_shape;
    read_run(im, transfer, offset, shape_at(source, width, width, 1), &element);
    import_write(im, ir_binary(im->b, IR_OFFSET, transfer->to, offset),
                 shape_at(transfer->to_shape, width, width, 1), &element);
}

/* One store serves every word, so a byte of it may be undefined if it may be in any. */
static import_transfer with_padding(import_transfer transfer, int width) {
    unsigned size = 0;
    const char *layout = layout_of(&transfer, &size);
    for (unsigned i = 0; i < size; i++)
        transfer.to_shape.padding[0] |= (uint64_t)(layout[i] != CLANG_DATA_BYTE)
                                        << i % (unsigned)width;
    return transfer;
}

static void copy_in_loop(importer *im, const import_transfer *transfer, ir_value *size, int width) {
    const import_transfer padded = with_padding(*transfer, width);
    ir_block *header = ir_unplaced_block(im->fn), *body = ir_unplaced_block(im->fn);
    ir_block *after = ir_unplaced_block(im->fn);
    header->location = body->location = im->b->location;
    ir_jump(im->fn, im->b->block, header);
    ir_jump(im->fn, body, header);
    import_enter_block(im, header);
    ir_value *offset = ir_add_phi(im->fn, header, ir_constant(im->fn, 64, 0));
    ir_branch(im->fn, header, ir_binary(im->b, IR_ULT, offset, size), body, after);
    import_enter_block(im, body);
    copy_element(im, &padded, offset, width);
    offset->args[1] = ir_with_constant(im->b, IR_ADD, offset, (uint64_t)width);
    import_enter_block(im, after);
}

void import_copy(importer *im, const import_transfer *transfer) {
    ir_value *size = ir_resize(im->b, transfer->size, 64, false);
    int width = size->op == IR_CONST ? natural_width(transfer, (int64_t)size->imm) : 1;
    if (size->op == IR_CONST && size->imm <= MAX_UNROLLED_BYTES)
        copy_unrolled(im, transfer, (int64_t)size->imm);
    else if (!im->evaluating)
        copy_in_loop(im, transfer, size, width);
    else
        for (uint64_t at = 0; size->op == IR_CONST && at < size->imm && !im->missing; at += width)
            copy_element(im, transfer, ir_constant(im->fn, 64, at), width);
}

void import_copy_variable(importer *im, ir_value *variable, ir_value *from, int alignment) {
    const ir_access shape = {.alignment = alignment, .may_be_thread = true};
    import_copy(
        im, &(import_transfer){.to = variable,
                               .from = from,
                               .size = ir_constant(im->fn, 64, (uint64_t)variable->object->size),
                               .to_shape = shape,
                               .from_shape = shape});
}
