/* Folds values and branches, drops the blocks that can no longer be reached, joins the ones that
 * are left in a row, and then removes dead code. The rewrites of single values are in
 * ir/peephole.c.
 *
 * One sweep in source order sees every operand before its use, and every forward edge before its
 * target, so it settles everything but the phis of loops. Those are looked at again on reaching the
 * latch, and only if one of them folds is there another sweep.
 *
 * It assumes nothing but valid IR, and never moves a block, which would change where lanes meet.
 *
 *     @a  %c:1 = ult 1:32, 2:32
 *         branch %c, @b, @c
 *     @b  jump @d                       =>    @a  store $out, #out, 10
 *     @c  jump @d
 *     @d  %x:32 = phi @b 10, @c 20
 *         store $out, #out, %x
 */
#include "emulator/compiler/passes/passes.h"

#include "emulator/stdlib/foil_internal/texture_abi.h"

enum { MAX_SWEEPS = 16 };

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

static bool simplify_phi(ir_value *phi) {
    ir_value *only = only_operand(phi);
    uint64_t possible = 0;
    for (int i = 0; i < phi->arg_count; i++)
        possible |= ir_arg(phi, i) == phi ? 0 : ir_arg(phi, i)->possible;
    phi->possible = possible;
    if (only)
        ir_replace(phi, only);
    return only != NULL;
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

/* The number of the buffer that a handle points to, once that is known. */
static ir_value *known_object(ir_function *fn, const ir_value *find) {
    const ir_value *handle = ir_arg(find, 0);
    return handle->op == IR_OBJECT && handle->object->kind == IR_BUFFER
               ? ir_object_leaf(fn, IR_OBJECT_NUMBER, 32, handle->object)
               : NULL;
}

static ir_value *known_trait(ir_function *fn, const ir_value *describe) {
    const ir_value *number = ir_arg(describe, 0), *word = ir_arg(describe, 1);
    const bool is_known = number->op == IR_OBJECT_NUMBER && number->object->traits &&
                          word->op == IR_CONST && word->imm < EMU_TEXTURE_TRAITS;
    return is_known ? ir_constant(fn, 32, number->object->traits[word->imm]) : NULL;
}

static void simplify_value(ir_function *fn, ir_value *value) {
    ir_builder b = ir_before(fn, value);
    ir_value *simpler = NULL;
    if (value->op == IR_FIND) {
        simpler = known_object(fn, value);
    } else if (value->op == IR_DESCRIBE) {
        simpler = known_trait(fn, value);
    } else if (ir_has(value, IR_PURE)) {
        for (int i = 0; i < value->arg_count; i++)
            ir_arg(value, i);
        simpler = ir_simplify(&b, value);
    } else if (value->op == IR_PHI) {
        simplify_phi(value);
    } else if (value->op == IR_ELEMENT) {
        simpler = known_element(&b, value);
    } else if (value->op == IR_REPORT && ir_is_constant(ir_arg(value, 0), 0)) {
        ir_remove(value);
    }
    if (simpler)
        ir_replace(value, simpler);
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

/* With jumps into loops, a block may also be reached through its latch alone. */
static bool is_cut_off(const ir_function *fn, const ir_block *block) {
    if (block == fn->first || block == fn->last || fn->is_irreducible)
        return false;
    return block->predecessor_count == 0 ||
           (block->predecessor_count == 1 && block->predecessors[0]->index >= block->index);
}

static bool simplify_phis(const ir_block *header) {
    bool changed = false;
    for (ir_value *phi = header->first; phi && phi->op == IR_PHI; phi = phi->next)
        changed |= simplify_phi(phi);
    return changed;
}

/* Whether another sweep would find more. */
static bool sweep(ir_function *fn) {
    bool again = false, has_folded = false;
    IR_EACH_BLOCK (block, fn) {
        const bool is_dead = is_cut_off(fn, block);
        if (is_dead) {
            for (int i = 0; i < 2 && block->successors[i]; i++)
                ir_remove_predecessor(block->successors[i], block);
            block->first = NULL;
            ir_unlink_block(fn, block);
        }
        IR_EACH_VALUE (value, block)
            simplify_value(fn, value);
        has_folded |= !is_dead && fold_branch(block);
        const ir_block *target = block->successors[0];
        if (target && target->index <= block->index)
            again |= simplify_phis(target);
    }
    if (has_folded)
        ir_remove_unreachable(fn);
    return again || (has_folded && fn->is_irreducible);
}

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

void pass_simplify(ir_function *fn) {
    for (int i = 0; i < MAX_SWEEPS && sweep(fn); i++)
        continue;
    merge_blocks(fn);
    pass_remove_dead_code(fn);
    ir_analyse_flow(fn);
}
