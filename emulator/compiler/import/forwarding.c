/* Finds the stack slots that need no variable: those with one store, which comes before every load
 * on every path. The importer hands the stored value straight to the loads. That covers parameters,
 * `this`, references and `const` locals, so their addresses and constants are known at once, and
 * the branches that they decide are never imported. Scalar replacement does the rest later.
 *
 * In source order, a block dominates the run of blocks after it that nothing earlier jumps into,
 * provided that no jump enters a loop from the side. */
#include "emulator/compiler/import/importer.h"

/* For each block, the index at which that run ends. */
static int *find_dominated_runs(importer *im, const import_function *function) {
    const int count = function->block_count;
    int *first_entry = ARENA_NEW(&im->fn->scratch, int, (size_t)count);
    int *ends = ARENA_NEW(&im->fn->scratch, int, (size_t)count);
    for (int i = 0; i < count; i++)
        first_entry[i] = i;
    for (int i = count - 1; i >= 0; i--) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(function->blocks[i].source);
        for (unsigned s = 0; s < LLVMGetNumSuccessors(terminator); s++) {
            const int target = import_number(im, LLVMGetSuccessor(terminator, s));
            first_entry[target] = target > i ? i : first_entry[target];
        }
    }
    bool has_side_entry = false;
    for (int i = count - 1; i >= 0; i--) {
        for (ends[i] = i + 1; ends[i] < count && first_entry[ends[i]] >= i;)
            ends[i] = ends[ends[i]];
        has_side_entry |= ends[i] <= function->blocks[i].loop_end;
    }
    for (int i = 1; has_side_entry && i < count; i++)
        ends[i] = i + 1;
    return ends;
}

/* NULL unless the slot has one store, and is otherwise only loaded whole. */
static LLVMValueRef only_store(LLVMValueRef slot) {
    LLVMValueRef store = NULL;
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        const bool is_store = LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != slot;
        if (is_store ? store != NULL : !LLVMIsALoadInst(user))
            return NULL;
        if (LLVMTypeOf(is_store ? LLVMGetOperand(user, 0) : user) != LLVMGetAllocatedType(slot))
            return NULL;
        store = is_store ? user : store;
    }
    return store && !import_is_auto_init(store) ? store : NULL;
}

static bool can_forward(const importer *im, LLVMValueRef slot, const int *ends) {
    LLVMValueRef store = only_store(slot);
    if (!store)
        return false;
    const int position = import_number(im, store),
              end = ends[import_number(im, LLVMGetInstructionParent(store))];
    for (LLVMUseRef use = LLVMGetFirstUse(slot); use; use = LLVMGetNextUse(use))
        if (import_number(im, LLVMGetUser(use)) < position ||
            import_number(im, LLVMGetInstructionParent(LLVMGetUser(use))) >= end)
            return false;
    return true;
}

void import_find_forwarded_slots(importer *im, import_function *function) {
    const int *ends = find_dominated_runs(im, function);
    for (LLVMValueRef at = LLVMGetFirstInstruction(function->blocks[0].source); at;
         at = LLVMGetNextInstruction(at))
        if (LLVMIsAAllocaInst(at))
            function->items[import_number(im, at)].is_forwarded = can_forward(im, at, ends);
}
