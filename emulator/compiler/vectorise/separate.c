/* Separates the lane's bits of a value from the SIMD-group's, and tabulates functions of the lane.
 *
 * `tid / 32` and `tid % 32` are a SIMD-group's number and a lane's, but only once the sum that
 * makes `tid` has been taken apart again. So positions are first spelled as lane 0's plus a
 * function of the lane. Masks, shifts and extensions are then distributed over any sum whose two
 * sides have no bit in common, in one forward walk, and folding does the rest. A value that depends
 * on the lane alone is evaluated for all 32, and kept in `lanes`.
 *
 *     %s = lshr local.0, 5        %s = add (lshr first_local.0, 5), (lshr lane, 5)
 *                                    = lshr first_local.0, 5                       (uniform)
 *
 * It assumes that the host lays threads out as `fn->row` promises (abi.md). The two questions that
 * come before vectorising, whether it is possible and whether packing shows, are here too. */
#include "emulator/compiler/vectorise/vectorise.h"

#include <string.h>

bool vectorise_is_possible(const ir_function *fn) {
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_LOG)
                return false;
    return !fn->is_irreducible;
}

bool vectorise_sees_packing(ir_function *fn) {
    ir_int_map uses = ir_count_uses(fn);
    if (IR_AT(uses, ir_leaf(fn, IR_LANE, 32, 0)) ||
        IR_AT(uses, ir_leaf(fn, IR_GRID, 32, 3 * IR_GRID_SIMDGROUP)))
        return true;
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if ((ir_has(value, IR_YIELDS) && value->op != IR_BARRIER && value->op != IR_STEP) ||
                (ir_is_access(value) && value->access->is_volatile) ||
                (value->op == IR_ATOMIC && IR_AT(uses, value)))
                return true;
    return false;
}

void vectorise_tabulate(ir_function *fn, ir_value *value) {
    uint64_t lanes[EMU_LANES], operands[3];
    bool has_lanes = value->op == IR_LANE;
    if (value->lanes || !(has_lanes || ir_has(value, IR_PURE)) || ir_has(value, IR_UNIFORM))
        return;
    for (int i = 0; i < value->arg_count; i++) {
        if (!ir_arg(value, i)->lanes && ir_arg(value, i)->op != IR_CONST)
            return;
        has_lanes |= ir_arg(value, i)->lanes != NULL;
    }
    for (int lane = 0; has_lanes && lane < EMU_LANES; lane++) {
        for (int i = 0; i < value->arg_count; i++)
            operands[i] =
                ir_arg(value, i)->lanes ? ir_arg(value, i)->lanes[lane] : ir_arg(value, i)->imm;
        lanes[lane] = (uint64_t)lane;
        has_lanes = value->op == IR_LANE || ir_evaluate(fn, value, operands, &lanes[lane]);
    }
    if (has_lanes)
        value->lanes = memcpy(ARENA_NEW(&fn->memory, uint64_t, EMU_LANES), lanes, sizeof lanes);
}

static void spell_positions(ir_function *fn, uint64_t row) {
    ir_builder b = {fn, fn->first, fn->first->first, 0};
    ir_value *lane = ir_leaf(fn, IR_LANE, 32, 0), *first[3];
    for (int axis = 0; axis < 3; axis++)
        first[axis] = ir_leaf(fn, IR_GRID, 32, 3 * IR_GRID_FIRST_LOCAL + (uint64_t)axis);
    first[0]->possible &= row == EMU_LANES ? ~(row - 1) : 0;
    first[1]->possible &= ~(EMU_LANES / row - 1);
    ir_value *x = ir_with_constant(&b, IR_UREM, lane, row),
             *y = ir_with_constant(&b, IR_UDIV, lane, row);
    ir_value *positions[] = {row == EMU_LANES ? ir_binary(&b, IR_ADD, first[0], x) : x,
                             ir_binary(&b, IR_ADD, first[1], y), first[2]};
    for (int axis = 0; axis < 3; axis++)
        ir_replace(ir_leaf(fn, IR_LOCAL, 32, (uint64_t)axis), positions[axis]);
}

/* A sum of some value and a function of the lane that have no bit in common. */
static bool is_separable(const ir_value *sum) {
    return sum->op == IR_ADD && ir_arg(sum, 1)->lanes && !ir_arg(sum, 0)->lanes &&
           !(ir_arg(sum, 0)->possible & ir_arg(sum, 1)->possible);
}

static ir_value *apply_to(ir_builder *b, const ir_value *value, ir_value *x) {
    ir_value *operands[] = {x, ir_arg(value, value->arg_count - 1)};
    ir_value *result = ir_make(b, value->op, value->bits, value->imm, value->arg_count, operands);
    vectorise_tabulate(b->fn, result);
    return result;
}

static bool moves_bits_apart(const ir_value *value) {
    if (value->op == IR_ZEXT || (value->op == IR_PART && value->bits > 1))
        return true;
    bool by_constant = value->arg_count == 2 && ir_arg(value, 1)->op == IR_CONST;
    return by_constant && (value->op == IR_AND || value->op == IR_LSHR || value->op == IR_SHL);
}

static void separate(ir_function *fn, ir_value *value) {
    ir_builder b = ir_before(fn, value);
    for (int i = 0; i < value->arg_count; i++)
        ir_arg(value, i);
    ir_value *simpler = ir_simplify(&b, value);
    if (!simpler && moves_bits_apart(value) && is_separable(ir_arg(value, 0))) {
        const ir_value *sum = ir_arg(value, 0);
        ir_value *shared = apply_to(&b, value, ir_arg(sum, 0));
        simpler = ir_binary(&b, IR_ADD, shared, apply_to(&b, value, ir_arg(sum, 1)));
    }
    if (simpler)
        ir_replace(value, simpler);
    vectorise_tabulate(fn, ir_current(value));
}

void vectorise_separate(ir_function *fn) {
    vectorise_tabulate(fn, ir_leaf(fn, IR_LANE, 32, 0));
    if (fn->row)
        spell_positions(fn, (uint64_t)fn->row);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (ir_has(value, IR_PURE))
                separate(fn, value);
}
