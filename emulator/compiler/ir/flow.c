/* Blocks, edges, dominators and loops. */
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

static ir_block *common_dominator(ir_block *a, ir_block *b) {
    while (a != b)
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    return a;
}

/* Without jumps into loops, source order is topological, and one pass is enough. With them, only
 * the entry is taken to dominate other blocks. */
static void find_dominators(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        block->tree_size = 1;
        block->dominator = fn->is_irreducible && block != fn->first ? fn->first : NULL;
        for (int i = 0; i < block->predecessor_count && !fn->is_irreducible; i++) {
            ir_block *from = block->predecessors[i];
            if (from->index < block->index)
                block->dominator =
                    block->dominator ? common_dominator(block->dominator, from) : from;
        }
        if (!block->dominator && block != fn->first)
            block->dominator = fn->first; /* the exit of a kernel that never ends */
    }
    for (ir_block *block = fn->last; block != fn->first; block = block->previous)
        block->dominator->tree_size += block->tree_size;
    int *next_start = ARENA_NEW(&fn->memory, int, (size_t)fn->block_count);
    IR_EACH_BLOCK (block, fn) {
        block->tree_start = block->dominator ? next_start[block->dominator->index] : 0;
        if (block->dominator)
            next_start[block->dominator->index] += block->tree_size;
        next_start[block->index] = block->tree_start + 1;
    }
}

void ir_analyse_flow(ir_function *fn) {
    fn->block_count = 0;
    fn->is_irreducible = false;
    IR_EACH_BLOCK (block, fn) {
        block->index = fn->block_count;
        ARENA_PUSH(&fn->memory, fn->blocks, fn->block_count, block);
    }
    find_loops(fn);
    find_dominators(fn);
}

bool ir_dominates(const ir_block *a, const ir_block *b) {
    return a->tree_start <= b->tree_start && b->tree_start < a->tree_start + a->tree_size;
}

ir_loop *ir_loop_between(const ir_block *inside, const ir_block *outside) {
    ir_loop *found = NULL;
    for (ir_loop *loop = inside->loop; !ir_loop_contains(loop, outside); loop = loop->parent)
        found = loop;
    return found;
}
