/* Dead code elimination, by mark and sweep: whatever has an effect or decides a branch is live, and
 * so are its operands. Values that only feed one another round a loop therefore go too.
 *
 * Unlike an optimiser, it keeps what may be a bug: every loop, and an unused load unless that load
 * cannot go wrong. It assumes nothing but valid IR.
 *
 *     %p:64 = offset $in, %i              %p:64 = offset $in, %i
 *     %l = load %p, #in             =>    %l = load %p, #in
 *     %x:32 = element.0 %l
 *     %y:32 = add %x, 1
 */
#include "emulator/compiler/passes/passes.h"

/* Shipping kernels read arguments that are absent or unbound, and then ignore the value. */
static bool reads_argument(const ir_value *load) {
    int64_t offset;
    ir_value *pointer = ir_arg(load, IR_POINTER);
    const ir_object *object = ir_static_address(pointer, &offset);
    return pointer->op == IR_CONST ||
           (object && object->kind == IR_BUFFER && offset >= 0 && offset < object->element_size);
}

/* A load that has a site may have had its value read up front, and stays for its check. */
static bool has_effect(const ir_value *value) {
    if (value->op != IR_LOAD || value->access->is_volatile || value->site)
        return ir_has(value, IR_EFFECT);
    int64_t offset;
    const ir_object *object = ir_safe_access(value, &offset);
    return object ? object->kind == IR_THREADGROUP : !reads_argument(value);
}

/* The result without which a report does not matter, or NULL. */
static ir_value *subject_of(const ir_value *value) {
    return value->attachment == IR_SUBJECT && ir_attached(value, 0)->block ? ir_attached(value, 0)
                                                                           : NULL;
}

static void mark_operands(ir_worklist *live) {
    for (const ir_value *value; (value = ir_worklist_take(live));)
        for (int i = 0; i < value->arg_count; i++)
            ir_worklist_add(live, ir_arg(value, i));
}

void pass_remove_dead_code(ir_function *fn) {
    ir_worklist live = IR_NEW_WORKLIST(fn), reports = IR_NEW_WORKLIST(fn);
    ir_worklist shows = IR_NEW_WORKLIST(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (subject_of(value))
                ir_worklist_add(&reports, value);
            else if (value->op == IR_SHOW || value->op == IR_SHOW_AT)
                ir_worklist_add(&shows, value);
            else if (has_effect(value))
                ir_worklist_add(&live, value);
            mark_operands(&live); /* while they are still in the cache */
        }
        if (block->condition)
            ir_worklist_add(&live, block->condition = ir_current(block->condition));
    }
    mark_operands(&live);
    for (ir_value *report; (report = ir_worklist_take(&reports));)
        if (IR_AT(live.was_added, subject_of(report)))
            ir_worklist_add(&live, report);
    /* Last, so that a watch on an unused result does not make its report matter. */
    for (ir_value *show; (show = ir_worklist_take(&shows));)
        ir_worklist_add(&live, show);
    mark_operands(&live);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            const ir_value *needed =
                value->op == IR_DECLARE ? ir_pointer_to(fn, value->object) : value;
            if (!IR_AT(live.was_added, needed))
                ir_remove(value);
        }
    }
}
