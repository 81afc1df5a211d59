/* Divergence analysis: which values vary between lanes, and where lanes wait for one another.
 *
 * Blocks run in source order, so a branch that varies leaves lanes waiting at its later target.
 * Each block gets the set of blocks where lanes may wait while it runs, by forward data flow. A phi
 * in an awaited block varies, as lanes reach it by different edges. A loop diverges if lanes wait
 * outside it at its latch, and then whatever it computes varies after it. Those facts make more
 * branches vary. All of them only grow, so the sweeps end.
 *
 * A value that leaves a diverging loop also needs an exit copy, which only the running lanes write.
 * Inside the loop it can then stay a scalar:
 *
 *     loop: %i = phi 0, %next             loop: %i = phi 0, %next          (uniform)
 *           branch (ult %i, lane) ...           %c = exit_copy %i          (varying)
 *     out:  store %i                      out:  store %c
 *
 * Any change to the function outdates the analysis, though a new value gets `varying` from its
 * operands. */
#include "emulator/compiler/vectorise/vectorise.h"

#include <string.h>

typedef struct {
    ir_function *fn;
    size_t words;
    bool changed;
} analysis;

static void raise_flag(analysis *a, bool *flag) {
    a->changed |= !*flag;
    *flag = true;
}

static bool has_left_diverging_loop(const ir_value *value, const ir_block *user) {
    if (!value->block || value->lanes || value->is_invariant)
        return false;
    for (const ir_loop *loop = value->block->loop; !ir_loop_contains(loop, user);
         loop = loop->parent)
        if (loop->diverges)
            return true;
    return false;
}

bool vectorise_varies_at(const ir_value *value, const ir_block *user) {
    return value->varying || has_left_diverging_loop(value, user);
}

static const ir_block *block_of_use(const ir_value *user, int index) {
    return user->op == IR_PHI ? user->block->predecessors[index] : user->block;
}

static bool varies(const ir_function *fn, const ir_value *value) {
    if (ir_has(value, IR_UNIFORM) || value->op == IR_BALLOT)
        return false;
    if (value->op == IR_COMBINE)
        return ir_site_of(fn, value)->fold != FOLD_REDUCE ||
               ir_site_of(fn, value)->segment != EMU_LANES;
    if (value->op == IR_SHUFFLE)
        return vectorise_varies_at(ir_arg(value, 1), value->block) ||
               ir_arg(value, 1)->possible >= EMU_LANES;
    if (ir_has(value, IR_VARYING) ||
        (value->op == IR_LOAD && (value->access->coalescing || ir_may_reach_thread(value))))
        return true;
    if (value->op == IR_PHI && value->block->is_awaited)
        return true;
    for (int i = 0; i < value->arg_count; i++)
        if (vectorise_varies_at(ir_arg(value, i), block_of_use(value, i)))
            return true;
    return false;
}

/* Control passes to `target` with lanes waiting at `set`, unless one of those comes earlier. */
static void pass_control(analysis *a, const uint64_t *set, ir_block *target) {
    size_t word = 0;
    while (word < a->words && !set[word])
        word++;
    ir_block *first =
        word < a->words ? a->fn->blocks[word * 64 + (size_t)__builtin_ctzll(set[word])] : NULL;
    ir_block *next = first && (!target || first->index < target->index) ? first : target;
    if (!next)
        return;
    if (target && next != target)
        raise_flag(a, &target->is_awaited);
    for (size_t i = 0; i < a->words; i++) {
        uint64_t added = set[i];
        if (target && i == (size_t)target->index / 64)
            added |= 1ULL << target->index % 64;
        if (i == (size_t)next->index / 64)
            added &= ~(1ULL << next->index % 64);
        a->changed |= (added & ~next->waiting[i]) != 0;
        next->waiting[i] |= added;
    }
}

static void follow_branch(analysis *a, ir_block *block, uint64_t *set) {
    ir_block *yes = block->successors[0], *no = block->successors[1];
    if (block->is_awaited)
        pass_control(a, block->waiting, NULL);
    memcpy(set, block->waiting, a->words * sizeof *set);
    if (block->condition && vectorise_varies_at(ir_current(block->condition), block)) {
        ir_block *later = yes->index > no->index ? yes : no;
        set[later->index / 64] |= 1ULL << later->index % 64;
        raise_flag(a, &yes->is_awaited);
        raise_flag(a, &no->is_awaited);
        pass_control(a, set, later == yes ? no : yes);
        return;
    }
    for (int i = 0; i < 2 && block->successors[i]; i++)
        pass_control(a, set, block->successors[i]);
}

static void find_diverging_exits(analysis *a, const ir_block *block) {
    for (int i = 0; i < 2 && block->successors[i]; i++)
        for (ir_loop *loop = block->loop; !ir_loop_contains(loop, block->successors[i]);
             loop = loop->parent)
            if (ir_waits_at(loop->latch, block->successors[i]))
                raise_flag(a, &loop->diverges);
}

void vectorise_find_divergence(ir_function *fn) {
    analysis a = {.fn = fn, .words = (size_t)fn->block_count / 64 + 1, .changed = true};
    uint64_t *set = ARENA_NEW(&fn->memory, uint64_t, a.words);
    IR_EACH_BLOCK (block, fn) {
        block->waiting = ARENA_NEW(&fn->memory, uint64_t, a.words);
        block->is_awaited = false;
        if (block->loop)
            block->loop->diverges = false;
        IR_EACH_VALUE (value, block) {
            value->varying = false;
            vectorise_tabulate(fn, value);
        }
    }
    vectorise_find_invariants(fn);
    for (int sweeps = 0; a.changed; vectorise_count_sweep(fn, &sweeps)) {
        a.changed = false;
        IR_EACH_BLOCK (block, fn) {
            IR_EACH_VALUE (value, block)
                if (!value->varying && varies(fn, value))
                    raise_flag(&a, &value->varying);
            follow_branch(&a, block, set);
            find_diverging_exits(&a, block);
        }
    }
}

static void use_exit_copy(ir_function *fn, ir_value_map *copies, ir_value **use,
                          const ir_block *user) {
    ir_value *value = ir_current(*use);
    if (!has_left_diverging_loop(value, user))
        return;
    if (!IR_AT(*copies, value)) {
        ir_builder b = ir_after(fn, value);
        IR_AT(*copies, value) = ir_emit(&b, IR_EXIT_COPY, value->bits, 0, IR_ARGS(value));
    }
    *use = IR_AT(*copies, value);
}

void vectorise_add_exit_copies(ir_function *fn) {
    ir_value_map copies = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block)
            for (int i = 0; i < value->arg_count; i++)
                use_exit_copy(fn, &copies, &value->args[i], block_of_use(value, i));
        if (block->condition)
            use_exit_copy(fn, &copies, &block->condition, block);
    }
}
