/* Orders a function's blocks. Of a SIMD-group's lanes, those at the earliest point run next, so a
 * block must follow all that lead to it, and a loop must be in one piece. An optimiser keeps
 * neither. This is Bourdoncle's weak topological order: sort the strongly connected components, and
 * then the inside of each one, without the block by which it is entered.
 *
 *     entry, exit, body, head     =>     entry, head, body, exit
 *
 * An arm that leaves a loop is no part of it, and so runs once every lane has left. */
#include "emulator/compiler/air/steps.h"

enum { MAX_LOOP_DEPTH = 1000 };

typedef struct node {
    LLVMBasicBlockRef block;
    struct node **successors;
    unsigned successor_count;
    /* For Tarjan's search, which sees only the nodes whose `number` is UNSEEN. */
    int number, lowest;
    unsigned next_edge;
    struct node *parent, *below;
} node;

enum { UNSEEN = 0, DONE = INT32_MAX };

typedef struct {
    const air_module *module;
    node *stack;
    int visits;
    LLVMBasicBlockRef *order; /* filled from its end */
    size_t unplaced;
} sorter;

static void search(sorter *self, node *root, int depth);

static node *enter(sorter *self, node *next, node *parent) {
    next->number = next->lowest = ++self->visits;
    next->next_edge = next->successor_count;
    next->parent = parent;
    next->below = self->stack;
    return self->stack = next;
}

/* Everything that the component leads to has been placed. */
static void place_component(sorter *self, node *head, int depth) {
    for (; self->stack != head; self->stack = self->stack->below)
        self->stack->number = UNSEEN;
    self->stack = head->below;
    head->number = DONE;
    for (unsigned i = head->successor_count; i-- > 0;)
        if (head->successors[i]->number == UNSEEN)
            search(self, head->successors[i], depth + 1);
    self->order[--self->unplaced] = head->block;
}

/* The last successor is searched first, so that the first is placed first. */
static void search(sorter *self, node *root, int depth) {
    if (depth > MAX_LOOP_DEPTH)
        air_fail_damaged(self->module, "its loops nest too deeply");
    for (node *at = enter(self, root, NULL); at;) {
        if (at->next_edge > 0) {
            node *next = at->successors[--at->next_edge];
            if (next->number == UNSEEN)
                at = enter(self, next, at);
            else if (next->number < at->lowest)
                at->lowest = next->number;
            continue;
        }
        node *parent = at->parent;
        if (at->lowest == at->number)
            place_component(self, at, depth);
        else if (parent && at->lowest < parent->lowest)
            parent->lowest = at->lowest;
        at = parent;
    }
}

static node *node_of(job *work, table *nodes, LLVMBasicBlockRef block) {
    void **slot = table_slot(&work->memory, nodes, (uintptr_t)block, 0);
    return *slot ? *slot : (*slot = JOB_NEW(work, node, 1));
}

void air_order_blocks(const air_module *self, LLVMValueRef function) {
    job *work = self->work;
    table nodes = {0};
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    for (LLVMBasicBlockRef block = entry; block; block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        node *each = node_of(work, &nodes, block);
        each->block = block;
        each->successor_count = LLVMGetNumSuccessors(terminator);
        each->successors = JOB_NEW(work, node *, each->successor_count + 1);
        for (unsigned i = 0; i < each->successor_count; i++)
            each->successors[i] = node_of(work, &nodes, LLVMGetSuccessor(terminator, i));
        /* The importer would take clang's names for the bounds of statements. */
        LLVMSetValueName2(LLVMBasicBlockAsValue(block), "", 0);
    }
    const size_t count = LLVMCountBasicBlocks(function);
    sorter state = {self, .order = JOB_NEW(work, LLVMBasicBlockRef, count), .unplaced = count};
    search(&state, node_of(work, &nodes, entry), 0);
    for (size_t i = state.unplaced + 1; i < count; i++)
        LLVMMoveBasicBlockAfter(state.order[i], state.order[i - 1]);
    /* What nothing reaches is left at the end, where its jumps would look like loops. */
    for (LLVMBasicBlockRef dead = state.order[count - 1]; (dead = LLVMGetNextBasicBlock(dead));) {
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(dead));
        LLVMPositionBuilderAtEnd(self->builder, dead);
        LLVMBuildUnreachable(self->builder);
    }
}
