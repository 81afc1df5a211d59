/* Tells the atomics of a lock-free protocol from those that count on a barrier, for `race`.
 *
 * Atomics never race in the language's sense. But a histogram that is cleared, filled and read with
 * no barriers between is wrong all the same, while a lock or a queue is right with none. What sets
 * a protocol apart is that its threads act on what they see. So an atomic `needs_order` unless it
 * is
 *
 *     an update   that exchanges, or that a loop waits on
 *     a load      that feeds a compare-exchange, that a loop waits on or repeats, that decides on
 *                 a later atomic, or that comes after the thread has waited or won somewhere else
 *     a store     that comes after the thread has waited or won anywhere, as an unlock does
 *
 * "After" is in source order, since the last barrier. Where in doubt it sees a protocol, which can
 * only hide a race. It assumes that sites have been added, and changes nothing but them.
 *
 *     site 1 atomic operation=store           site 1 atomic operation=store needs_order
 *     site 2 atomic operation=exchange   =>   site 2 atomic operation=exchange
 */
#include "emulator/compiler/passes/passes.h"

/* Each set holds some values, and all that they are computed from. */
typedef struct {
    ir_function *fn;
    ir_worklist decides;     /* a branch */
    ir_worklist ends_loop;   /* decides whether a loop goes on */
    ir_worklist is_carried;  /* into the next round, to do that */
    ir_worklist is_compared; /* by a compare-exchange, or is lost sight of in thread memory */
} analysis;

/* What a thread has acted on since the last barrier. */
typedef struct {
    ir_value *won; /* the first update whose result decided something */
    bool has_won_several, has_waited;
} knowledge;

static site_operator operation_of(const analysis *a, const ir_value *atomic) {
    return ir_site_of(a->fn, atomic)->operation;
}

/* The conditions on the way from the dominator `top` down to `block`. */
static void add_conditions(ir_worklist *set, const ir_block *block, const ir_block *top) {
    for (; block; block = block == top || block == block->dominator ? NULL : block->dominator)
        if (block->condition)
            ir_worklist_add(set, ir_current(block->condition));
}

static bool starts_loop(const ir_block *block) {
    return block->loop && block->loop->header == block;
}

/* A phi also comes from the branches that choose its operand. */
static void add_sources(ir_worklist *set) {
    for (const ir_value *value; (value = ir_worklist_take(set));) {
        for (int i = 0; i < value->arg_count; i++) {
            ir_worklist_add(set, ir_arg(value, i));
            if (value->op == IR_PHI && !starts_loop(value->block))
                add_conditions(set, value->block->predecessors[i], value->block->dominator);
        }
    }
}

static void find_sets(analysis *a) {
    IR_EACH_BLOCK (block, a->fn) {
        add_conditions(&a->decides, block, block);
        for (int i = 0; i < 2 && block->successors[i]; i++)
            if (!ir_loop_contains(block->loop, block->successors[i]))
                add_conditions(&a->ends_loop, block, block->loop->header);
        IR_EACH_VALUE (value, block)
            if ((value->op == IR_ATOMIC && operation_of(a, value) == OPERATOR_COMPARE_EXCHANGE) ||
                (value->op == IR_STORE && ir_may_reach_thread(value)))
                for (int i = IR_FIRST_ELEMENT; i < value->arg_count; i++)
                    ir_worklist_add(&a->is_compared, ir_arg(value, i));
    }
    add_sources(&a->decides);
    add_sources(&a->ends_loop);
    add_sources(&a->is_compared);
    IR_EACH_BLOCK (block, a->fn)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_PHI && starts_loop(block) && IR_AT(a->ends_loop.was_added, value))
                ir_worklist_add(&a->is_carried, value);
    add_sources(&a->is_carried);
}

static bool is_awaited(analysis *a, const ir_value *atomic) {
    return IR_AT(a->is_carried.was_added, atomic) ||
           (atomic->block->loop && IR_AT(a->ends_loop.was_added, atomic));
}

/* False when that is not known. */
static bool are_apart(ir_value *x, ir_value *y) {
    int64_t at_x, at_y;
    const ir_value *owner_x = ir_arg(x, IR_OWNER), *owner_y = ir_arg(y, IR_OWNER);
    if (owner_x != owner_y)
        return owner_x->op == IR_OBJECT_NUMBER && owner_y->op == IR_OBJECT_NUMBER;
    return ir_static_address(ir_arg(x, IR_POINTER), &at_x) &&
           ir_static_address(ir_arg(y, IR_POINTER), &at_y) && at_x != at_y;
}

/* The outermost loop around the block that has no barrier, or NULL. */
static const ir_loop *unbroken_loop(const ir_block *inner) {
    const ir_loop *found = NULL;
    for (const ir_loop *loop = inner->loop; loop; found = loop, loop = loop->parent)
        for (ir_block *block = loop->header; block != loop->latch->next; block = block->next)
            IR_EACH_VALUE (value, block)
                if (value->op == IR_BARRIER)
                    return found;
    return found;
}

/* Whether the thread may go on to write or wait on that memory before a barrier. */
static bool leads_to_atomic(analysis *a, ir_value *load) {
    const ir_loop *loop = unbroken_loop(load->block);
    for (ir_block *block = loop ? loop->header : load->block; block; block = block->next) {
        for (ir_value *value = block == load->block && !loop ? load : block->first; value;
             value = value->next) {
            if (value->op == IR_BARRIER)
                return false;
            if (value->op == IR_ATOMIC && !are_apart(load, value) &&
                (operation_of(a, value) != OPERATOR_LOAD || is_awaited(a, value)))
                return true;
        }
    }
    return false;
}

static bool load_needs_order(analysis *a, const knowledge *known, ir_value *load) {
    int64_t offset;
    if (IR_AT(a->is_compared.was_added, load) || is_awaited(a, load) || known->has_waited ||
        known->has_won_several || (known->won && are_apart(known->won, load)))
        return false;
    if (!IR_AT(a->decides.was_added, load))
        return true;
    const bool repeats =
        ir_static_address(ir_arg(load, IR_POINTER), &offset) && unbroken_loop(load->block);
    return !repeats && !leads_to_atomic(a, load);
}

static bool needs_order(analysis *a, const knowledge *known, ir_value *atomic) {
    switch (operation_of(a, atomic)) {
    case OPERATOR_LOAD: return load_needs_order(a, known, atomic);
    case OPERATOR_STORE: return !known->won && !known->has_waited;
    case OPERATOR_EXCHANGE:
    case OPERATOR_COMPARE_EXCHANGE: return false;
    default: return !is_awaited(a, atomic);
    }
}

static void learn(analysis *a, knowledge *known, ir_value *atomic) {
    if (operation_of(a, atomic) == OPERATOR_LOAD) {
        known->has_waited |= is_awaited(a, atomic) && !IR_AT(a->is_compared.was_added, atomic);
    } else if (IR_AT(a->decides.was_added, atomic)) {
        known->has_won_several |= known->won && are_apart(known->won, atomic);
        known->won = known->won ? known->won : atomic;
    }
}

static bool may_be_in_threadgroup(const ir_value *value) {
    return value->op == IR_ATOMIC &&
           (ir_is_in_threadgroup(value) || ir_arg(value, IR_OWNER)->op != IR_OBJECT_NUMBER);
}

void pass_find_atomic_roles(ir_function *fn) {
    bool has_any = false;
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            has_any |= may_be_in_threadgroup(value);
    if (!has_any || fn->is_irreducible)
        return;
    analysis a = {fn, IR_NEW_WORKLIST(fn), IR_NEW_WORKLIST(fn), IR_NEW_WORKLIST(fn),
                  IR_NEW_WORKLIST(fn)};
    find_sets(&a);
    knowledge known = {0};
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_BARRIER)
                known = (knowledge){0};
            if (may_be_in_threadgroup(value))
                ir_site_of(fn, value)->needs_order = needs_order(&a, &known, value);
            if (value->op == IR_ATOMIC)
                learn(&a, &known, value);
        }
    }
}
