/* In `if (lane >= d) x += simd_shuffle_up(x, d)`, the lanes below d give values without taking
 * part. Metal leaves those undefined, but public kernels count on getting each lane's own x. So a
 * shuffle whose operands are ready before the branch is made there.
 *
 * In each arm of a branch, a forward sweep finds the pure values that need nothing else from the
 * arm, and a backward one keeps those that such a shuffle uses. They move to the end of the block
 * that branches. It assumes that variables have been replaced. It changes results, so it runs
 * before anything that differs between variants.
 *
 *     @a  branch %c, @b, @c                @a  %from:32 = sub lane, 1
 *     @b  %from:32 = sub lane, 1     =>        %y:32 = shuffle %x, %from
 *         %y:32 = shuffle %x, %from            branch %c, @b, @c
 */
#include "emulator/compiler/passes/passes.h"

enum { READY = 1, MOVES };

static bool is_arm(const ir_block *block) {
    const ir_block *head = block->predecessor_count == 1 ? block->predecessors[0] : NULL;
    return head && head->condition && head->successors[0]->loop == head->loop &&
           head->successors[1]->loop == head->loop;
}

static bool has_ready_operands(ir_int_map *states, const ir_value *value) {
    for (int i = 0; i < value->arg_count; i++) {
        const ir_value *operand = ir_arg(value, i);
        if (operand->block == value->block &&
            (!IR_AT(*states, operand) || operand->op == IR_SHUFFLE))
            return false;
    }
    return true;
}

static void choose_values(ir_int_map *states, const ir_block *arm) {
    IR_EACH_VALUE (value, arm) {
        if (value->op == IR_SHUFFLE && has_ready_operands(states, value))
            IR_AT(*states, value) = MOVES;
        else if (ir_has(value, IR_PURE) && has_ready_operands(states, value))
            IR_AT(*states, value) = READY;
    }
    for (const ir_value *value = arm->last; value; value = value->previous)
        for (int i = 0; IR_AT(*states, value) == MOVES && i < value->arg_count; i++)
            if (ir_arg(value, i)->block == arm)
                IR_AT(*states, ir_arg(value, i)) = MOVES;
}

/* The result has the early shuffle's bits, and is undefined wherever the guarded one is, so that
 * `inactive-lane` still reports it. */
static void keep_doubt(ir_function *fn, ir_value *shuffle) {
    ir_builder b = ir_before(fn, shuffle), head = ir_at_end(fn, shuffle->block->predecessors[0]);
    head.location = b.location;
    ir_value *early = ir_emit(&head, IR_SHUFFLE, shuffle->bits, shuffle->imm, 2, shuffle->args);
    ir_value *guarded = ir_emit(&b, IR_SHUFFLE, shuffle->bits, shuffle->imm, 2, shuffle->args);
    ir_replace(shuffle, ir_binary(&b, IR_XOR, ir_binary(&b, IR_XOR, guarded, early), guarded));
}

void pass_hoist_guarded_shuffles(ir_function *fn) {
    ir_int_map states = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        if (!is_arm(block))
            continue;
        choose_values(&states, block);
        IR_EACH_VALUE (value, block) {
            if (IR_AT(states, value) != MOVES)
                continue;
            if (value->op == IR_SHUFFLE && fn->has_shadows) {
                keep_doubt(fn, value);
            } else {
                ir_remove(value);
                ir_insert(block->predecessors[0], NULL, value);
            }
        }
    }
}
