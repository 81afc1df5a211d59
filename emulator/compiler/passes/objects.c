/* Lists the objects that a launch has to know: those that some value still names. Each gets a
 * number, in order of first use, and each thread variable a place in the frame. The pass also finds
 * which objects may be written, by following every store's owner back through phis and selects.
 *
 * It assumes that folding is over and dead code gone, which is why this is where a kernel is
 * refused for what it still reaches: an UNSUPPORTED, or a constant that has no value. It needs the
 * owners, and changes no value.
 *
 *     object $spare buffer slot=1            object $out buffer number=1 may_be_written
 *     object $out buffer               =>
 *     store $out, #out, 7:32                 store $out, #out, 7:32
 */
#include "emulator/compiler/passes/passes.h"

/* Apple GPUs give a thread's stack far less than this. */
enum { MAX_THREAD_BYTES = 1 << 20, MAX_OBJECTS = (1 << 14) - 1 };

static void number_object(ir_function *fn, ir_object *object, int location) {
    if (object->number)
        return;
    if (object->missing)
        ir_fail(fn, location, object->missing);
    if (fn->object_count == MAX_OBJECTS)
        ir_fail(fn, location, "the kernel has too many variables in memory");
    ir_add_names(fn, &fn->unset_constants, object->unset_constants);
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

static void find_written_objects(ir_function *fn) {
    ir_worklist owners = IR_NEW_WORKLIST(fn);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_STORE || value->op == IR_ATOMIC)
                ir_worklist_add(&owners, ir_arg(value, IR_OWNER));
    bool writes_anywhere = false;
    for (const ir_value *owner; (owner = ir_worklist_take(&owners));) {
        if (owner->op == IR_OBJECT_NUMBER)
            owner->object->may_be_written = true;
        else if (owner->op == IR_PHI || owner->op == IR_SELECT)
            for (int arm = owner->op == IR_SELECT; arm < owner->arg_count; arm++)
                ir_worklist_add(&owners, ir_arg(owner, arm));
        else
            writes_anywhere |= !ir_is_constant(owner, 0);
    }
    for (size_t i = 0; writes_anywhere && i < fn->object_count; i++)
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
    find_written_objects(fn);
}
