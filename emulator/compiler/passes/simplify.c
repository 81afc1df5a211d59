#include "emulator/compiler/passes/passes.h"

static ir_value *only_operand(ir_value *phi) {
    ir_value *only = NULL;
    for (int i = 0; i < phi->arg_count; i++) {
        ir_value *operand = ir_arg(phi, i);
        if (operand != phi && only && operand != only)
            return NULL;
        if (operand != phi)
            only = operand;
    }
    return only;
}

/* An element of a constant, once its address is known. */
static ir_value *known_element(ir_builder *b, const ir_value *element) {
    const ir_value *load = ir_arg(element, 0);
    int64_t offset;
    const ir_object *object = ir_safe_access(load, &offset);
    if (!object || !ir_has_known_bytes(object))
        return NULL;
    int width = load->access->width;
    return ir_read_constant(b, object, offset + (int64_t)element->imm * width, width);
}

static bool simplify_value(ir_function *fn, ir_value *value) {
    ir_builder b = ir_before(fn, value);
    ir_value *simpler = NULL;
    if (ir_has(value, IR_PURE)) {
        for (int i = 0; i < value->arg_count; i++)
            ir_arg(value, i);
        simpler = ir_simplify(&b, value);
    } else if (value->op == IR_PHI) {
        simpler = only_operand(value);
        value->possible = 0;
        for (int i = 0; i < value->arg_count; i++)
            value->possible |= ir_arg(value, i) == value ? 0 : ir_arg(value, i)->possible;
    } else if (value->op == IR_ELEMENT) {
        simpler = known_element(&b, value);
    } else if (value->op == IR_REPORT && ir_is_constant(ir_arg(value, 0), 0)) {
        ir_remove(value);
    }
    if (simpler)
        ir_replace(value, simpler);
    return simpler != NULL;
}

static bool fold_branch(ir_block *block) {
    if (!block->condition)
        return false;
    block->condition = ir_current(block->condition);
    if (block->condition->op != IR_CONST)
        return false;
    int dropped = block->condition->imm ? 1 : 0;
    ir_remove_predecessor(block->successors[dropped], block);
    block->successors[0] = block->successors[1 - dropped];
    block->successors[1] = NULL;
    block->condition = NULL;
    return true;
}

/* Only neighbours merge: moving a block would change where lanes meet again. */
static void merge_blocks(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        ir_block *next;
        while ((next = block->next) && next != fn->last && !block->condition &&
               block->successors[0] == next && next->predecessor_count == 1) {
            IR_EACH_VALUE (value, next) {
                if (value->op == IR_PHI)
                    ir_replace(value, ir_arg(value, 0));
                else
                    ir_insert(block, NULL, value);
            }
            ir_take_branch(block, next);
            ir_unlink_block(fn, next);
        }
    }
}

/* Shipping kernels read arguments that are absent or unbound, and then ignore the value. */
static bool reads_argument(const ir_value *load) {
    int64_t offset;
    ir_value *pointer = ir_arg(load, IR_POINTER);
    const ir_object *object = ir_static_address(pointer, &offset);
    return pointer->op == IR_CONST ||
           (object && object->kind == IR_BUFFER && offset >= 0 && offset < object->element_size);
}

/* The result without which a report does not matter, or NULL. */
static ir_value *subject_of(const ir_value *value) {
    return value->attachment == IR_SUBJECT && ir_attached(value, 0)->block ? ir_attached(value, 0)
                                                                           : NULL;
}

/* An unused load stays, to be checked. One with a site may have had its value read up front. */
static bool has_effect(const ir_value *value) {
    int64_t offset;
    if (value->op == IR_LOAD && !value->access->is_volatile && !value->site) {
        if (reads_argument(value))
            return false;
        const ir_object *object = ir_safe_access(value, &offset);
        return !object || object->kind == IR_THREADGROUP;
    }
    return ir_has(value, IR_EFFECT) && !subject_of(value);
}

typedef struct {
    ir_value **values;
    size_t count, done;
} value_stack;

static void keep(ir_function *fn, value_stack *stack, ir_value *value) {
    if (value->mark++ == 0)
        ARENA_PUSH(&fn->memory, stack->values, stack->count, value);
}

static void keep_operands(ir_function *fn, value_stack *stack) {
    for (; stack->done < stack->count; stack->done++)
        for (int i = 0; i < stack->values[stack->done]->arg_count; i++)
            keep(fn, stack, ir_arg(stack->values[stack->done], i));
}

/* Leaves each value's number of uses in its mark, plus one if it has an effect. */
void pass_remove_dead_code(ir_function *fn) {
    value_stack stack = {0};
    ir_clear_marks(fn);
    IR_EACH_BLOCK (block, fn) {
        if (block->condition)
            keep(fn, &stack, block->condition = ir_current(block->condition));
        IR_EACH_VALUE (value, block)
            if (has_effect(value))
                keep(fn, &stack, value);
    }
    keep_operands(fn, &stack);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (subject_of(value) && subject_of(value)->mark)
                keep(fn, &stack, value);
    keep_operands(fn, &stack);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            bool is_idle =
                value->op == IR_DECLARE && !ir_object_leaf(fn, IR_OBJECT, 64, value->object)->mark;
            if (!value->mark || is_idle)
                ir_remove(value);
        }
    }
}

void pass_simplify(ir_function *fn) {
    for (bool changed = true; changed;) {
        changed = false;
        ir_remove_unreachable(fn);
        IR_EACH_BLOCK (block, fn) {
            IR_EACH_VALUE (value, block)
                changed |= simplify_value(fn, value) && value->op == IR_PHI;
            changed |= fold_branch(block);
        }
    }
    merge_blocks(fn);
    pass_remove_dead_code(fn);
    ir_analyse_flow(fn);
}
