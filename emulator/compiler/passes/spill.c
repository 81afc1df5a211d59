/* A value is saved where it is made, and restored, or made again, after a yield point that it
 * outlives. Positions in source order stand in for liveness. */
#include "emulator/compiler/passes/passes.h"

enum { MAX_RECOMPUTED = 6 };

typedef struct {
    ir_function *fn;
    int *yields_before, *yields_after; /* by block index: how many lie before its start, its end */
    table copies;
} spiller;

static bool is_cheap(const ir_value *value) {
    return ir_has(value, IR_PURE) && !ir_is_slow(value);
}

static bool is_at_hand(const ir_value *value) {
    return !value->block || value->is_invariant || value->is_per_group || value->lanes;
}

/* How many operations make the value from what is always at hand, or more than `limit`. */
static int recomputing_cost(const ir_value *value, int limit) {
    if (is_at_hand(value))
        return 0;
    if (!is_cheap(value))
        return limit + 1;
    int cost = 1;
    for (int i = 0; i < value->arg_count && cost <= limit; i++)
        cost += recomputing_cost(ir_arg(value, i), limit - cost);
    return cost;
}

/* `stops` counts those before the use. A value's mark does the same for its definition. */
static bool outlives_yield(const spiller *s, const ir_value *value, const ir_block *user,
                           int yields) {
    if (is_at_hand(value))
        return false;
    if (s->fn->is_irreducible)
        return value->block != user || value->mark != yields;
    const ir_loop *loop = ir_loop_between(user, value->block);
    return value->mark != (loop ? s->yields_after[loop->latch->index] : yields);
}

static int64_t bytes_in_frame(const ir_function *fn, const ir_value *value) {
    int64_t width = value->bits == 1 ? 4 : value->bits / 8;
    return fn->is_vectorised && !value->varying ? 8 : width * EMU_LANES;
}

static void give_spill_slot(ir_function *fn, ir_value *value) {
    value->spill_slot = ir_reserve_frame(fn, bytes_in_frame(fn, value)) + 1;
}

static ir_value *bring_back(spiller *s, ir_builder *b, ir_value *value, int yields) {
    ir_function *fn = s->fn;
    if (is_at_hand(value))
        return value;
    uint64_t segment = (uint64_t)b->block->index << 32 | (uint64_t)yields;
    ir_value *copy = table_get(&s->copies, (uint64_t)value->id, segment);
    if (copy)
        return copy;
    if (value->op == IR_SPREAD || recomputing_cost(value, MAX_RECOMPUTED) <= MAX_RECOMPUTED) {
        ir_value *operands[3];
        for (int i = 0; i < value->arg_count; i++)
            operands[i] = bring_back(s, b, ir_arg(value, i), yields);
        copy = ir_emit(b, value->op, value->bits, value->imm, value->arg_count, operands);
    } else if (value->op == IR_PHI && value->block->starts_region) {
        copy = ir_emit(b, IR_RELOAD, value->bits, (uint64_t)value->spill_slot - 1, IR_ARGS(value));
    } else {
        if (!value->scratch) {
            ir_builder after = ir_after(fn, value);
            uint64_t offset = (uint64_t)ir_reserve_frame(fn, bytes_in_frame(fn, value));
            ir_value *save = ir_emit(&after, IR_SPILL, 0, offset, IR_ARGS(value));
            save->mark = value->mark;
            value->scratch = save;
        }
        copy = ir_emit(b, IR_RELOAD, value->bits, ((ir_value *)value->scratch)->imm, 0, NULL);
    }
    copy->varying = value->varying;
    copy->mark = yields;
    *table_slot(&fn->memory, &s->copies, (uint64_t)value->id, segment) = copy;
    return copy;
}

static void fix_use(spiller *s, ir_builder *b, ir_value **use, int yields) {
    *use = ir_current(*use);
    if (outlives_yield(s, *use, b->block, yields))
        *use = bring_back(s, b, *use, yields);
}

static void fix_block(spiller *s, ir_block *block) {
    int yields = s->yields_before[block->index];
    IR_EACH_VALUE (value, block) {
        ir_builder b = ir_before(s->fn, value);
        bool names_producer = value->op == IR_ELEMENT || value->op == IR_SHADOW ||
                              value->op == IR_ORIGIN || value->op == IR_RELOAD;
        for (int i = 0; i < value->arg_count && value->op != IR_PHI && value->op != IR_SPILL &&
                        !names_producer;
             i++)
            fix_use(s, &b, &value->args[i], yields);
        yields += ir_suspends(s->fn, value);
    }
    ir_builder b = ir_at_end(s->fn, block);
    if (block->condition)
        fix_use(s, &b, &block->condition, yields);
    for (int i = 0; i < 2 && block->successors[i]; i++) {
        int edge = ir_predecessor_index(block->successors[i], block);
        for (ir_value *phi = block->successors[i]->first; phi && phi->op == IR_PHI; phi = phi->next)
            fix_use(s, &b, &phi->args[edge], yields);
    }
}

/* Lanes that wait elsewhere have left their phis' operands, and their last values of a loop. */
static void spill_waiting_lanes(spiller *s, const ir_block *block) {
    ir_function *fn = s->fn;
    for (int i = block->index + 1; i < fn->block_count - 1; i++) {
        ir_block *awaited = fn->blocks[i];
        if (!ir_waits_at(block, awaited) || awaited->mask_spill_slot)
            continue;
        awaited->mask_spill_slot = ir_reserve_frame(fn, 8) + 1;
        for (ir_value *phi = awaited->first; phi && phi->op == IR_PHI; phi = phi->next)
            give_spill_slot(fn, phi);
    }
}

static void spill_exit_copies(spiller *s, ir_block *block) {
    const ir_loop *outermost = ir_loop_between(block, s->fn->first);
    if (!outermost ||
        s->yields_before[outermost->header->index] == s->yields_after[outermost->latch->index])
        return;
    IR_EACH_VALUE (value, block)
        if (value->op == IR_EXIT_COPY)
            give_spill_slot(s->fn, value);
}

void pass_spill(ir_function *fn) {
    spiller s = {.fn = fn};
    s.yields_before = ARENA_NEW(&fn->memory, int, (size_t)fn->block_count);
    s.yields_after = ARENA_NEW(&fn->memory, int, (size_t)fn->block_count);
    int yields = 0;
    ir_clear_marks(fn);
    IR_EACH_BLOCK (block, fn) {
        s.yields_before[block->index] = yields;
        IR_EACH_VALUE (value, block) {
            value->mark = yields += ir_suspends(fn, value);
            if (value->op == IR_PHI && block->starts_region && !value->is_per_group)
                give_spill_slot(fn, value);
        }
        s.yields_after[block->index] = yields += block->ends_region;
    }
    fn->resumes = yields > 0;
    if (!fn->resumes)
        return;
    IR_EACH_BLOCK (block, fn) {
        fix_block(&s, block);
        if (fn->is_vectorised && s.yields_before[block->index] != s.yields_after[block->index])
            spill_waiting_lanes(&s, block);
        spill_exit_copies(&s, block);
    }
    pass_remove_dead_code(fn);
}
