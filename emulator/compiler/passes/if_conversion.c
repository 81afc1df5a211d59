/* If-conversion: turns a branch around a few pure operations into selects, so that lanes need not
 * part there. It takes triangles and diamonds whose arms are single blocks. Both arms move into the
 * block that branched, and each phi of the join chooses by the condition.
 *
 * It assumes that pure operations cannot trap, which the importer's guards ensure. Nested branches
 * take one run for each level, with a simplification between to join the blocks.
 *
 *     @a  branch %c, @b, @c                @a  %y:32 = add %x, 1
 *     @b  %y:32 = add %x, 1          =>        %s:32 = select %c, %y, %x
 *         jump @c                              jump @c
 *     @c  %z:32 = phi @a %x, @b %y         @c  %z:32 = phi @a %s
 */
#include "emulator/compiler/passes/passes.h"

/* The library's branches mostly guard rare cases of one formula, so both arms run anyway. */
enum { MAX_ARM_COST = 8, MAX_LIBRARY_ARM_COST = 24, SLOW_COST = 8 };

static bool is_cheap_arm(const ir_block *head, const ir_block *arm) {
    if (arm->predecessor_count != 1 || arm->predecessors[0] != head || arm->condition)
        return false;
    int budget = head->in_library ? MAX_LIBRARY_ARM_COST : MAX_ARM_COST;
    IR_EACH_VALUE (value, arm) {
        budget -= ir_is_slow(value) ? SLOW_COST : 1;
        if (!ir_has(value, IR_PURE) || budget < 0)
            return false;
    }
    return true;
}

static void absorb(ir_function *fn, ir_block *head, ir_block *arm) {
    if (arm == head)
        return;
    IR_EACH_VALUE (value, arm)
        ir_insert(head, NULL, value);
    ir_unlink_block(fn, arm);
}

/* `yes` and `no` are the blocks from which each outcome reaches `join`. */
static void convert(ir_function *fn, ir_block *head, ir_block *yes, ir_block *no, ir_block *join) {
    absorb(fn, head, yes);
    absorb(fn, head, no);
    int from_yes = ir_predecessor_index(join, yes), from_no = ir_predecessor_index(join, no);
    ir_builder b = ir_at_end(fn, head);
    for (ir_value *phi = join->first; phi && phi->op == IR_PHI; phi = phi->next)
        phi->args[from_yes] =
            ir_select(&b, ir_current(head->condition), ir_arg(phi, from_yes), ir_arg(phi, from_no));
    ir_remove_predecessor(join, no);
    join->predecessors[ir_predecessor_index(join, yes)] = head;
    head->condition = NULL;
    head->successors[0] = join;
    head->successors[1] = NULL;
}

static bool try_converting(ir_function *fn, ir_block *head) {
    ir_block *yes = head->successors[0], *no = head->successors[1];
    ir_block *after_yes = is_cheap_arm(head, yes) ? yes->successors[0] : NULL;
    ir_block *after_no = is_cheap_arm(head, no) ? no->successors[0] : NULL;
    ir_block *join = after_yes == no         ? no
                     : after_no == yes       ? yes
                     : after_yes == after_no ? after_no
                                             : NULL;
    /* An arm that jumps back is a latch, which must stay. */
    if (!join || join->index <= yes->index - (join == yes) ||
        join->index <= no->index - (join == no))
        return false;
    convert(fn, head, join == yes ? head : yes, join == no ? head : no, join);
    return true;
}

static bool convert_ifs(ir_function *fn, bool only_in_library) {
    bool changed = false;
    for (ir_block *block = fn->last; block; block = block->previous)
        if (block->condition && (block->in_library || !only_in_library))
            changed |= try_converting(fn, block);
    if (changed)
        ir_analyse_flow(fn);
    return changed;
}

bool pass_convert_library_ifs(ir_function *fn) {
    return convert_ifs(fn, true);
}

bool pass_convert_ifs(ir_function *fn) {
    return convert_ifs(fn, false);
}
