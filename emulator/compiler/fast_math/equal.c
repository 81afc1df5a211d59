/* Finds the values that an optimiser would know to be equal, so that `x[i] - x[i]` can cancel.
 * This is value numbering that changes nothing, and that also takes two loads of one address with
 * nothing between them that may write or wait. Each load stays, for its checks. */
#include "emulator/compiler/fast_math/terms.h"

typedef struct {
    ir_function *fn;
    ir_value_map equals;
    table seen;
    uint64_t epoch; /* of memory */
} search;

static bool is_shareable(const ir_value *value) {
    for (int i = 0; i < value->arg_count; i++)
        if (ir_arg(value, i)->op == IR_UNDEF)
            return false;
    return value->op == IR_LOAD ? !value->access->is_volatile
                                : ir_has(value, IR_PURE) || value->op == IR_ELEMENT;
}

/* Ids fit in 24 bits, and so does every `imm` of these operations. */
static void **slot_for(search *self, const ir_value *value) {
    uint64_t ids[3] = {0}, detail = value->imm;
    for (int i = 0; i < ir_own_count(value); i++)
        ids[i] = (uint64_t)fast_math_first(&self->equals, ir_arg(value, i))->id;
    if (value->op == IR_LOAD) {
        ids[2] = (uint64_t)value->access->count << 8 | (uint64_t)value->access->width;
        detail = self->epoch;
    }
    const uint64_t key =
        ids[0] | ids[1] << 24 | (uint64_t)value->op << 48 | (uint64_t)value->bits << 56;
    return table_slot(&self->fn->scratch, &self->seen, key, ids[2] | detail << 24);
}

bool fast_math_is_available(const ir_function *fn, const ir_block *made, const ir_block *needed) {
    return made == needed || (!fn->is_irreducible && ir_dominates(made, needed) &&
                              ir_loop_contains(made->loop, needed));
}

static bool may_change_memory(const ir_value *value) {
    return value->op == IR_STORE || value->op == IR_ATOMIC || value->op == IR_DECLARE ||
           (ir_has(value, IR_EFFECT) && ir_has(value, IR_YIELDS));
}

ir_value_map fast_math_find_equals(ir_function *fn) {
    search self = {.fn = fn, .equals = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn) {
        self.epoch += block->loop && block->loop->header == block;
        IR_EACH_VALUE (value, block) {
            self.epoch += may_change_memory(value);
            if (!is_shareable(value))
                continue;
            void **slot = slot_for(&self, value);
            ir_value *earlier = *slot;
            if (earlier && fast_math_is_available(fn, earlier->block, block))
                IR_AT(self.equals, value) = earlier;
            else
                *slot = value;
        }
    }
    return self.equals;
}
