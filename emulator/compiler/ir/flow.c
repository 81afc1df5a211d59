/* Blocks, edges, dominators and loops. Because blocks stay in source order, a loop is simply the
 * run from a header to the latch that jumps back to it, and dominators take one forward sweep of
 * Cooper, Harvey and Kennedy's algorithm. */
#include "emulator/compiler/ir/ir.h"

ir_block *ir_unplaced_block(ir_function *fn) {
    ir_block *block = ARENA_NEW(&fn->memory, ir_block, 1);
    block->id = fn->block_ids++;
    return block;
}

ir_block *ir_new_block(ir_function *fn, ir_block *after) {
    ir_block *block = ir_unplaced_block(fn);
    block->previous = after;
    block->next = after ? after->next : fn->first;
    *(after ? &after->next : &fn->first) = block;
    *(block->next ? &block->next->previous : &fn->last) = block;
    return block;
}

void ir_unlink_block(ir_function *fn, ir_block *block) {
    *(block->previous ? &block->previous->next : &fn->first) = block->next;
    *(block->next ? &block->next->previous : &fn->last) = block->previous;
}

void ir_add_predecessor(ir_function *fn, ir_block *to, ir_block *from) {
    ARENA_PUSH(&fn->memory, to->predecessors, to->predecessor_count, from);
}

int ir_predecessor_index(const ir_block *to, const ir_block *from) {
    for (int i = 0; i < to->predecessor_count; i++)
        if (to->predecessors[i] == from)
            return i;
    return -1;
}

void ir_remove_predecessor(ir_block *to, const ir_block *from) {
    int index = ir_predecessor_index(to, from);
    to->predecessors[index] = to->predecessors[--to->predecessor_count];
    for (ir_value *phi = to->first; phi && phi->op == IR_PHI; phi = phi->next)
        phi->args[index] = phi->args[--phi->arg_count];
}

void ir_jump(ir_function *fn, ir_block *from, ir_block *to) {
    from->successors[0] = to;
    ir_add_predecessor(fn, to, from);
}

void ir_branch(ir_function *fn, ir_block *from, ir_value *condition, ir_block *yes, ir_block *no) {
    ir_jump(fn, from, yes);
    if (yes == no)
        return;
    from->condition = condition;
    from->successors[1] = no;
    ir_add_predecessor(fn, no, from);
}

void ir_take_branch(ir_block *to, const ir_block *from) {
    to->condition = from->condition;
    to->location = from->location;
    to->in_library = from->in_library;
    for (int i = 0; i < 2; i++) {
        ir_block *successor = to->successors[i] = from->successors[i];
        if (successor)
            successor->predecessors[ir_predecessor_index(successor, from)] = to;
    }
}

ir_value *ir_first_after_phis(const ir_block *block) {
    ir_value *value = block->first;
    while (value && value->op == IR_PHI)
        value = value->next;
    return value;
}

void ir_remove_unreachable(ir_function *fn) {
    ir_bool_map is_reached = IR_NEW_MAP(fn);
    ir_block **pending = ARENA_NEW(&fn->scratch, ir_block *, (size_t)fn->block_ids);
    size_t count = 0;
    pending[count++] = fn->first;
    IR_AT(is_reached, fn->first) = true;
    while (count > 0) {
        const ir_block *block = pending[--count];
        for (int i = 0; i < 2 && block->successors[i]; i++) {
            if (!IR_AT(is_reached, block->successors[i]))
                pending[count++] = block->successors[i];
            IR_AT(is_reached, block->successors[i]) = true;
        }
    }
    IR_EACH_BLOCK (block, fn) {
        if (IR_AT(is_reached, block))
            continue;
        for (int i = 0; i < 2 && block->successors[i]; i++)
            if (IR_AT(is_reached, block->successors[i]) || block->successors[i] == fn->last)
                ir_remove_predecessor(block->successors[i], block);
        if (block == fn->last)
            block->first = block->last = NULL;
        else
            ir_unlink_block(fn, block);
    }
}

static ir_block *latch_of(const ir_block *header) {
    for (int i = 0; i < header->predecessor_count; i++)
        if (header->predecessors[i]->index >= header->index)
            return header->predecessors[i];
    return NULL;
}

static void find_loops(ir_function *fn) {
    ir_loop *open = NULL;
    IR_EACH_BLOCK (block, fn) {
        while (!ir_loop_contains(open, block))
            open = open->parent;
        ir_loop *around = open;
        ir_block *latch = latch_of(block);
        if (latch) {
            fn->is_irreducible |= !ir_loop_contains(around, latch);
            open = ARENA_NEW(&fn->memory, ir_loop, 1);
            *open = (ir_loop){.header = block, .latch = latch, .parent = around};
        }
        block->loop = open;
        for (int i = 0; i < block->predecessor_count; i++)
            fn->is_irreducible |= !ir_loop_contains(around, block->predecessors[i]);
    }
}

/* `passed` names, for each block, the last join whose search went through it. Such a block is
 * already known to lie below `found`, so a join of many paths walks each block once. */
static ir_block *common_dominator(ir_block *found, ir_block *other, const ir_block *join,
                                  const ir_block **passed) {
    while (found != other && passed[other->index] != join) {
        ir_block **later = found->index > other->index ? &found : &other;
        passed[(*later)->index] = join;
        *later = (*later)->dominator;
    }
    return found;
}

/* Myers's skew-binary jump pointers, with which any dominator is O(log n) steps away. */
static void add_shortcut(ir_block *block) {
    ir_block *parent = block->dominator, *far = parent ? parent->far_dominator : block;
    const bool are_even =
        parent && parent->depth - far->depth == far->depth - far->far_dominator->depth;
    block->depth = parent ? parent->depth + 1 : 0;
    block->far_dominator = are_even ? far->far_dominator : parent ? parent : block;
}

/* Without jumps into loops, source order is topological, and one pass is enough. With them, only
 * the entry is taken to dominate other blocks. */
static void find_dominators(ir_function *fn) {
    const ir_block **passed = ARENA_NEW(&fn->scratch, const ir_block *, (size_t)fn->block_count);
    IR_EACH_BLOCK (block, fn) {
        block->tree_size = 1;
        block->dominator = fn->is_irreducible && block != fn->first ? fn->first : NULL;
        for (int i = 0; i < block->predecessor_count && !fn->is_irreducible; i++) {
            ir_block *from = block->predecessors[i];
            if (from->index < block->index)
                block->dominator = block->dominator
                                       ? common_dominator(block->dominator, from, block, passed)
                                       : from;
        }
        if (!block->dominator && block != fn->first)
            block->dominator = fn->first; /* the exit of a kernel that never ends */
    }
    for (ir_block *block = fn->last; block != fn->first; block = block->previous)
        block->dominator->tree_size += block->tree_size;
    int *next_start = ARENA_NEW(&fn->scratch, int, (size_t)fn->block_count);
    IR_EACH_BLOCK (block, fn) {
        block->tree_start = block->dominator ? next_start[block->dominator->index] : 0;
        if (block->dominator)
            next_start[block->dominator->index] += block->tree_size;
        next_start[block->index] = block->tree_start + 1;
        add_shortcut(block);
    }
}

void ir_analyse_flow(ir_function *fn) {
    const int room = fn->block_count;
    fn->block_count = 0;
    fn->is_irreducible = false;
    IR_EACH_BLOCK (block, fn)
        block->index = fn->block_count++;
    if (fn->block_count > room)
        fn->blocks = ARENA_NEW(&fn->memory, ir_block *, (size_t)fn->block_count);
    IR_EACH_BLOCK (block, fn)
        fn->blocks[block->index] = block;
    find_loops(fn);
    find_dominators(fn);
}

bool ir_dominates(const ir_block *a, const ir_block *b) {
    return a->tree_start <= b->tree_start && b->tree_start < a->tree_start + a->tree_size;
}

ir_block *ir_highest_dominator_after(ir_block *block, int index) {
    while (block->dominator && block->dominator->index > index)
        block = block->far_dominator->index > index ? block->far_dominator : block->dominator;
    return block;
}

ir_loop *ir_loop_between(const ir_block *inside, const ir_block *outside) {
    ir_loop *found = NULL;
    for (ir_loop *loop = inside->loop; !ir_loop_contains(loop, outside); loop = loop->parent)
        found = loop;
    return found;
}
