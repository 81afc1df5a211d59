/* Makes, links and queries the IR's values, objects and sites. Leaves are interned, so equal
 * constants are one pointer. */
#include "emulator/compiler/ir/ir.h"

#include <string.h>

/* Value numbering packs ids into 24 bits. */
enum { MAX_VALUES = 1 << 24 };

void ir_start(ir_function *fn, jmp_buf *failed) {
    *fn = (ir_function){.memory.exhausted = failed, .scratch.exhausted = failed};
}

void ir_release(ir_function *fn) {
    arena_release(&fn->memory);
    arena_release(&fn->scratch);
}

void ir_fail_as(ir_function *fn, ir_failure failure, int location, const char *message) {
    const ir_location *at = location ? &fn->locations[location] : NULL;
    const char *prefix =
        at ? arena_format(&fn->memory, "%s:%d:%d: ", at->file, at->line, at->column) : "";
    fn->error = arena_format(&fn->memory, "%serror: %s", prefix, message);
    fn->failure = failure;
    longjmp(*fn->memory.exhausted, 1);
}

void ir_fail(ir_function *fn, int location, const char *message) {
    ir_fail_as(fn, IR_BAD_SOURCE, location, message);
}

void ir_give_up(ir_function *fn, const char *reason) {
    fn->error = reason;
    fn->failure = IR_GAVE_UP;
    longjmp(*fn->memory.exhausted, 1);
}

int ir_add_location(ir_function *fn, ir_location location) {
    ARENA_PUSH(&fn->memory, fn->locations, fn->location_count, location);
    return (int)fn->location_count - 1;
}

int ir_add_site(ir_function *fn, ir_site site) {
    ir_site *copy = ARENA_NEW(&fn->memory, ir_site, 1);
    *copy = site;
    ARENA_PUSH(&fn->memory, fn->sites, fn->site_count, copy);
    return (int)fn->site_count;
}

int ir_variable_site(ir_function *fn, ir_object *object) {
    if (!object->site)
        object->site = ir_add_site(
            fn,
            (ir_site){.kind = SITE_VARIABLE, .location = object->location, .name = object->name});
    return object->site;
}

ir_object *ir_new_object(ir_function *fn, ir_object_kind kind, const char *name, int64_t size) {
    ir_object *object = ARENA_NEW(&fn->memory, ir_object, 1);
    *object = (ir_object){
        .id = fn->object_ids++, .kind = kind, .name = name, .size = size, .element_size = 1};
    if (kind == IR_CONSTANT) {
        object->read_only = true;
        object->bytes = arena_allocate(&fn->memory, (size_t)size);
    }
    return object;
}

void ir_add_names(ir_function *fn, const ir_names **set, const ir_names *added) {
    for (; added; added = added->next) {
        const ir_names *same = *set;
        while (same && strcmp(same->name, added->name) != 0)
            same = same->next;
        if (same)
            continue;
        ir_names *first = ARENA_NEW(&fn->memory, ir_names, 1);
        *first = (ir_names){added->name, *set};
        *set = first;
    }
}

int64_t ir_reserve_frame(ir_function *fn, int64_t bytes) {
    int64_t alignment = bytes >= 32 ? 64 : 8;
    int64_t offset = (fn->frame_bytes + alignment - 1) / alignment * alignment;
    fn->frame_bytes = offset + bytes;
    return offset;
}

char ir_operand_letter(const ir_value *value, int index) {
    const char *letters = ir_op_signatures[value->op] + strlen("T:");
    const int count = (int)strcspn(letters, "*");
    if (index < count)
        return letters[index];
    return letters[count] ? letters[count - 1] : 'v';
}

int ir_letter_bits(const ir_value *value, char letter) {
    switch (letter) {
    case 'b': return 1;
    case 'w': return 32;
    case 'l': return 64;
    case 'T': return value->bits;
    default: return 0;
    }
}

ir_value *ir_new_value(ir_function *fn, ir_op op, int bits, int arg_count, ir_value *const *args) {
    if (fn->value_count == MAX_VALUES)
        longjmp(*fn->memory.exhausted, 1);
    ir_value *value = arena_allocate(&fn->memory, sizeof *value + (size_t)arg_count * sizeof *args);
    value->args = (ir_value **)(value + 1);
    value->arg_count = arg_count;
    value->op = op;
    value->bits = bits;
    value->id = fn->value_count++;
    value->possible = ir_ones(bits);
    value->varying = ir_has(value, IR_VARYING);
    for (int i = 0; i < arg_count; i++) {
        value->args[i] = ir_current(args[i]);
        value->varying |= value->args[i]->varying && !ir_has(value, IR_UNIFORM);
    }
    return value;
}

static uint64_t possible_leaf_bits(const ir_value *leaf) {
    uint64_t below_max_threads = EMU_MAX_THREADS - 1;
    if (leaf->op == IR_CONST)
        return leaf->imm;
    if (leaf->op == IR_LANE)
        return EMU_LANES - 1;
    if (leaf->op == IR_LOCAL)
        return below_max_threads;
    if (leaf->op != IR_GRID)
        return ir_ones(leaf->bits);
    switch ((ir_grid_field)(leaf->imm / 3)) {
    case IR_GRID_REQUESTED_SIZE:
    case IR_GRID_GROUP_SIZE: return below_max_threads | EMU_MAX_THREADS;
    case IR_GRID_FIRST_LOCAL: return below_max_threads;
    case IR_GRID_SIMDGROUP: return EMU_MAX_SIMDGROUPS - 1;
    default: return UINT32_MAX;
    }
}

ir_value *ir_leaf(ir_function *fn, ir_op op, int bits, uint64_t imm) {
    void **slot = table_slot(&fn->memory, &fn->leaves, imm, (uint64_t)op << 8 | (uint64_t)bits);
    if (!*slot) {
        ir_value *leaf = ir_new_value(fn, op, bits, 0, NULL);
        leaf->imm = imm;
        leaf->possible = possible_leaf_bits(leaf);
        ARENA_PUSH(&fn->memory, fn->leaf_list, fn->leaf_count, leaf);
        *slot = leaf;
    }
    return ir_current(*slot);
}

ir_value *ir_object_leaf(ir_function *fn, ir_op op, int bits, ir_object *object) {
    if (op == IR_OBJECT && !object->pointer) {
        object->pointer = ir_new_value(fn, op, bits, 0, NULL);
        ARENA_PUSH(&fn->memory, fn->leaf_list, fn->leaf_count, object->pointer);
    }
    ir_value *leaf =
        op == IR_OBJECT ? object->pointer : ir_leaf(fn, op, bits, (uint64_t)object->id);
    if (leaf->op == op)
        leaf->object = object;
    return leaf;
}

ir_value *ir_constant(ir_function *fn, int bits, uint64_t value) {
    return ir_leaf(fn, IR_CONST, bits, value & ir_ones(bits));
}

void ir_append_args(ir_function *fn, ir_value *value, int count, ir_value *const *args) {
    if (count == 0)
        return;
    ir_value **grown = ARENA_NEW(&fn->memory, ir_value *, (size_t)(value->arg_count + count));
    for (int i = 0; i < value->arg_count; i++)
        grown[i] = value->args[i];
    memcpy(grown + value->arg_count, args, (size_t)count * sizeof *args);
    value->args = grown;
    value->arg_count += count;
}

void ir_attach(ir_function *fn, ir_value *value, ir_attachment kind, int count,
               ir_value *const *args) {
    ir_append_args(fn, value, count, args);
    value->attached_count += count;
    value->attachment = value->attached_count ? kind : IR_NOTHING;
}

ir_int_map ir_count_uses(ir_function *fn) {
    ir_int_map uses = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block)
            for (int i = 0; i < value->arg_count; i++)
                IR_AT(uses, ir_arg(value, i))++;
        if (block->condition)
            IR_AT(uses, ir_current(block->condition))++;
    }
    return uses;
}

ir_access *ir_copy_access(ir_function *fn, const ir_access *shape) {
    return memcpy(ARENA_NEW(&fn->memory, ir_access, 1), shape, sizeof *shape);
}

void ir_insert(ir_block *block, ir_value *before, ir_value *value) {
    value->block = block;
    value->next = before;
    value->previous = before ? before->previous : block->last;
    *(value->previous ? &value->previous->next : &block->first) = value;
    *(before ? &before->previous : &block->last) = value;
}

void ir_remove(ir_value *value) {
    ir_block *block = value->block;
    *(value->previous ? &value->previous->next : &block->first) = value->next;
    *(value->next ? &value->next->previous : &block->last) = value->previous;
}

void ir_replace(ir_value *value, ir_value *replacement) {
    value->replacement = replacement;
    if (value->block)
        ir_remove(value);
}

ir_object *ir_safe_access(const ir_value *access, int64_t *offset) {
    const ir_access *shape = access->access;
    ir_object *object = ir_static_address(ir_arg(access, IR_POINTER), offset);
    if (!object || object->kind == IR_BUFFER || object->kind == IR_THREADGROUP_ARGUMENT)
        return NULL;
    bool fits = *offset >= 0 && *offset <= object->size - shape->width * shape->count;
    bool allowed = access->op == IR_LOAD || !object->read_only;
    return fits && allowed && !(*offset & (shape->alignment - 1)) ? object : NULL;
}

ir_object *ir_base_object(const ir_value *pointer) {
    while (pointer->op == IR_OFFSET)
        pointer = ir_arg(pointer, 0);
    return pointer->op == IR_OBJECT ? pointer->object : NULL;
}
