/* Cuts a long kernel into parts, each of which becomes a function. Many of LLVM's passes take time
 * that grows with the square of a function's blocks or accesses, or worse, so bounded parts are
 * what keeps build time linear.
 *
 * The cuts are greedy, in source order, on an estimate of what LLVM spends. A small loop is never
 * cut, so hot code keeps its registers. A larger one is also cut at its header and after its latch.
 * Each part is thus wholly inside or outside such a loop, and once control has left a part, it
 * comes back only by way of that part's start or of a suspension. So a variable that only one part
 * mentions never has to outlive a call of it.
 *
 *     a; for (...) { b; for (...) c; d } e       with b and d long, becomes
 *     | a | header; b | b; for (...) c | d | d; latch | e |
 */
#include "emulator/compiler/emit/writer.h"

enum {
    PART_COST = 1000,
    WHOLE_COST = 1500, /* a loop or a kernel up to this is not cut */
    BLOCK_COST = 6,
    AWAITED_COST = 24, /* masks and blends are what LLVM's jump threading chokes on */
    ACCESS_COST = 10,
    LOOP_COST = 40,
    BARRIER_COST = 40,
};

static int64_t value_cost(const ir_value *value) {
    if (ir_is_access(value))
        return ACCESS_COST + value->access->count;
    if (value->op == IR_FUEL)
        return LOOP_COST;
    return value->op == IR_BARRIER || value->op == IR_POLL ? BARRIER_COST : 1;
}

static int64_t block_cost(const ir_block *block) {
    return block->is_awaited ? AWAITED_COST : BLOCK_COST;
}

void emit_plan_parts(writer *out) {
    ir_function *fn = out->fn;
    out->costs_before = ARENA_NEW(&fn->memory, int64_t, (size_t)fn->block_count + 1);
    out->part_of_block = ARENA_NEW(&fn->memory, int, (size_t)fn->block_count);
    int64_t total = 0, up_front = 0;
    IR_EACH_BLOCK (block, fn) {
        total += block_cost(block);
        IR_EACH_VALUE (value, block)
            if (!emit_is_spelled_out(value))
                *(emit_is_up_front(value) ? &up_front : &total) += value_cost(value);
        out->costs_before[block->index + 1] = total;
    }
    out->is_partitioned = total + up_front > WHOLE_COST;
}

static int64_t loop_cost(const writer *out, const ir_loop *loop) {
    return out->costs_before[loop->latch->index + 1] - out->costs_before[loop->header->index];
}

bool emit_keeps_whole(const writer *out, const ir_loop *loop) {
    return !out->is_partitioned || (loop && loop_cost(out, loop) <= WHOLE_COST);
}

void emit_start_part(writer *out, const ir_block *block) {
    const int number = out->part_count;
    if (number)
        EMIT(out, "%s", emit_jump(out, LABEL_PART, number));
    part *started = ARENA_NEW(&out->fn->memory, part, 1);
    ARENA_PUSH(&out->fn->memory, out->parts, out->part_count, started);
    started->block = block;
    out->current = &started->body;
    if (number)
        emit_label(out, LABEL_PART, number);
}

static void spend(writer *out, const ir_block *block, int64_t cost) {
    if (emit_current_part(out)->cost && emit_current_part(out)->cost + cost > PART_COST)
        emit_start_part(out, block);
    emit_current_part(out)->cost += cost;
}

static bool is_cut_up(const writer *out, const ir_loop *loop) {
    return loop && !emit_keeps_whole(out, loop);
}

void emit_reach_block(writer *out, const ir_block *block) {
    const ir_loop *opened = block->loop && block->loop->header == block ? block->loop : NULL;
    if (!emit_keeps_whole(out, opened ? opened->parent : block->loop)) {
        if (!block->previous || is_cut_up(out, opened) ||
            is_cut_up(out, ir_loop_between(block->previous, block)))
            emit_start_part(out, block);
        spend(out, block,
              opened && !is_cut_up(out, opened) ? loop_cost(out, opened) : block_cost(block));
    }
    out->part_of_block[block->index] = out->part_count - 1;
}

void emit_reach_value(writer *out, const ir_value *value) {
    if (emit_is_up_front(value) && out->is_partitioned) {
        spend(out, NULL, value_cost(value));
    } else if (!emit_keeps_whole(out, value->block->loop)) {
        spend(out, value->block, value_cost(value));
        out->part_of_block[value->block->index] = out->part_count - 1;
    }
}
