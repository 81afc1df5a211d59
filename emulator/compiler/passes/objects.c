/* Which object each access belongs to, and which objects a launch has to know. */
#include "emulator/compiler/passes/passes.h"

/* Apple GPUs give a thread's stack far less than this. */
enum { MAX_THREAD_BYTES = 1 << 20, MAX_OBJECTS = (1 << 14) - 1 };

typedef struct {
    ir_function *fn;
    ir_value **phis;
    size_t phi_count;
} owner_search;

static ir_value *owner_of(owner_search *search, ir_value *pointer) {
    ir_function *fn = search->fn;
    while (pointer->op == IR_OFFSET)
        pointer = ir_arg(pointer, 0);
    if (pointer->scratch)
        return pointer->scratch;
    ir_builder b = ir_after(fn, pointer);
    if (pointer->op == IR_OBJECT) {
        pointer->scratch = ir_object_leaf(fn, IR_OBJECT_NUMBER, 32, pointer->object);
    } else if (pointer->op == IR_UNDEF || ir_is_constant(pointer, 0)) {
        pointer->scratch = ir_constant(fn, 32, 0);
    } else if (pointer->op == IR_PHI) {
        pointer->scratch = ir_add_phi(fn, pointer->block, ir_constant(fn, 32, 0));
        ARENA_PUSH(&fn->memory, search->phis, search->phi_count, pointer);
    } else if (pointer->op == IR_SELECT) {
        ir_value *yes = owner_of(search, ir_arg(pointer, 1));
        ir_value *no = owner_of(search, ir_arg(pointer, 2));
        b = ir_after(fn, pointer);
        pointer->scratch = ir_select(&b, ir_arg(pointer, 0), yes, no);
    } else {
        pointer->scratch = ir_emit(&b, IR_FIND, 32, 0, IR_ARGS(pointer));
    }
    return pointer->scratch;
}

void pass_find_owners(ir_function *fn) {
    owner_search search = {.fn = fn};
    ir_clear_marks(fn);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (ir_is_access(value))
                value->args[IR_OWNER] = owner_of(&search, ir_arg(value, IR_POINTER));
    for (size_t i = 0; i < search.phi_count; i++) {
        const ir_value *pointer = search.phis[i];
        ir_value *owner = pointer->scratch;
        for (int edge = 0; edge < pointer->arg_count; edge++)
            owner->args[edge] = owner_of(&search, ir_arg(pointer, edge));
    }
}

static void number_object(ir_function *fn, ir_object *object, int location) {
    if (object->number)
        return;
    if (object->missing)
        ir_fail(fn, location, object->missing);
    if (fn->object_count == MAX_OBJECTS)
        ir_fail(fn, location, "the kernel has too many variables in memory");
    ARENA_PUSH(&fn->memory, fn->objects, fn->object_count, object);
    object->number = (int)fn->object_count;
    if (object->kind == IR_THREAD) {
        object->frame_offset = ir_reserve_frame(fn, (object->size + 3) / 4 * IR_ROW_BYTES);
        if (fn->frame_bytes / EMU_LANES > MAX_THREAD_BYTES)
            ir_fail(fn, object->location, "the kernel's thread variables need more than 1 MiB");
    }
    for (size_t i = 0; i < object->link_count; i++)
        number_object(fn, object->links[i].target, location);
}

static void note_write(ir_function *fn, const ir_value *owner) {
    if (owner->op == IR_OBJECT_NUMBER)
        owner->object->may_be_written = true;
    for (size_t i = 0; owner->op != IR_OBJECT_NUMBER && i < fn->object_count; i++)
        fn->objects[i]->may_be_written = true;
}

void pass_number_objects(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_UNSUPPORTED)
                ir_fail_as(fn, (ir_failure)value->imm, value->location, value->text);
            for (int i = 0; i < value->arg_count; i++) {
                const ir_value *operand = ir_arg(value, i);
                if (operand->op == IR_OBJECT || operand->op == IR_OBJECT_NUMBER)
                    number_object(fn, operand->object, value->location);
            }
        }
    }
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_STORE || value->op == IR_ATOMIC)
                note_write(fn, ir_arg(value, IR_OWNER));
}

void pass_define_undefined(ir_function *fn) {
    for (size_t i = 0; i < fn->leaf_count; i++) {
        ir_value *leaf = fn->leaf_list[i];
        if (leaf->op == IR_UNDEF && !leaf->replacement)
            ir_replace(leaf, ir_constant(fn, leaf->bits, EMU_POISON * (UINT64_MAX / 0xff)));
    }
}
