/* Keeps values in the SIMD-group's frame across the points where other SIMD-groups run: barriers,
 * polls, and the ends of fissioned regions.
 *
 * Those points are counted in source order, which stands in for liveness. A use needs a reload if
 * the count has moved since the definition, or if it is in a loop that has such a point and the
 * definition is not. A value that a few cheap operations make is made again instead.
 *
 *     %a = load ...; barrier; use %a       %a = load ...; spill %a; barrier; %b = reload; use %b
 *
 * Lanes that wait elsewhere meanwhile have state too: their mask, their inputs to phis, and their
 * exit copies. Those get a `spill_slot`, and live there. It assumes reducible flow, and runs last,
 * as it keeps the results of divergence analysis true by hand. */
#include "emulator/compiler/vectorise/vectorise.h"

enum { MAX_RECOMPUTED = 6 };

typedef struct {
    ir_function *fn;
    int *yields_before, *yields_after; /* by block index: how many lie before its start, its end */
    ir_int_map yields_at;              /* how many lie before each value */
    ir_value_map spills;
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

/* `yields` counts those before the use. */
static bool outlives_yield(spiller *s, const ir_value *value, const ir_block *user, int yields) {
    if (is_at_hand(value))
        return false;
    const ir_loop *loop = ir_loop_between(user, value->block);
    return IR_AT(s->yields_at, value) != (loop ? s->yields_after[loop->latch->index] : yields);
}

static int64_t bytes_in_frame(const ir_value *value) {
    int64_t width = value->bits == 1 ? 4 : value->bits / 8;
    return value->varying ? width * EMU_LANES : 8;
}

static void give_spill_slot(ir_function *fn, ir_value *value) {
    value->spill_slot = ir_reserve_frame(fn, bytes_in_frame(value)) + 1;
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
        ir_value **spill = &IR_AT(s->spills, value);
        if (!*spill) {
            ir_builder after = ir_after(fn, value);
            uint64_t offset = (uint64_t)ir_reserve_frame(fn, bytes_in_frame(value));
            *spill = ir_emit(&after, IR_SPILL, 0, offset, IR_ARGS(value));
        }
        copy = ir_emit(b, IR_RELOAD, value->bits, (*spill)->imm, 0, NULL);
    }
    copy->varying = value->varying;
    IR_AT(s->yields_at, copy) = yields;
    *table_slot(&fn->scratch, &s->copies, (uint64_t)value->id, segment) = copy;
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
        const bool uses_operands = value->op != IR_PHI && value->op != IR_SPILL &&
                                   value->op != IR_ELEMENT && value->op != IR_RELOAD;
        for (int i = 0; uses_operands && i < value->arg_count; i++)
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

void vectorise_spill(ir_function *fn) {
    spiller s = {.fn = fn, .yields_at = IR_NEW_MAP(fn), .spills = IR_NEW_MAP(fn)};
    s.yields_before = ARENA_NEW(&fn->scratch, int, (size_t)fn->block_count);
    s.yields_after = ARENA_NEW(&fn->scratch, int, (size_t)fn->block_count);
    int yields = 0;
    IR_EACH_BLOCK (block, fn) {
        s.yields_before[block->index] = yields;
        IR_EACH_VALUE (value, block) {
            IR_AT(s.yields_at, value) = yields += ir_suspends(fn, value);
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
        if (s.yields_before[block->index] != s.yields_after[block->index])
            spill_waiting_lanes(&s, block);
        spill_exit_copies(&s, block);
    }
    pass_remove_dead_code(fn);
}
