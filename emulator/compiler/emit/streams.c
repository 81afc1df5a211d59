/* Finds the gathers where each lane walks along a row of its own, as when a thread sums a row of a
 * matrix. Such a load reads 64 bytes ahead for each lane, transposes them into a tile, and serves
 * the next rounds of its loop from there: whole cache lines move, and no gather is needed.
 *
 *     for (k = 0; k < n; k++)            tile9.position = TILE_BYTES;
 *         sum += a[row * n + k];         loop: if (locate(...) && stream(&tile9, &at, 4, 4, m))
 *                                                  x = load_row32(tile9.rows, tile9.position);
 *
 * The step comes from the loop's induction variables, and is only a guess, as `stream` checks each
 * address. What must hold is that the tile stays true: nothing in the loop may write to the memory
 * or let another thread do so, and the tile is emptied on the way in. */
#include "emulator/compiler/emit/writer.h"

enum { TILE_BYTES = 64, LEAST_USES = 4, MAX_VISITS = 64, MAX_STREAMS = 4 };

typedef struct {
    const ir_loop *loop;
    int visits; /* past MAX_VISITS, the answer is unknown */
} search;

static uint64_t give_up(search *s) {
    s->visits = MAX_VISITS + 1;
    return 0;
}

static uint64_t counter_step(search *s, const ir_value *phi) {
    if (phi->block != s->loop->header)
        return give_up(s);
    const ir_value *next = ir_arg(phi, ir_predecessor_index(phi->block, s->loop->latch));
    const bool counts = (next->op == IR_ADD || next->op == IR_OFFSET) && ir_arg(next, 0) == phi &&
                        ir_arg(next, 1)->op == IR_CONST;
    return counts ? (uint64_t)ir_signed(ir_arg(next, 1)->imm, next->bits) : give_up(s);
}

/* How much the value grows from one round to the next, if nothing wraps. */
static uint64_t step_of(search *s, const ir_value *value) {
    if (!value->block || emit_is_up_front(value) || !ir_loop_contains(s->loop, value->block))
        return 0;
    if (value->op == IR_PHI)
        return counter_step(s, value);
    if (++s->visits > MAX_VISITS || !ir_has(value, IR_PURE))
        return give_up(s);
    uint64_t steps[3] = {0};
    for (int i = 0; i < value->arg_count; i++)
        steps[i] = step_of(s, ir_arg(value, i));
    const bool by_constant = value->arg_count == 2 && ir_arg(value, 1)->op == IR_CONST;
    if (value->op == IR_ADD || value->op == IR_OFFSET)
        return steps[0] + steps[1];
    if (value->op == IR_SUB)
        return steps[0] - steps[1];
    if (value->op == IR_MUL && by_constant)
        return steps[0] * ir_arg(value, 1)->imm;
    if (value->op == IR_SHL && by_constant)
        return steps[0] << ir_arg(value, 1)->imm % 64;
    if (value->op == IR_ZEXT || value->op == IR_SEXT || (value->op == IR_PART && !value->imm))
        return steps[0];
    return steps[0] | steps[1] | steps[2] ? give_up(s) : 0;
}

/* One buffer may be bound twice, so any store to a buffer counts. */
static bool leaves_buffers_alone(const ir_loop *loop) {
    for (const ir_block *block = loop->header; block != loop->latch->next; block = block->next) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_ATOMIC || (ir_has(value, IR_YIELDS) && value->op != IR_STEP))
                return false;
            const ir_value *owner = value->op == IR_STORE ? ir_arg(value, IR_OWNER) : NULL;
            if (owner && (owner->op != IR_OBJECT_NUMBER || owner->object->kind == IR_BUFFER))
                return false;
        }
    }
    return true;
}

static int useful_step(const writer *out, const ir_loop *loop, const ir_value *load) {
    const ir_value *owner = ir_arg(load, IR_OWNER);
    if (!emit_can_gather(out, load) || owner->op != IR_OBJECT_NUMBER ||
        owner->object->kind != IR_BUFFER)
        return 0;
    search s = {.loop = loop};
    const uint64_t step = step_of(&s, ir_arg(load, IR_POINTER));
    const uint64_t width = (uint64_t)load->access->width;
    const bool pays = s.visits <= MAX_VISITS && step <= TILE_BYTES && step % width == 0 &&
                      (LEAST_USES - 1) * step + width * (uint64_t)load->access->count <= TILE_BYTES;
    return pays ? (int)step : 0;
}

/* Only a load that runs in every round keeps to its step. */
static void plan_loop(writer *out, const ir_loop *loop) {
    int count = 0;
    for (const ir_block *block = loop->latch; ir_loop_contains(loop, block);
         block = block->dominator)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_LOAD && block->loop == loop && count < MAX_STREAMS)
                count += (IR_AT(out->stream_steps, value) = useful_step(out, loop, value)) != 0;
}

void emit_plan_streams(writer *out) {
    IR_EACH_BLOCK (block, out->fn) {
        const ir_loop *loop = block->loop;
        if (loop && loop->header == block && block->previous && !block->starts_region &&
            emit_keeps_whole(out, loop) && leaves_buffers_alone(loop))
            plan_loop(out, loop);
    }
}

int emit_stream_step(writer *out, const ir_value *load) {
    return IR_AT(out->stream_steps, load);
}

void emit_restart_streams(writer *out, const ir_loop *loop) {
    for (const ir_block *block = loop->header; block != loop->latch->next; block = block->next)
        IR_EACH_VALUE (value, block)
            if (block->loop == loop && emit_stream_step(out, value))
                EMIT(out, "tile%d.position = TILE_BYTES;", value->id);
}
