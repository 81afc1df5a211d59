/* Reads marked values into terms. Operations that are written twice become one term.
 *
 * It also gives each input its rank, as LLVM's reassociation does: loads, phis and the results of
 * the standard library are numbered in the order of the source, and a later block starts far above
 * an earlier one. */
#include "emulator/compiler/fast_math/terms.h"

#include "support/number.h"

enum { BLOCK_RANK_SHIFT = 16 };

typedef struct {
    term_graph *graph;
    ir_function *fn;
    ir_value_map *equals;
    ir_int_map uses; /* without those of checks and watches, which must not change any result */
    term_map inputs;
    term_map final_inputs; /* for the phis of loops, where they are used after the loop */
    table operations;
    ir_value *value; /* that is being read */
} reader;

static bool is_loop_phi(const ir_value *value) {
    return value->op == IR_PHI && value->block->loop && value->block->loop->header == value->block;
}

static term *input(reader *self, ir_value *value) {
    const bool is_half = value->bits == 16;
    if (value->op == IR_CONST) {
        const double number = number_decode(value->imm, is_half ? NUMBER_HALF : NUMBER_FLOAT);
        if (term_can_hold(is_half, number))
            return term_constant(self->graph, is_half, number);
    }
    value = fast_math_first(self->equals, value);
    const bool is_final =
        is_loop_phi(value) && !ir_loop_contains(value->block->loop, self->value->block);
    term **known = is_final ? &IR_AT(self->final_inputs, value) : &IR_AT(self->inputs, value);
    /* Undefined values must not cancel, as that would hide them. */
    if (!*known || value->op == IR_UNDEF) {
        *known = ARENA_NEW(&self->fn->scratch, term, 1);
        **known = (term){.op = TERM_INPUT, .is_half = is_half, .value = value};
    }
    return *known;
}

static term *operation(reader *self, term_op op, term *x, term *y, ir_value *result) {
    term_graph *graph = self->graph;
    const ir_value *value = self->value;
    const bool contracts = !y ? x->contracts : value->contracts || value->op == IR_FMA;
    const bool swaps = (op == TERM_ADD || op == TERM_MULTIPLY) && (uintptr_t)y < (uintptr_t)x;
    /* The low bits of an allocation's address are free. */
    void **slot =
        table_slot(&self->fn->scratch, &self->operations, (uintptr_t)(swaps ? y : x) | op,
                   (uintptr_t)(swaps ? x : y) | value->math << 2 | value->is_lane << 1 | contracts);
    term *made = *slot;
    if (made && fast_math_is_available(self->fn, made->place.block, value->block))
        return made;
    made = *slot = ARENA_NEW(&self->fn->scratch, term, 1);
    *made = (term){.op = op,
                   .is_half = x->is_half,
                   .x = x,
                   .y = y,
                   .value = result,
                   .source = made,
                   .place = ir_after(self->fn, self->value),
                   .mode = value->math,
                   .contracts = contracts,
                   .is_lane = value->is_lane};
    ARENA_PUSH(&self->fn->scratch, graph->written.items, graph->written.count, made);
    return made;
}

static term *operand(reader *self, ir_value *value) {
    term *known = IR_AT(self->graph->terms, value);
    if (!known)
        return input(self, value);
    return known->is_lane == self->value->is_lane ? known
                                                  : operation(self, TERM_MOVE, known, NULL, NULL);
}

/* An operand of a half operation has been widened, and a constant one has folded. */
static term *half_operand(reader *self, ir_value *wide) {
    if (wide->op == IR_CONST) {
        const double number = number_decode(wide->imm, NUMBER_FLOAT);
        return input(self, ir_constant(self->fn, 16, number_encode(number, NUMBER_HALF)));
    }
    IR_AT(self->graph->is_read, wide) = true;
    return operand(self, ir_arg(wide, 0));
}

static term_op term_op_of(ir_op op) {
    switch (op) {
    case IR_FADD: return TERM_ADD;
    case IR_FSUB: return TERM_SUBTRACT;
    case IR_FMUL: return TERM_MULTIPLY;
    case IR_FDIV: return TERM_DIVIDE;
    default: return TERM_INPUT;
    }
}

static term *read_half(reader *self, ir_value *value) {
    const ir_value *wide = ir_arg(value, 0);
    if (term_op_of(wide->op) == TERM_INPUT)
        return NULL;
    for (int i = 0; i < 2; i++)
        if (ir_arg(wide, i)->op != IR_CONST && ir_arg(wide, i)->op != IR_FROM_HALF)
            return NULL;
    IR_AT(self->graph->is_read, wide) = true;
    term *x = half_operand(self, ir_arg(wide, 0));
    return operation(self, term_op_of(wide->op), x, half_operand(self, ir_arg(wide, 1)), value);
}

/* NULL for a comparison. */
static term *read_value(reader *self, ir_value *value) {
    self->value = value;
    if (value->op == IR_TO_HALF)
        return read_half(self, value);
    if (value->op == IR_XOR && ir_is_constant(ir_arg(value, 1), ir_sign_bit(value->bits)))
        return operation(self, TERM_NEGATE, operand(self, ir_arg(value, 0)), NULL, value);
    if (value->op != IR_FMA && term_op_of(value->op) == TERM_INPUT)
        return NULL;
    term *x = operand(self, ir_arg(value, 0)), *y = operand(self, ir_arg(value, 1));
    if (value->op != IR_FMA)
        return operation(self, term_op_of(value->op), x, y, value);
    term *product = operation(self, TERM_MULTIPLY, x, y, NULL);
    return operation(self, TERM_ADD, product, operand(self, ir_arg(value, 2)), value);
}

typedef IR_MAP(int64_t) rank_map;

static int64_t highest_rank(rank_map *ranks, const ir_value *user) {
    int64_t highest = 0;
    for (int i = 0; i < user->arg_count; i++)
        if (IR_AT(*ranks, ir_arg(user, i)) > highest)
            highest = IR_AT(*ranks, ir_arg(user, i));
    return highest;
}

/* Apple's loops test at their end, so what follows one uses the values of its last round. */
static void rank_final_inputs(reader *self, rank_map *ranks) {
    for (ir_block *block = self->fn->last; block; block = block->previous) {
        for (ir_value *phi = block->first; phi && is_loop_phi(phi); phi = phi->next) {
            IR_AT(*ranks, phi) = highest_rank(ranks, phi);
            if (IR_AT(self->final_inputs, phi))
                IR_AT(self->final_inputs, phi)->rank = IR_AT(*ranks, phi);
        }
    }
}

static bool takes_a_rank(reader *self, const ir_value *value) {
    const bool counts = IR_AT(self->inputs, value) || ir_is_access(value) || value->op == IR_PHI;
    return value->op == IR_STORE || (counts && IR_AT(self->uses, value) > 0);
}

static bool follows_assertion(reader *self, const ir_block *block) {
    const ir_block *head = block->dominator;
    return head && head->condition && !IR_AT(self->uses, ir_current(head->condition));
}

static void rank_inputs(reader *self) {
    rank_map ranks = IR_NEW_MAP(self->fn);
    int64_t latest = 0;
    IR_EACH_BLOCK (block, self->fn) {
        if (!follows_assertion(self, block))
            latest = (int64_t)(block->index + 1) << BLOCK_RANK_SHIFT;
        IR_EACH_VALUE (value, block) {
            int64_t *rank = &IR_AT(ranks, value);
            term *as_input = IR_AT(self->inputs, value);
            if (IR_AT(*self->equals, value))
                *rank = IR_AT(ranks, IR_AT(*self->equals, value));
            else if (value->op == IR_ELEMENT || IR_AT(self->graph->is_read, value))
                *rank = highest_rank(&ranks, value) + (value->math != IR_SAFE_MATH);
            else if (value->op == IR_FROM_HALF || value->op == IR_TO_HALF)
                *rank = highest_rank(&ranks, value) + 1;
            else
                *rank = latest += takes_a_rank(self, value);
            if (as_input)
                as_input->rank = *rank;
        }
    }
    rank_final_inputs(self, &ranks);
}

static void count_outside_uses(reader *self) {
    term_graph *graph = self->graph;
    IR_EACH_BLOCK (block, self->fn) {
        IR_EACH_VALUE (value, block) {
            if (IR_AT(graph->is_read, value) && IR_AT(self->uses, value) > 0)
                for (int i = 0; i < value->arg_count; i++)
                    if (IR_AT(graph->terms, ir_arg(value, i)))
                        IR_AT(graph->terms, ir_arg(value, i))->outside_uses--;
            if (IR_AT(graph->terms, value))
                IR_AT(graph->terms, value)->outside_uses += IR_AT(self->uses, value);
        }
    }
}

static term *copy_of(term *each) {
    return each && each->source ? each->rewritten : each;
}

void fast_math_read(term_graph *graph, ir_value_map *equals) {
    ir_function *fn = graph->fn;
    reader self = {.graph = graph,
                   .fn = fn,
                   .equals = equals,
                   .uses = ir_count_essential_uses(fn),
                   .inputs = IR_NEW_MAP(fn),
                   .final_inputs = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (value->math && (IR_AT(graph->terms, value) = read_value(&self, value)))
                IR_AT(graph->is_read, value) = true;
    rank_inputs(&self);
    count_outside_uses(&self);
    for (size_t i = 0; i < graph->written.count; i++) {
        term *each = graph->source = graph->written.items[i];
        each->rewritten = term_make(graph, each->op, copy_of(each->x), copy_of(each->y));
    }
}
