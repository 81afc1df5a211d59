/* The peephole rewrites change no bit, and known bits are true. Random expressions are built twice,
 * with the rewrites and without, and both are worked out on edge values. */
#include "conformance/harness/test.h"
#include "tests/ir/edges.h"

enum { EXPRESSIONS = 4000, STEPS = 12, TRIALS = 12, WIDTHS = 5, POOL = WIDTHS + 4 * STEPS };

typedef struct {
    ir_value *plain, *rewritten;
} twins;

typedef struct {
    ir_builder b;
    uint64_t state;
    twins pool[POOL];
    unsigned count;
} maker;

static unsigned below(maker *m, size_t limit) {
    m->state = m->state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((m->state >> 33) % limit);
}

/* A constant, or one of the latest values of that width. */
static twins pick(maker *m, int bits, bool is_float) {
    for (unsigned i = m->count, skipped = below(m, 3) ? below(m, 2) : POOL; i-- > 0;)
        if (m->pool[i].plain->bits == bits && skipped-- == 0)
            return m->pool[i];
    ir_value *constant =
        ir_constant(m->b.fn, bits, edge_value(bits, is_float, below(m, EDGE_COUNT)));
    return (twins){constant, constant};
}

static void add_step(maker *m) {
    op_instance what = instances[below(m, instance_count)];
    while (what.source_bits != m->pool[m->count - 1].plain->bits && below(m, 8))
        what = instances[below(m, instance_count)];
    ir_value *plain[3], *rewritten[3];
    for (int i = 0; i < operand_count(what); i++) {
        const twins operand = pick(m, operand_bits(what, i), reads_floats(what));
        plain[i] = operand.plain;
        rewritten[i] = operand.rewritten;
    }
    const unsigned imm =
        what.op == IR_PART
            ? below(m, (size_t)(what.source_bits / what.result_bits)) * (unsigned)what.result_bits
            : 0;
    m->pool[m->count++] =
        (twins){ir_emit(&m->b, what.op, what.result_bits, imm, operand_count(what), plain),
                ir_make(&m->b, what.op, what.result_bits, imm, operand_count(what), rewritten)};
}

/* `results` is by id, and has the inputs. Returns the id of the first value with no defined result.
 */
static int work_out(const maker *m, uint64_t *results) {
    IR_EACH_VALUE (value, m->b.block) {
        uint64_t operands[3] = {0};
        for (int i = 0; i < value->arg_count; i++)
            operands[i] = ir_arg(value, i)->op == IR_CONST ? ir_arg(value, i)->imm
                                                           : results[ir_arg(value, i)->id];
        if (!is_specified(ir_instance(value), operands))
            return value->id;
        ir_evaluate(m->b.fn, value, operands, &results[value->id]);
        REQUIRE_MSG(!(results[value->id] & ~value->possible),
                    "%s gives a bit that was known to be 0", ir_op_names[value->op]);
    }
    return m->b.fn->value_count;
}

static void try_expression(unsigned seed, ir_function *fn) {
    static const int widths[WIDTHS] = {1, 8, 16, 64, 32};
    maker m = {.b = ir_at_end(fn, ir_new_block(fn, NULL)), .state = seed};
    for (; m.count < WIDTHS; m.count++)
        m.pool[m.count].plain = m.pool[m.count].rewritten =
            ir_leaf(fn, IR_ARGUMENT, widths[m.count], 0);
    for (int i = 0; i < STEPS; i++)
        add_step(&m);
    uint64_t *results = ARENA_NEW(&fn->memory, uint64_t, (size_t)fn->value_count);
    for (int trial = 0; trial < TRIALS; trial++) {
        for (int i = 0; i < WIDTHS; i++)
            results[m.pool[i].plain->id] =
                edge_value(widths[i], widths[i] > 8 && trial % 2, below(&m, EDGE_COUNT));
        const int end = work_out(&m, results);
        for (const twins *each = m.pool; each < m.pool + m.count; each++) {
            const ir_value *other = each->rewritten;
            if (each->plain->id >= end || other->id >= end)
                break;
            REQUIRE_MSG(results[each->plain->id] ==
                            (other->op == IR_CONST ? other->imm : results[other->id]),
                        "seed %u: rewriting %s as %s changed its result", seed,
                        ir_op_names[each->plain->op], ir_op_names[other->op]);
        }
    }
}

TEST(rewrites_keep_every_bit) {
    ir_function *fn = new_builder(false).fn;
    for (unsigned seed = 0; seed < (test_is_full() ? 100 * EXPRESSIONS : EXPRESSIONS); seed++) {
        ir_release(fn);
        *fn = (ir_function){.keep_denormals = seed % 2};
        try_expression(seed, fn);
    }
}
