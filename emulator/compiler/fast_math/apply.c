/* Fast math as Apple compiles it: the rewrites of combine.c, then those of reassociate.c and
 * divisors.c, and then the first again, in the order of LLVM's pipeline. In fast mode a value also
 * equals itself. LLVM itself is not used, as its rules change with its version and differ from
 * Apple's.
 *
 * It assumes that variables have been replaced, and that no loop has been unrolled, as none is in
 * Apple's output. It changes results, so it runs before anything that differs between variants, and
 * ignores the uses that checks add. The values as written stay, until dead code is removed.
 *
 *     %s:32 = fadd %a, %b math=fast
 *     %d:32 = fsub %s, %a math=fast           =>    %q:32 = fmul %b, 0x3eaaaaab
 *     %q:32 = fdiv %d, 0x40400000 math=fast
 */
#include "emulator/compiler/fast_math/terms.h"

enum { MAX_SWEEPS = 8 };

static bool has_marks(ir_function *fn) {
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->math)
                return true;
    return false;
}

static void assume_no_nan(ir_function *fn, ir_value_map *equals, ir_value *value) {
    if (value->math != IR_FAST_MATH || (value->op != IR_FEQ && value->op != IR_FLE))
        return;
    ir_value *x = ir_arg(value, 0);
    if (x->op == IR_UNDEF ||
        fast_math_first(equals, x) != fast_math_first(equals, ir_arg(value, 1)))
        return;
    ir_builder b = ir_before(fn, value);
    if (fn->checks_fast_math)
        fast_math_report(&b, ir_not(&b, ir_binary(&b, IR_FEQ, x, x)), EFFECT_COMPARISON,
                         (term_blame){LICENCE_FINITE, b.location}, x, x);
    ir_replace(value, ir_constant(fn, 1, 1));
}

static void combine(term_graph *graph) {
    for (int i = 0; i < MAX_SWEEPS && term_sweep(graph, fast_math_combine); i++)
        continue;
}

static void give_value(term *each) {
    static const ir_op ops[] = {[TERM_ADD] = IR_FADD,
                                [TERM_SUBTRACT] = IR_FSUB,
                                [TERM_MULTIPLY] = IR_FMUL,
                                [TERM_DIVIDE] = IR_FDIV};
    ir_builder *b = &each->source->place;
    if (each->op == TERM_MOVE) {
        each->value = each->x->value;
        return;
    }
    if (each->op == TERM_NEGATE) {
        each->value =
            ir_with_constant(b, IR_XOR, each->x->value, ir_sign_bit(each->x->value->bits));
        return;
    }
    ir_value *x = term_wide(b, each->x);
    ir_value *result = ir_binary(b, ops[each->op], x, term_wide(b, each->y));
    if (result->block)
        result->contracts = each->source->contracts;
    each->value = each->is_half ? ir_convert(b, IR_TO_HALF, 16, result) : result;
}

static void inherit_blame(term *user, const term *operand) {
    if (!operand)
        return;
    user->has_reciprocal |= operand->has_reciprocal;
    if (operand->blame.licence > user->blame.licence)
        user->blame = operand->blame;
}

/* A check needs to tell a result from an input that happens to be the same value. */
static ir_value *result_of(term *source, term_map *results, table *copies) {
    ir_function *fn = source->place.fn;
    ir_value *value = source->rewritten->value;
    if (!fn->checks_fast_math)
        return value;
    void **copy = table_slot(&fn->scratch, copies, (uintptr_t)source, 0);
    if (!*copy) {
        ir_value *made = *copy = ir_emit(&source->place, IR_OR, value->bits, 0,
                                         IR_ARGS(value, ir_constant(fn, value->bits, 0)));
        IR_AT(*results, made) = source;
    }
    return *copy;
}

/* Only what is outside the graph changes its operands, so the graph as written stays whole. */
static void use_results(term_graph *graph, term_map *results, int first_made) {
    table copies = {0};
    IR_EACH_BLOCK (block, graph->fn) {
        IR_EACH_VALUE (value, block) {
            if (value->id >= first_made || IR_AT(graph->is_read, value))
                continue;
            for (int i = 0; i < value->arg_count; i++) {
                term *source = IR_AT(graph->terms, ir_arg(value, i));
                if (source && source->outside_uses)
                    value->args[i] = result_of(source, results, &copies);
            }
        }
    }
}

bool pass_apply_fast_math(ir_function *fn) {
    if (!has_marks(fn))
        return false;
    ir_value_map equals = fast_math_find_equals(fn);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            assume_no_nan(fn, &equals, value);

    term_graph graph = {.fn = fn, .terms = IR_NEW_MAP(fn), .is_read = IR_NEW_MAP(fn)};
    fast_math_read(&graph, &equals);
    combine(&graph);
    term_sweep(&graph, fast_math_reassociate);
    term_sweep(&graph, fast_math_invert_divisor);
    combine(&graph);
    term_sweep(&graph, NULL);

    /* A move, and the product inside a multiply-add, have no value yet. The check needs one. */
    for (size_t i = 0; fn->checks_fast_math && i < graph.written.count; i++) {
        term *each = graph.written.items[i];
        if (!each->value) {
            give_value(each);
            IR_AT(graph.is_read, each->value) = true;
        }
    }
    const int first_made = fn->value_count;
    for (size_t i = 0; i < graph.rewritten.count; i++)
        give_value(graph.rewritten.items[i]);
    term_map results = IR_NEW_MAP(fn);
    use_results(&graph, &results, first_made);
    if (!fn->checks_fast_math)
        return true;

    for (size_t i = 0; i < graph.written.count; i++) {
        term *each = graph.written.items[i];
        inherit_blame(each, each->y);
        inherit_blame(each, each->x);
    }
    fast_math_check_results(&graph);
    fast_math_check_decisions(fn, &results, first_made);
    return true;
}
