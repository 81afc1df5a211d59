/* Works out a condition's mask of lanes with scalar arithmetic, where vectors would be compared.
 *
 * `tid < n` holds in a run of lanes. If one side of a comparison is uniform and the other is a base
 * plus the lane, the run's ends give the mask, wrapping included. Masks of `and`, `or` and `xor`
 * follow from their operands', and a condition on the lane alone is a constant.
 *
 *     %c = ult (add %first, lane), %n     %m = select (ult %first, %n), (low n - first bits), 0
 *     branch %c ...                       branch (spread %m) ...
 *
 * It assumes what affine.c does, and uses only forms that always hold. */
#include "emulator/compiler/vectorise/affine.h"

enum { MAX_DEPTH = 8 };

/* Lane 0's value, if each lane has one more than the lane before. */
static ir_value *first_of_run(ir_function *fn, affine_cache *cache, ir_value *value) {
    const affine *form = value->bits == 32 && value->varying ? affine_of(fn, cache, value) : NULL;
    if (!form || form->term_count || !ir_is_constant(form->holds, 1))
        return NULL;
    for (int lane = 0; lane < EMU_LANES; lane++)
        if (form->offsets[lane] != lane)
            return NULL;
    return form->base;
}

static ir_value *lanes_below(ir_builder *b, ir_value *count) {
    ir_value *all = ir_constant(b->fn, 32, UINT32_MAX);
    ir_value *shift = ir_with_constant(b, IR_AND, count, EMU_LANES - 1);
    return ir_select(b, ir_with_constant(b, IR_ULT, count, EMU_LANES),
                     ir_not(b, ir_binary(b, IR_SHL, all, shift)), all);
}

/* The lanes from where the run passes 0 to where it reaches the limit, which may wrap round. */
static ir_value *lanes_less(ir_builder *b, ir_value *first, ir_value *limit) {
    ir_value *zero = ir_constant(b->fn, 32, 0), *end = ir_binary(b, IR_SUB, limit, first);
    ir_value *before_end = lanes_below(b, end);
    if (first->possible <= UINT32_MAX - (EMU_LANES - 1))
        return ir_select(b, ir_binary(b, IR_ULT, first, limit), before_end, zero);
    ir_value *start = ir_binary(b, IR_SUB, zero, first),
             *from_start = ir_not(b, lanes_below(b, start));
    return ir_select(b, ir_binary(b, IR_ULT, end, start),
                     ir_binary(b, IR_OR, before_end, from_start),
                     ir_binary(b, IR_AND, before_end, from_start));
}

static ir_value *comparison_mask(ir_builder *b, affine_cache *cache, const ir_value *test) {
    int side = ir_arg(test, 0)->varying ? 0 : 1;
    ir_value *other = ir_arg(test, 1 - side);
    ir_value *first = other->varying ? NULL : first_of_run(b->fn, cache, ir_arg(test, side));
    if (!first)
        return NULL;
    ir_value *lane = ir_binary(b, IR_SUB, other, first), *one = ir_constant(b->fn, 32, 1);
    ir_value *equal =
        ir_select(b, ir_with_constant(b, IR_ULT, lane, EMU_LANES),
                  ir_binary(b, IR_SHL, one, ir_with_constant(b, IR_AND, lane, EMU_LANES - 1)),
                  ir_constant(b->fn, 32, 0));
    if (test->op == IR_EQ)
        return equal;
    uint64_t bias = test->op == IR_SLT ? ir_sign_bit(32) : 0;
    ir_value *less = lanes_less(b, ir_with_constant(b, IR_XOR, first, bias),
                                ir_with_constant(b, IR_XOR, other, bias));
    return side == 0 ? less : ir_not(b, ir_binary(b, IR_OR, less, equal));
}

static ir_value *mask_of(ir_builder *b, affine_cache *cache, ir_value *condition, int depth) {
    if (!condition->varying)
        return ir_resize(b, condition, 32, true);
    if (condition->lanes) {
        uint64_t mask = 0;
        for (int lane = 0; lane < EMU_LANES; lane++)
            mask |= condition->lanes[lane] << lane;
        return ir_constant(b->fn, 32, mask);
    }
    if (condition->op == IR_EQ || condition->op == IR_ULT || condition->op == IR_SLT)
        return comparison_mask(b, cache, condition);
    if (depth == MAX_DEPTH ||
        (condition->op != IR_AND && condition->op != IR_OR && condition->op != IR_XOR))
        return NULL;
    ir_value *x = mask_of(b, cache, ir_arg(condition, 0), depth + 1);
    ir_value *y = x ? mask_of(b, cache, ir_arg(condition, 1), depth + 1) : NULL;
    return y ? ir_binary(b, condition->op, x, y) : NULL;
}

void vectorise_find_masks(ir_function *fn) {
    affine_cache cache = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            ir_builder b = ir_before(fn, value);
            ir_value *mask = value->op == IR_MASK ? mask_of(&b, &cache, ir_arg(value, 0), 0) : NULL;
            if (mask)
                ir_replace(value, mask);
        }
        ir_builder b = ir_at_end(fn, block);
        ir_value *condition = block->condition ? ir_current(block->condition) : NULL;
        ir_value *mask = condition && condition->varying ? mask_of(&b, &cache, condition, 0) : NULL;
        if (mask)
            block->condition = ir_emit(&b, IR_SPREAD, 1, 0, IR_ARGS(mask));
    }
}
