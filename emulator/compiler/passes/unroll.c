/* Fully unrolls short counted loops that index thread variables, so that scalar replacement can
 * turn those into values. Other loops are left alone.
 *
 * The trip count comes from running the exit's condition on constants. That many copies of the body
 * are peeled off in front of the loop, which is left to run only as far as its exit. So every value
 * that is used after the loop is still there, and no use has to be rewritten.
 *
 * It takes loops with one exit that every iteration passes, and assumes that sites have not been
 * added. A simplification must follow, to fold the copies and drop what is left of the loop.
 *
 *     @head  %i:64 = phi @a 0, @body %n          store $v, 0, 7
 *            %c:1 = ult %i, 8                    %p:64 = offset $v, 4
 *            branch %c, @body, @after      =>    store %p, 0, 7
 *     @body  %p:64 = offset $v, %i
 *            store %p, 0, 7
 *            %n:64 = add %i, 4
 *            jump @head
 */
#include "emulator/compiler/passes/passes.h"

enum {
    MAX_TRIPS = 64,
    MAX_LOOP_COST = 1500,   /* of the unrolled loop */
    MAX_TOTAL_COST = 12000, /* added to one kernel */
    MEMORY_COST = 12,       /* an access that stays is much more code than an operation */
    MAX_COUNTERS = 8,
    MAX_DEPTH = 12,
};

typedef struct {
    ir_function *fn;
    ir_int_map counted_by; /* the header's index, for a value that changes as that loop runs */
    ir_value_map copies;   /* in the iteration that is being peeled */
} unroller;

/* The loop's only way out, if every iteration passes it. */
static ir_block *only_exit(const ir_loop *loop) {
    ir_block *exit = NULL;
    for (ir_block *block = loop->header; block != loop->latch->next; block = block->next) {
        for (int i = 0; i < 2; i++) {
            if (!block->successors[i] || ir_loop_contains(loop, block->successors[i]))
                continue;
            if (exit)
                return NULL;
            exit = block;
        }
    }
    return exit && exit->loop == loop && ir_dominates(exit, loop->latch) ? exit : NULL;
}

/* A counter's value in this iteration is a distance from `base`, or from 0. */
typedef struct {
    const ir_object *base;
    uint64_t bits;
} known;

typedef struct {
    const ir_function *fn;
    const ir_loop *loop;
    const ir_value *counters[MAX_COUNTERS];
    known values[MAX_COUNTERS];
    int count, iteration, entry;
} simulation;

static bool compute(simulation *s, const ir_value *value, int depth, known *result);

static bool compute_counter(simulation *s, const ir_value *phi, int depth, known *result) {
    for (int i = 0; i < s->count; i++)
        if (s->counters[i] == phi)
            return *result = s->values[i], true;
    if (s->iteration > 0 || s->count == MAX_COUNTERS ||
        !compute(s, ir_arg(phi, s->entry), depth, result))
        return false;
    s->counters[s->count] = phi;
    s->values[s->count++] = *result;
    return true;
}

static bool compute(simulation *s, const ir_value *value, int depth, known *result) {
    *result = (known){0};
    if (value->op == IR_CONST)
        return result->bits = value->imm, true;
    if (value->op == IR_OBJECT)
        return result->base = value->object, true;
    if (depth == MAX_DEPTH)
        return false;
    if (value->op == IR_PHI && value->block == s->loop->header)
        return compute_counter(s, value, depth + 1, result);
    if (!ir_has(value, IR_PURE))
        return false;
    known operands[3] = {0};
    uint64_t bits[3];
    for (int i = 0; i < value->arg_count; i++) {
        if (!compute(s, ir_arg(value, i), depth + 1, &operands[i]))
            return false;
        bits[i] = operands[i].bits;
    }
    bool compares = value->op == IR_EQ || value->op == IR_ULT;
    if (value->op == IR_OFFSET)
        result->base = operands[0].base;
    else if (compares ? operands[0].base != operands[1].base : operands[0].base || operands[1].base)
        return false;
    return ir_evaluate(s->fn, value, bits, &result->bits);
}

/* How often the loop goes back, or -1. */
static int count_trips(const ir_function *fn, const ir_loop *loop, const ir_block *exit) {
    int back = ir_predecessor_index(loop->header, loop->latch);
    simulation s = {.fn = fn, .loop = loop, .entry = 1 - back};
    for (; s.iteration <= MAX_TRIPS; s.iteration++) {
        known condition, next[MAX_COUNTERS];
        if (!compute(&s, ir_current(exit->condition), 0, &condition))
            return -1;
        if (!ir_loop_contains(loop, exit->successors[condition.bits ? 0 : 1]))
            return s.iteration;
        for (int i = 0; i < s.count; i++)
            if (!compute(&s, ir_arg(s.counters[i], back), 0, &next[i]))
                return -1;
        for (int i = 0; i < s.count; i++)
            s.values[i] = next[i];
    }
    return -1;
}

static bool points_to_thread_memory(const ir_value *pointer) {
    while (pointer->op == IR_OFFSET)
        pointer = ir_arg(pointer, 0);
    for (int i = 0; pointer->op == IR_PHI && i < pointer->arg_count; i++)
        if (ir_base_object(ir_arg(pointer, i)))
            pointer = ir_arg(pointer, i);
    return ir_base_object(pointer) && ir_base_object(pointer)->kind == IR_THREAD;
}

/* The cost of one iteration, or 0 if no address in thread memory depends on a loop's phi. Those of
 * inner loops count too, since their bounds may be known once this one is unrolled. */
static int64_t iteration_cost(unroller *u, const ir_loop *loop) {
    const int this_loop = loop->header->index;
    int64_t cost = 0;
    bool pays = false;
    for (ir_block *block = loop->header; block != loop->latch->next; block = block->next) {
        IR_EACH_VALUE (value, block) {
            bool depends = value->op == IR_PHI && block == block->loop->header;
            for (int i = 0; i < value->arg_count && value->op != IR_ELEMENT; i++)
                depends |= IR_AT(u->counted_by, ir_arg(value, i)) == this_loop;
            IR_AT(u->counted_by, value) = depends ? this_loop : 0;
            bool is_own = ir_is_access(value) && points_to_thread_memory(ir_arg(value, IR_POINTER));
            pays |= is_own && IR_AT(u->counted_by, ir_arg(value, IR_POINTER)) == this_loop;
            bool vanishes = is_own || value->op == IR_OFFSET || value->op == IR_ELEMENT;
            cost += vanishes                                          ? 0
                    : ir_is_access(value) || ir_has(value, IR_YIELDS) ? MEMORY_COST
                                                                      : 1;
        }
    }
    return pays ? cost + 1 : 0;
}

/* A new block has index 0, so it is in no loop. */
static ir_value *copy_of(unroller *u, const ir_loop *loop, ir_value *value) {
    value = ir_current(value);
    return value->block && ir_loop_contains(loop, value->block) ? IR_AT(u->copies, value) : value;
}

static void copy_values(unroller *u, const ir_loop *loop, ir_block *block, ir_block *copy) {
    ir_function *fn = u->fn;
    int entry = 1 - ir_predecessor_index(loop->header, loop->latch);
    IR_EACH_VALUE (value, block) {
        if (value->op == IR_PHI && block == loop->header) {
            IR_AT(u->copies, value) = ir_arg(value, entry);
            continue;
        }
        ir_value *twin = ir_new_value(fn, value->op, value->bits, value->arg_count, value->args);
        twin->imm = value->imm;
        twin->location = value->location;
        twin->attached_count = value->attached_count;
        twin->attachment = value->attachment;
        twin->converts = value->converts;
        twin->object = value->object;
        if (ir_is_access(value))
            twin->access = ir_copy_access(fn, value->access);
        ir_insert(copy, NULL, IR_AT(u->copies, value) = twin);
    }
}

static void peel_iteration(unroller *u, const ir_loop *loop, const ir_block *exit) {
    ir_function *fn = u->fn;
    ir_block *header = loop->header, *end = loop->latch->next;
    ir_block **copies = ARENA_NEW(&fn->scratch, ir_block *, loop->latch->index - header->index + 1);
    for (ir_block *block = header; block != end; block = block->next)
        copy_values(u, loop, block,
                    copies[block->index - header->index] = ir_new_block(fn, header->previous));
    for (ir_block *block = header; block != end; block = block->next) {
        ir_block *copy = copies[block->index - header->index];
        copy->location = block->location;
        copy->in_library = block->in_library;
        IR_EACH_VALUE (twin, copy)
            for (int i = 0; i < twin->arg_count; i++)
                twin->args[i] = copy_of(u, loop, twin->args[i]);
        for (int i = 0; block != header && i < block->predecessor_count; i++)
            ir_add_predecessor(fn, copy, copies[block->predecessors[i]->index - header->index]);
        for (int i = 0, kept = 0; i < 2; i++) {
            ir_block *to = block->successors[i];
            if (to && ir_loop_contains(loop, to))
                copy->successors[kept++] = to == header ? to : copies[to->index - header->index];
        }
        copy->condition =
            block->condition && block != exit ? copy_of(u, loop, block->condition) : NULL;
    }
    int back = ir_predecessor_index(header, loop->latch);
    ir_block *before = header->predecessors[1 - back];
    before->successors[before->successors[0] == header ? 0 : 1] = copies[0];
    ir_add_predecessor(fn, copies[0], before);
    header->predecessors[1 - back] = header->previous;
    for (ir_value *phi = header->first; phi && phi->op == IR_PHI; phi = phi->next)
        phi->args[1 - back] = copy_of(u, loop, phi->args[back]);
}

static bool try_unrolling(unroller *u, const ir_loop *loop) {
    ir_function *fn = u->fn;
    ir_block *exit = loop->header->predecessor_count == 2 ? only_exit(loop) : NULL;
    int64_t cost = exit ? iteration_cost(u, loop) : 0;
    int trips = cost ? count_trips(fn, loop, exit) : -1;
    if (trips < 0 || cost * trips > MAX_LOOP_COST ||
        fn->unrolled_values + cost * (trips - 1) > MAX_TOTAL_COST)
        return false;
    fn->unrolled_values += cost * (trips - 1);
    for (int i = 0; i < trips; i++)
        peel_iteration(u, loop, exit);
    exit->condition = ir_constant(fn, 1, !ir_loop_contains(loop, exit->successors[0]));
    return true;
}

/* Inner loops go first. The loops around one that changed wait until it has been cleaned. */
bool pass_unroll(ir_function *fn) {
    int last_changed = -1;
    unroller u = {.fn = fn, .counted_by = IR_NEW_MAP(fn), .copies = IR_NEW_MAP(fn)};
    for (int i = 0; i < fn->block_count && !fn->is_irreducible; i++) {
        const ir_loop *loop = fn->blocks[i]->loop;
        if (loop && loop->latch->index == i && loop->header->index > last_changed &&
            try_unrolling(&u, loop))
            last_changed = i;
    }
    if (last_changed >= 0)
        ir_analyse_flow(fn);
    return last_changed >= 0;
}
