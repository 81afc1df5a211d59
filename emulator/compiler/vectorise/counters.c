/* Splits a varying induction variable into its varying start and a uniform distance.
 *
 * `for (i = tid; i < n; i += size)` leaves every lane a fixed distance from the others, which a phi
 * hides from affine.c. This follows the back edge's operand through sums to the phi. Each sum's
 * other operand must be uniform where the sum is, and the sum must be in the loop itself, so that
 * every lane that goes round takes the same step once.
 *
 *     %i = phi %tid, %next                %d = phi 0, %more           (uniform)
 *     %next = add %i, %size               %i = add %tid, %d
 *                                         %more = add %d, %size
 *
 * It assumes a fresh divergence analysis, and outdates it. Each split replaces a varying phi with a
 * uniform one, so repeating the two ends. */
#include "emulator/compiler/vectorise/vectorise.h"

enum { MAX_STEPS = 16 };

/* The operand of `sum` that leads back to the counter, if the other is uniform. */
static int varying_side(const ir_value *sum) {
    if (sum->op != IR_ADD && sum->op != IR_OFFSET && sum->op != IR_SUB)
        return -1;
    if (!vectorise_varies_at(ir_arg(sum, 1), sum->block))
        return 0;
    return sum->op == IR_ADD && !vectorise_varies_at(ir_arg(sum, 0), sum->block) ? 1 : -1;
}

static bool split_counter(ir_function *fn, ir_value *phi, int back) {
    ir_value *steps[MAX_STEPS];
    int count = 0;
    for (ir_value *next = ir_arg(phi, back); next != phi; next = ir_arg(next, varying_side(next))) {
        if (count == MAX_STEPS || varying_side(next) < 0 || next->block->loop != phi->block->loop)
            return false;
        steps[count++] = next;
    }
    ir_value *travelled = ir_add_phi(fn, phi->block, ir_constant(fn, phi->bits, 0)),
             *total = travelled;
    bool is_pointer = false;
    while (count-- > 0) {
        ir_value *step = steps[count];
        ir_builder b = ir_before(fn, step);
        is_pointer |= step->op == IR_OFFSET;
        total = ir_binary(&b, step->op == IR_SUB ? IR_SUB : IR_ADD, total,
                          ir_arg(step, 1 - varying_side(step)));
    }
    travelled->args[back] = total;
    ir_builder b = ir_after(fn, phi);
    ir_replace(phi,
               ir_binary(&b, is_pointer ? IR_OFFSET : IR_ADD, ir_arg(phi, 1 - back), travelled));
    return true;
}

bool vectorise_split_counters(ir_function *fn) {
    bool changed = false;
    IR_EACH_BLOCK (block, fn) {
        if (!block->loop || block->loop->header != block || block->predecessor_count != 2 ||
            block->is_awaited)
            continue;
        int back = ir_predecessor_index(block, block->loop->latch);
        IR_EACH_VALUE (phi, block)
            if (phi->op == IR_PHI && phi->varying)
                changed |= split_counter(fn, phi, back);
    }
    return changed;
}
