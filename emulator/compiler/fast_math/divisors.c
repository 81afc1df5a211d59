/* A loop's division by something that is the same in every round becomes a product, since LLVM
 * computes the reciprocal once, before the loop.
 *
 *     for (...) y[i] = x[i] / sum;      =>      for (...) y[i] = x[i] * (1 / sum);
 */
#include "emulator/compiler/fast_math/terms.h"

/* How many operations are looked at before a value is taken to change. */
enum { MAX_STEPS = 64 };

static bool reads_constant_memory(const ir_value *load) {
    const ir_object *object = ir_base_object(ir_arg(load, IR_POINTER));
    return object && object->read_only && !load->access->is_volatile;
}

static bool is_invariant_value(const ir_loop *loop, const ir_value *value, int *steps) {
    if (!value->block || !ir_loop_contains(loop, value->block))
        return true;
    const bool may_move = value->op == IR_LOAD ? reads_constant_memory(value)
                                               : ir_has(value, IR_PURE) || value->op == IR_ELEMENT;
    if (!may_move || ++*steps > MAX_STEPS)
        return false;
    for (int i = 0; i < value->arg_count; i++)
        if (!is_invariant_value(loop, ir_arg(value, i), steps))
            return false;
    return true;
}

static bool is_invariant(const ir_loop *loop, const term *each, int *steps) {
    if (!each->x)
        return is_invariant_value(loop, each->value, steps);
    if (!ir_loop_contains(loop, each->source->place.block))
        return true;
    return ++*steps <= MAX_STEPS && is_invariant(loop, each->x, steps) &&
           (!each->y || is_invariant(loop, each->y, steps));
}

term *fast_math_invert_divisor(term_graph *graph, term *each) {
    const ir_loop *loop = each->source->place.block->loop;
    if (each->op != TERM_DIVIDE || !loop || each->y->op == TERM_CONSTANT ||
        !is_invariant(loop, each->y, &(int){0}) || is_invariant(loop, each->x, &(int){0}))
        return NULL;
    each->source->has_reciprocal = true;
    term *one = term_constant(graph, each->is_half, 1);
    term *reciprocal = term_make(graph, TERM_DIVIDE, one, each->y);
    return term_licensed(graph, LICENCE_RECIPROCAL,
                         term_make(graph, TERM_MULTIPLY, each->x, reciprocal));
}
