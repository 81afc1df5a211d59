/* Guards come from the shape that index_wraps.c builds, though they are sound for any:
 *
 *     site = select (or unsigned_fits, signed_fits), 0, blame
 *     report site != 0, ...                                     =>   only if unsigned_fits is false
 */
#include "emulator/compiler/emit/reports.h"

enum { MAX_DEPTH = 4 };

static bool add_guard(report_guards *found, const ir_value *test, bool outcome) {
    while (test->op == (outcome ? IR_AND : IR_OR))
        test = ir_arg(test, 0);
    if (found->count == MAX_GUARDS)
        return false;
    found->tests[found->count] = test;
    found->outcomes[found->count++] = outcome;
    return true;
}

/* Adds guards, one of which holds whenever the value is not 0. False if it finds none. */
static bool guard_nonzero(report_guards *found, const ir_value *value, int depth) {
    if (value->op != IR_SELECT || depth == MAX_DEPTH)
        return ir_is_constant(value, 0);
    const ir_value *yes = ir_arg(value, 1), *no = ir_arg(value, 2);
    if (ir_is_constant(yes, 0) || ir_is_constant(no, 0))
        return add_guard(found, ir_arg(value, 0), ir_is_constant(no, 0));
    return guard_nonzero(found, yes, depth + 1) && guard_nonzero(found, no, depth + 1);
}

report_guards reports_find_guards(const ir_value *report) {
    const ir_value *condition = ir_arg(report, 0);
    const ir_value *is_zero = condition->op == IR_XOR && ir_is_constant(ir_arg(condition, 1), 1)
                                  ? ir_arg(condition, 0)
                                  : NULL;
    report_guards found = {0};
    if (is_zero && is_zero->op == IR_EQ && ir_is_constant(ir_arg(is_zero, 1), 0) &&
        guard_nonzero(&found, ir_arg(is_zero, 0), 0))
        return found;
    return (report_guards){1, {is_zero ? is_zero : condition}, {!is_zero}};
}

/* Going backwards, a pure value is met after all its users but phis. Where irreducible flow breaks
 * that, a value only counts as less essential than it is, and is computed twice. */
ir_int_map reports_find_essentials(ir_function *fn) {
    ir_int_map is_essential = IR_NEW_MAP(fn);
    IR_EACH_BLOCK (block, fn) {
        if (block->condition)
            IR_AT(is_essential, ir_current(block->condition)) = true;
        IR_EACH_VALUE (value, block)
            for (int i = 0;
                 value->op != IR_REPORT && !ir_has(value, IR_PURE) && i < value->arg_count; i++)
                IR_AT(is_essential, ir_arg(value, i)) = true;
    }
    for (const ir_block *block = fn->last; block; block = block->previous)
        for (const ir_value *value = block->last; value; value = value->previous)
            for (int i = 0; IR_AT(is_essential, value) && i < value->arg_count; i++)
                IR_AT(is_essential, ir_arg(value, i)) = true;
    return is_essential;
}
