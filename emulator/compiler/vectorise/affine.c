/* Finds how an integer's lanes lie: lane 0's value, plus a known offset for each lane, plus known
 * multiples of strides that only a launch can tell. It is abstract interpretation of the value's
 * operands, on demand and remembered.
 *
 * Where a form is only usual, such as a sum that does not wrap as it is extended, or a quotient
 * that no lane has carried into, it is assumed, and the uniform condition `holds` tests it at run
 * time. The user of a form must have another way for when that is false.
 *
 *     zext (add %first, lane)             base     zext %first
 *                                         offsets  0, 1, ... 31
 *                                         holds    zext %first + 31 < 2^32
 *
 * It assumes a fresh divergence analysis and exit copies in place. Phis and loads that vary have no
 * form. */
#include "emulator/compiler/vectorise/affine.h"

#include <string.h>

/* These keep every product and sum below far from overflow. */
static const int64_t MAX_OFFSET = 1LL << 30;
static const int64_t MAX_COUNT = 1 << 16;

enum { MAX_DEPTH = 200 };

int64_t affine_least(const int64_t *lanes) {
    int64_t least = 0;
    for (int lane = 0; lane < EMU_LANES; lane++)
        least = lanes[lane] < least ? lanes[lane] : least;
    return least;
}

int64_t affine_most(const int64_t *lanes) {
    int64_t most = 0;
    for (int lane = 0; lane < EMU_LANES; lane++)
        most = lanes[lane] > most ? lanes[lane] : most;
    return most;
}

static bool is_flat(const affine *form) {
    return form->term_count == 0 && affine_least(form->offsets) == 0 &&
           affine_most(form->offsets) == 0;
}

static void require(ir_builder *b, affine *form, ir_value *condition) {
    form->holds = ir_binary(b, IR_AND, form->holds, condition);
}

/* The farthest that the terms take a lane, if their strides are read as unsigned. */
static ir_value *reach_of(ir_builder *b, const affine *form) {
    ir_value *reach = ir_constant(b->fn, 64, 0);
    for (int i = 0; i < form->term_count; i++) {
        ir_value *stride = ir_resize(b, form->terms[i].stride, 64, false);
        uint64_t most = (uint64_t)affine_most(form->terms[i].counts);
        reach = ir_binary(b, IR_ADD, reach, ir_with_constant(b, IR_MUL, stride, most));
    }
    return reach;
}

static bool add_term(ir_builder *b, affine *form, ir_value *stride, const int64_t *counts) {
    if (affine_least(counts) < 0 || affine_most(counts) > MAX_COUNT)
        return false;
    for (int i = 0; i < form->term_count; i++) {
        if (memcmp(form->terms[i].counts, counts, sizeof form->terms[i].counts) == 0) {
            form->terms[i].stride = ir_binary(b, IR_ADD, form->terms[i].stride, stride);
            return true;
        }
    }
    if (form->term_count == IR_MAX_STRIDES)
        return false;
    form->terms[form->term_count].stride = stride;
    memcpy(form->terms[form->term_count++].counts, counts, sizeof form->terms[0].counts);
    return true;
}

static bool add(ir_builder *b, affine *form, const affine *other, ir_op op) {
    form->base = ir_binary(b, op, form->base, other->base);
    for (int lane = 0; lane < EMU_LANES; lane++)
        form->offsets[lane] += op == IR_SUB ? -other->offsets[lane] : other->offsets[lane];
    for (int i = 0; i < other->term_count; i++)
        if (op == IR_SUB || !add_term(b, form, other->terms[i].stride, other->terms[i].counts))
            return false;
    return true;
}

static bool multiply(ir_builder *b, affine *form, ir_value *factor) {
    form->base = ir_binary(b, IR_MUL, form->base, factor);
    for (int i = 0; i < form->term_count; i++)
        form->terms[i].stride = ir_binary(b, IR_MUL, form->terms[i].stride, factor);
    int64_t counts[EMU_LANES], constant = ir_signed(factor->imm, factor->bits);
    bool is_known = factor->op == IR_CONST && constant >= -MAX_OFFSET && constant <= MAX_OFFSET;
    for (int lane = 0; lane < EMU_LANES; lane++) {
        counts[lane] = form->offsets[lane];
        form->offsets[lane] = is_known ? counts[lane] * constant : 0;
    }
    return is_known || (affine_least(counts) == 0 && affine_most(counts) == 0) ||
           add_term(b, form, factor, counts);
}

/* The form survives if no lane is on the other side of the narrow type's end from lane 0. */
static void extend(ir_builder *b, affine *form, const ir_value *narrow, int bits, bool is_signed) {
    int64_t least = affine_least(form->offsets), most = affine_most(form->offsets);
    uint64_t half = ir_sign_bit(narrow->bits);
    if (form->term_count || narrow->possible >= half || (uint64_t)(most - least) >= half) {
        ir_value *from_end = ir_with_constant(b, IR_XOR, form->base, is_signed ? half : 0);
        ir_value *lowest =
            ir_with_constant(b, IR_ADD, ir_resize(b, from_end, 64, false), (uint64_t)least);
        ir_value *extent = ir_with_constant(b, IR_ADD, reach_of(b, form), (uint64_t)(most - least));
        ir_value *highest = ir_binary(b, IR_ADD, lowest, extent);
        require(b, form,
                ir_with_constant(b, IR_ULT, least ? ir_binary(b, IR_OR, lowest, highest) : highest,
                                 2 * half));
    }
    form->base = ir_resize(b, form->base, bits, is_signed);
    for (int i = 0; i < form->term_count; i++)
        form->terms[i].stride = ir_resize(b, form->terms[i].stride, bits, false);
}

static void truncate_to(ir_builder *b, affine *form, int bits) {
    form->base = ir_part(b, form->base, 0, bits);
    for (int i = 0; i < form->term_count; i++)
        form->terms[i].stride = ir_part(b, form->terms[i].stride, 0, bits);
}

/* By a small constant, lane 0 is taken to start a run. Otherwise all are taken to share one. */
static bool divide(ir_builder *b, affine *form, ir_value *divisor, bool wants_quotient,
                   bool is_signed) {
    ir_value *base = form->base;
    int64_t most = affine_most(form->offsets);
    if (form->term_count || affine_least(form->offsets) < 0 ||
        (uint64_t)most > ir_ones(base->bits - 1))
        return false;
    uint64_t limit = ir_ones(base->bits - is_signed) - (uint64_t)most;
    require(b, form, ir_not(b, ir_binary(b, IR_ULT, ir_constant(b->fn, base->bits, limit), base)));
    if (is_signed)
        require(b, form, ir_not(b, ir_with_constant(b, IR_SLT, divisor, 0)));
    /* Lane 0's divisor has had its guard, but only where the form holds. */
    divisor = ir_select(b, ir_with_constant(b, IR_EQ, divisor, 0),
                        ir_constant(b->fn, base->bits, 1), divisor);
    ir_value *remainder = ir_binary(b, IR_UREM, base, divisor);
    bool has_runs = divisor->op == IR_CONST && divisor->imm <= (uint64_t)most;
    if (has_runs && !ir_is_power_of_two(divisor->imm))
        return false;
    require(b, form,
            has_runs ? ir_with_constant(b, IR_EQ, remainder, 0)
                     : ir_binary(b, IR_ULT, ir_with_constant(b, IR_ADD, remainder, (uint64_t)most),
                                 divisor));
    for (int lane = 0; lane < EMU_LANES; lane++) {
        int64_t quotient = has_runs ? form->offsets[lane] / (int64_t)divisor->imm : 0;
        form->offsets[lane] =
            wants_quotient ? quotient : form->offsets[lane] - quotient * (int64_t)divisor->imm;
    }
    form->base = wants_quotient ? ir_binary(b, IR_UDIV, base, divisor) : remainder;
    return true;
}

/* A mask of neighbouring bits is a remainder, less a smaller one. */
static bool mask(ir_builder *b, affine *form, uint64_t kept) {
    int bits = form->base->bits;
    uint64_t unit = kept & -kept, end = (kept + unit) & ir_ones(bits);
    if (end & kept)
        return false;
    if (end && !divide(b, form, ir_constant(b->fn, bits, end), false, false))
        return false;
    ir_value *step = ir_constant(b->fn, bits, unit);
    return unit == 1 || (divide(b, form, step, true, false) && multiply(b, form, step));
}

static bool by_uniform(ir_builder *b, affine *form, ir_op op, ir_value *y) {
    ir_value *one = ir_constant(b->fn, y->bits, 1);
    switch (op) {
    case IR_MUL: return multiply(b, form, y);
    case IR_SHL: return multiply(b, form, ir_binary(b, IR_SHL, one, y));
    case IR_LSHR:
    case IR_ASHR: return divide(b, form, ir_binary(b, IR_SHL, one, y), true, op == IR_ASHR);
    case IR_UDIV:
    case IR_SDIV: return divide(b, form, y, true, op == IR_SDIV);
    case IR_UREM:
    case IR_SREM: return divide(b, form, y, false, op == IR_SREM);
    case IR_AND: return y->op == IR_CONST && mask(b, form, y->imm);
    default: return false;
    }
}

static const affine *form_of(ir_function *fn, affine_cache *cache, ir_value *value, int depth);

static bool binary_form(ir_builder *b, affine_cache *cache, affine *form, const ir_value *value,
                        int depth) {
    const affine *x = form_of(b->fn, cache, ir_arg(value, 0), depth);
    const affine *y = x ? form_of(b->fn, cache, ir_arg(value, 1), depth) : NULL;
    if (!y)
        return false;
    if (ir_has(value, IR_COMMUTES) && is_flat(x)) {
        const affine *flat = x;
        x = y;
        y = flat;
    }
    *form = *x;
    require(b, form, y->holds);
    bool is_disjoint = !(ir_arg(value, 0)->possible & ir_arg(value, 1)->possible);
    if (value->op == IR_ADD || value->op == IR_OFFSET || value->op == IR_SUB)
        return add(b, form, y, value->op == IR_SUB ? IR_SUB : IR_ADD);
    if ((value->op == IR_OR || value->op == IR_XOR) && is_disjoint)
        return add(b, form, y, IR_ADD);
    return is_flat(y) && by_uniform(b, form, value->op, y->base);
}

static bool have_one_shape(const affine *x, const affine *y) {
    return x->term_count + y->term_count == 0 &&
           memcmp(x->offsets, y->offsets, sizeof x->offsets) == 0;
}

/* A clamp is taken to leave every lane alone. */
static bool choice_form(ir_builder *b, affine_cache *cache, affine *form, const ir_value *value,
                        int depth) {
    ir_value *condition = ir_arg(value, 0);
    const affine *yes = form_of(b->fn, cache, ir_arg(value, 1), depth),
                 *no = form_of(b->fn, cache, ir_arg(value, 2), depth);
    if (!yes || !no)
        return false;
    ir_value *always = condition, *never = ir_not(b, condition);
    if (condition->varying) {
        ir_value *votes = ir_emit(b, IR_MASK, 32, 0, IR_ARGS(condition));
        always = ir_with_constant(b, IR_EQ, votes, UINT32_MAX);
        never = ir_with_constant(b, IR_EQ, votes, 0);
    }
    bool follows_no = is_flat(yes) || (!is_flat(no) && ir_arg(value, 2)->id < ir_arg(value, 1)->id);
    *form = follows_no ? *no : *yes;
    if (!have_one_shape(yes, no)) {
        require(b, form, follows_no ? never : always);
        return true;
    }
    form->base = ir_select(b, always, yes->base, no->base);
    form->holds = ir_select(b, always, yes->holds, ir_binary(b, IR_AND, never, no->holds));
    return true;
}

static bool derive(ir_builder *b, affine_cache *cache, affine *form, ir_value *value, int depth) {
    *form = (affine){.holds = ir_constant(b->fn, 1, 1), .base = value};
    if (!value->varying)
        return true;
    if (value->lanes) {
        form->base = ir_constant(b->fn, value->bits, value->lanes[0]);
        for (int lane = 0; lane < EMU_LANES; lane++)
            form->offsets[lane] = ir_signed(value->lanes[lane] - value->lanes[0], value->bits);
        return value->bits > 1;
    }
    if (!ir_has(value, IR_PURE) || value->bits == 1 || depth == MAX_DEPTH)
        return false;
    if (value->op == IR_SELECT)
        return choice_form(b, cache, form, value, depth + 1);
    if (value->arg_count == 2)
        return binary_form(b, cache, form, value, depth + 1);
    bool extends = value->op == IR_ZEXT || value->op == IR_SEXT;
    const affine *x = extends || (value->op == IR_PART && value->imm == 0)
                          ? form_of(b->fn, cache, ir_arg(value, 0), depth + 1)
                          : NULL;
    if (!x)
        return false;
    *form = *x;
    if (extends)
        extend(b, form, ir_arg(value, 0), value->bits, value->op == IR_SEXT);
    else
        truncate_to(b, form, value->bits);
    return true;
}

static const affine *form_of(ir_function *fn, affine_cache *cache, ir_value *value, int depth) {
    affine_answer *answer = &IR_AT(*cache, value);
    if (answer->is_known)
        return answer->form;
    answer->is_known = true;
    affine *form = ARENA_NEW(&fn->scratch, affine, 1);
    ir_builder b = ir_after(fn, value);
    if (derive(&b, cache, form, value, depth) && affine_least(form->offsets) >= -MAX_OFFSET &&
        affine_most(form->offsets) <= MAX_OFFSET)
        answer->form = form;
    return answer->form;
}

const affine *affine_of(ir_function *fn, affine_cache *cache, ir_value *value) {
    return form_of(fn, cache, value, 0);
}
