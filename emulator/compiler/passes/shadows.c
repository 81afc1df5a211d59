/* A value's shadow has a bit set for each of its bits that is undefined, and its origin is the
 * site that those came from. Only values that undefined bits can reach get them. */
#include "emulator/compiler/passes/passes.h"

typedef struct {
    ir_value *bits, *origin;
} shadow;

static bool is_source(const ir_value *value) {
    return value->op == IR_UNDEF || value->op == IR_ELEMENT || value->op == IR_ATOMIC ||
           (ir_has(value, IR_YIELDS) && value->bits);
}

static bool is_suspect(const ir_value *value) {
    return value->mark || is_source(value);
}

static void mark_suspects(ir_function *fn) {
    ir_clear_marks(fn);
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK (block, fn) {
            IR_EACH_VALUE (value, block) {
                bool passes_on = ir_has(value, IR_PURE) || value->op == IR_PHI;
                for (int i = 0; passes_on && !value->mark && i < value->arg_count; i++)
                    changed |= value->mark = is_suspect(ir_arg(value, i));
            }
        }
    }
}

static shadow shadow_of(ir_function *fn, const ir_value *value) {
    if (value->op == IR_UNDEF)
        return (shadow){ir_constant(fn, value->bits, UINT64_MAX),
                        ir_constant(fn, 32, (uint64_t)ir_variable_site(fn, value->object))};
    if (value->scratch)
        return *(shadow *)value->scratch;
    return (shadow){ir_constant(fn, value->bits, 0), ir_constant(fn, 32, 0)};
}

static void set_shadow(ir_function *fn, ir_value *value, shadow found) {
    value->scratch = ARENA_NEW(&fn->memory, shadow, 1);
    *(shadow *)value->scratch = found;
}

static ir_value *all_if_any(ir_builder *b, ir_value *undefined, int bits) {
    return ir_resize(b, ir_nonzero(b, undefined), bits, true);
}

/* A carry takes doubt upwards only. */
static ir_value *spread_up(ir_builder *b, ir_value *undefined) {
    ir_value *negated = ir_binary(b, IR_SUB, ir_constant(b->fn, undefined->bits, 0), undefined);
    return ir_binary(b, IR_OR, undefined, negated);
}

/* `x` and `y` have a bit set where the other operand can still matter. */
static ir_value *masked(ir_builder *b, ir_value *x, ir_value *y, ir_value *const *undefined) {
    return ir_binary(b, IR_OR,
                     ir_binary(b, IR_AND, undefined[0], ir_binary(b, IR_OR, y, undefined[1])),
                     ir_binary(b, IR_AND, undefined[1], x));
}

static ir_value *product_shadow(ir_builder *b, ir_value *x, ir_value *y,
                                ir_value *const *undefined) {
    if (y->op == IR_CONST)
        return ir_is_power_of_two(y->imm) ? ir_binary(b, IR_MUL, undefined[0], y)
                                          : spread_up(b, undefined[0]);
    ir_value *may_be_nonzero =
        ir_binary(b, IR_AND, all_if_any(b, ir_binary(b, IR_OR, x, undefined[0]), x->bits),
                  all_if_any(b, ir_binary(b, IR_OR, y, undefined[1]), x->bits));
    return ir_binary(b, IR_AND, may_be_nonzero,
                     spread_up(b, ir_binary(b, IR_OR, undefined[0], undefined[1])));
}

static ir_value *binary_shadow(ir_builder *b, const ir_value *value, ir_value *const *undefined) {
    ir_value *x = ir_arg(value, 0), *y = ir_arg(value, 1);
    ir_value *either = ir_binary(b, IR_OR, undefined[0], undefined[1]);
    switch (value->op) {
    case IR_AND: return masked(b, x, y, undefined);
    case IR_OR: return masked(b, ir_not(b, x), ir_not(b, y), undefined);
    case IR_XOR: return either;
    case IR_ADD:
    case IR_SUB:
    case IR_OFFSET: return spread_up(b, either);
    case IR_MUL: return product_shadow(b, x, y, undefined);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
        return ir_binary(b, IR_OR, ir_binary(b, value->op, undefined[0], y),
                         all_if_any(b, undefined[1], value->bits));
    case IR_EQ:
        x = ir_binary(b, IR_AND, ir_binary(b, IR_XOR, x, y), ir_not(b, either));
        return ir_binary(b, IR_AND, ir_nonzero(b, either), ir_with_constant(b, IR_EQ, x, 0));
    case IR_CONCAT: return ir_make(b, IR_CONCAT, value->bits, 0, 2, undefined);
    default: return all_if_any(b, either, value->bits);
    }
}

static shadow choice_shadow(ir_builder *b, const ir_value *value, const shadow *operands) {
    ir_value *condition = ir_arg(value, 0), *is_unsure = operands[0].bits;
    ir_value *chosen = ir_select(b, condition, operands[1].bits, operands[2].bits);
    ir_value *origin = ir_select(b, condition, operands[1].origin, operands[2].origin);
    return (shadow){ir_binary(b, IR_OR, chosen, ir_resize(b, is_unsure, value->bits, true)),
                    ir_select(b, is_unsure, operands[0].origin, origin)};
}

static shadow pure_shadow(ir_builder *b, const ir_value *value) {
    shadow operands[3] = {0}, result = {0};
    ir_value *undefined[3] = {0};
    for (int i = value->arg_count - 1; i >= 0; i--) {
        operands[i] = shadow_of(b->fn, ir_arg(value, i));
        undefined[i] = operands[i].bits;
        if (!result.origin || ir_is_constant(result.origin, 0))
            result.origin = operands[i].origin;
        else
            result.origin =
                ir_select(b, ir_nonzero(b, undefined[i]), operands[i].origin, result.origin);
    }
    if (value->op == IR_SELECT)
        return choice_shadow(b, value, operands);
    if (value->op == IR_ZEXT || value->op == IR_SEXT || value->op == IR_PART ||
        value->op == IR_REVERSE)
        result.bits = ir_make(b, value->op, value->bits, value->imm, 1, undefined);
    else if (value->arg_count == 2)
        result.bits = binary_shadow(b, value, undefined);
    else if (value->op == IR_FMA)
        result.bits = all_if_any(
            b, ir_binary(b, IR_OR, undefined[0], ir_binary(b, IR_OR, undefined[1], undefined[2])),
            value->bits);
    else
        result.bits = all_if_any(b, undefined[0], value->bits);
    return result;
}

static void report_use(ir_builder *b, const ir_value *value, bool decides_branch) {
    shadow used = shadow_of(b->fn, value);
    if (ir_is_constant(used.bits, 0))
        return;
    int site = ir_add_site(
        b->fn,
        (ir_site){.kind = SITE_USE, .location = b->location, .decides_branch = decides_branch});
    ir_report(b, ir_nonzero(b, used.bits), site, used.origin, used.origin);
}

static void hand_to_host(ir_function *fn, ir_value *value, int first, int count) {
    ir_value *extra[2 * EMU_MAX_ELEMENTS];
    for (int i = 0; i < count; i++) {
        shadow operand = shadow_of(fn, ir_arg(value, first + i));
        extra[i] = operand.bits;
        extra[count + i] = operand.origin;
    }
    ir_attach(fn, value, IR_SHADOWS, 2 * count, extra);
}

/* Read straight after `producer`, before another call can overwrite it. */
static void take_from_host(ir_function *fn, ir_value *value, ir_value *producer) {
    ir_builder b = ir_after(fn, producer);
    uint64_t index = value->op == IR_ELEMENT ? value->imm : 0;
    ir_value *bits = ir_emit(&b, IR_SHADOW, value->bits, index, IR_ARGS(producer));
    set_shadow(fn, value, (shadow){bits, ir_emit(&b, IR_ORIGIN, 32, index, IR_ARGS(producer))});
}

static void follow(ir_function *fn, ir_value *value) {
    ir_builder b = ir_before(fn, value);
    /* What undefined operands do is not worth a report of its own. */
    if (value->op == IR_REPORT)
        value->args[0] = ir_binary(&b, IR_AND, ir_arg(value, 0),
                                   ir_not(&b, shadow_of(fn, ir_arg(value, 0)).bits));
    if (ir_is_access(value))
        report_use(&b, ir_arg(value, IR_POINTER), false);
    if (value->op == IR_STORE || value->op == IR_ATOMIC)
        hand_to_host(fn, value, IR_FIRST_ELEMENT, value->access->count);
    if (ir_has(value, IR_YIELDS))
        hand_to_host(fn, value, 0, value->arg_count);
    if (is_source(value))
        take_from_host(fn, value, value->op == IR_ELEMENT ? ir_arg(value, 0) : value);
    else if (value->mark && value->op != IR_PHI)
        set_shadow(fn, value, pure_shadow(&b, value));
}

void pass_add_shadows(ir_function *fn) {
    mark_suspects(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (phi, block) {
            if (phi->op != IR_PHI || !phi->mark)
                continue;
            ir_value *bits = ir_add_phi(fn, block, ir_constant(fn, phi->bits, 0));
            set_shadow(fn, phi, (shadow){bits, ir_add_phi(fn, block, ir_constant(fn, 32, 0))});
        }
    }
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block)
            follow(fn, value);
        ir_builder b = ir_at_end(fn, block);
        if (block->condition && !block->in_library)
            report_use(&b, ir_current(block->condition), true);
    }
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (phi, block) {
            for (int i = 0; phi->op == IR_PHI && phi->scratch && i < phi->arg_count; i++) {
                shadow own = shadow_of(fn, phi), incoming = shadow_of(fn, ir_arg(phi, i));
                own.bits->args[i] = incoming.bits;
                own.origin->args[i] = incoming.origin;
            }
        }
    }
}
