/* An index is worked out again in 64 bits. Signed arithmetic has a check of its own, so this one
 * looks at unsigned arithmetic and at narrowing. */
#include "emulator/compiler/passes/passes.h"

enum { MAX_DEPTH = 8, NARROWEST_INDEX = 16 };

static bool is_narrowing(const ir_value *value) {
    return value->op == IR_PART && value->converts;
}

/* Hashes wrap on purpose, and then mask, shift or take a remainder. Those end the search. */
static bool may_wrap(const ir_value *value) {
    return value->op == IR_ADD || value->op == IR_SUB || value->op == IR_MUL ||
           (value->op == IR_SHL && ir_arg(value, 1)->op == IR_CONST) || is_narrowing(value);
}

static ir_value *exact_value(ir_builder *b, ir_value *value, bool is_signed, int depth) {
    if (value->bits == 64 || depth == MAX_DEPTH || !may_wrap(value))
        return ir_resize(b, value, 64, is_signed || (value->op == IR_CONST && depth > 0));
    ir_value *x = exact_value(b, ir_arg(value, 0), is_signed, depth + 1);
    if (value->op == IR_PART)
        return x;
    return ir_binary(b, value->op, x, exact_value(b, ir_arg(value, 1), is_signed, depth + 1));
}

/* `i + step` with a negative step wraps on purpose, so operands are tried both ways. */
static void check_index(ir_function *fn, ir_value *access, ir_value *index, bool is_signed) {
    while (index->op == IR_UDIV)
        index = ir_arg(index, 0);
    if (index->bits < NARROWEST_INDEX || !(is_signed ? is_narrowing(index) : may_wrap(index)))
        return;
    ir_builder b = ir_before(fn, access);
    ir_value *as_unsigned = exact_value(&b, index, false, 0), *as_signed = exact_value(&b, index, true, 0);
    ir_value *used = ir_resize(&b, index, 64, is_signed);
    ir_value *is_exact = ir_binary(&b, IR_OR, ir_binary(&b, IR_EQ, as_unsigned, used),
                                   ir_binary(&b, IR_EQ, as_signed, used));
    if (!index->site)
        index->site = ir_add_site(fn, "overflow", index->place,
                                  json_pack("{s:s, s:i}", "operator", "wrap", "bits", index->bits));
    ir_report(&b, ir_not(&b, is_exact), index->site, as_unsigned, used);
    access->previous->args[4] = ir_constant(fn, 32, (uint64_t)access->site);
}

static void check_terms(ir_function *fn, ir_value *access, ir_value *value, int depth) {
    if (value->op == IR_ZEXT || value->op == IR_SEXT) {
        check_index(fn, access, ir_arg(value, 0), value->op == IR_SEXT);
        return;
    }
    bool combines = value->op == IR_OFFSET || (may_wrap(value) && value->op != IR_PART);
    for (int i = 0; combines && depth < MAX_DEPTH && i < 2; i++)
        check_terms(fn, access, ir_arg(value, i), depth + 1);
}

void pass_check_wraps(ir_function *fn) {
    IR_EACH_BLOCK(block, fn)
        IR_EACH_VALUE(value, block)
            if (ir_is_access(value))
                check_terms(fn, value, ir_arg(value, IR_POINTER), 0);
}
