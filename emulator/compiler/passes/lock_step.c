/* The scalar reference runs one lane as far as its next yield point before another starts. Shipping
 * kernels count on a SIMD-group's lanes all reading before any of them goes on to write, and the
 * reverse.
 */
#include "emulator/compiler/passes/passes.h"

/* Positions in source order, from 1. */
typedef struct {
    int read, write;
    const ir_block *write_block;
} history;

static bool is_shared(const ir_value *access) {
    const ir_value *owner = ir_arg(access, IR_OWNER);
    return owner->op != IR_OBJECT_NUMBER ||
           (owner->object->kind != IR_THREAD && owner->object->may_be_written);
}

/* Writes in one block come from the same lanes, and are nearly always to different places. */
static bool conflicts(const history *past, const ir_value *access, int last_yield) {
    if (access->op == IR_LOAD)
        return past->write > last_yield;
    return past->read > last_yield ||
           (past->write > last_yield && past->write_block != access->block);
}

static void record(history *past, const ir_value *access, int position) {
    *(access->op == IR_LOAD ? &past->read : &past->write) = position;
    if (access->op != IR_LOAD)
        past->write_block = access->block;
}

void pass_keep_lock_step(ir_function *fn) {
    /* By object number, with 0 for the accesses whose object only a launch can tell. */
    history *by_object = ARENA_NEW(&fn->memory, history, fn->object_count + 1), any = {0};
    int position = 0;
    IR_EACH_BLOCK (block, fn) {
        block->mark =
            block->dominator ? block->dominator->mark : 0; /* the last yield point on every path */
        IR_EACH_VALUE (value, block) {
            position += 2;
            if (ir_has(value, IR_YIELDS))
                block->mark = position;
            if ((value->op != IR_LOAD && value->op != IR_STORE) || !is_shared(value))
                continue;
            const ir_value *owner = ir_arg(value, IR_OWNER);
            int number = owner->op == IR_OBJECT_NUMBER ? owner->object->number : 0;
            if (conflicts(number ? &by_object[number] : &any, value, block->mark) ||
                conflicts(&by_object[0], value, block->mark)) {
                ir_builder b = ir_before(fn, value);
                ir_emit(&b, IR_STEP, 0, 0, 0, NULL);
                block->mark = position - 1;
            }
            record(&by_object[number], value, position);
            record(&any, value, position);
        }
    }
}
