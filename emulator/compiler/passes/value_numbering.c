/* Value numbering: computes each pure value once. One sweep in source order keeps a hash table from
 * an operation and its operands to the latest value that computes it, and a later twin is replaced
 * if that value dominates it. Loads are never shared, since each has its own check.
 *
 * It assumes nothing but valid IR.
 *
 *     %a:32 = add %x, %y                   %a:32 = add %x, %y
 *     %b:32 = add %y, %x             =>    %c:32 = mul %a, %a
 *     %c:32 = mul %a, %b
 */
#include "emulator/compiler/passes/passes.h"

static bool is_shareable(const ir_value *value) {
    return ir_has(value, IR_PURE) || value->op == IR_FIND || value->op == IR_ACTIVE;
}

/* Ids fit in 24 bits, and so does every `imm` of these operations. */
static void **slot_for(ir_function *fn, table *seen, const ir_value *value) {
    uint64_t ids[3] = {0};
    for (int i = 0; i < value->arg_count; i++)
        ids[i] = (uint64_t)ir_arg(value, i)->id;
    if (ir_has(value, IR_COMMUTES) && ids[0] > ids[1]) {
        uint64_t first = ids[0];
        ids[0] = ids[1];
        ids[1] = first;
    }
    if (value->op == IR_ACTIVE)
        ids[0] = (uint64_t)value->block->index;
    uint64_t key = ids[0] | ids[1] << 24 | (uint64_t)value->op << 48 | (uint64_t)value->bits << 56;
    return table_slot(&fn->scratch, seen, key, ids[2] | value->imm << 24);
}

/* A value of a loop is not reused after it: lanes that left early would need their own copy. */
static bool is_available(const ir_value *earlier, const ir_value *value) {
    return ir_dominates(earlier->block, value->block) &&
           ir_loop_contains(earlier->block->loop, value->block);
}

void pass_number_values(ir_function *fn) {
    table seen = {0};
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (!is_shareable(value))
                continue;
            void **slot = slot_for(fn, &seen, value);
            if (*slot && is_available(*slot, value))
                ir_replace(value, *slot);
            else
                *slot = value;
        }
    }
}
