/* Finds the reads of threadgroup memory that the `race` check need not watch.
 *
 * All of a group's threads leave one barrier together. If nothing that they can reach before the
 * next one writes a threadgroup variable, no read of it on the way can race. Every such read starts
 * out as race-free. A search from the kernel's start, and from each barrier that orders threadgroup
 * memory, then clears those that share a region with a write of their object.
 *
 * It assumes numbered objects, and barriers that still have their selectors.
 *
 *     store $tile, #tile, 1                store $tile, #tile, 1
 *     %a = load $tile, #tile         =>    %a = load $tile, #tile
 *     barrier [selectors 2:32]             barrier [selectors 2:32]
 *     %b = load $tile, #tile               %b = load $tile, #tile race_free
 */
#include "emulator/compiler/passes/passes.h"

#include <string.h>

/* The code between one barrier and those that can come next. */
typedef struct {
    ir_function *fn;
    int number;
    ir_int_map last_visit; /* by block: the number of the last region that held it */
    bool *is_written;      /* by object number; 0 stands for any object */
    ir_value **loads;
    size_t load_count;
    ir_block **pending;
    size_t pending_count;
} region;

static bool orders_threadgroup_memory(const ir_value *value) {
    return value->op == IR_BARRIER && ir_attached(value, 0)->op == IR_CONST &&
           ir_attached(value, 0)->imm & MEMORY_THREADGROUP;
}

static int owner_number(const ir_value *access) {
    const ir_value *owner = ir_arg(access, IR_OWNER);
    return owner->op == IR_OBJECT_NUMBER ? owner->object->number : 0;
}

static void walk_block(region *s, const ir_block *block, ir_value *from) {
    for (ir_value *value = from; value; value = value->next) {
        if (orders_threadgroup_memory(value))
            return;
        if (value->op == IR_LOAD)
            ARENA_PUSH(&s->fn->scratch, s->loads, s->load_count, value);
        else if (ir_is_access(value))
            s->is_written[owner_number(value)] = true;
    }
    for (int i = 0; i < 2 && block->successors[i]; i++) {
        if (IR_AT(s->last_visit, block->successors[i]) != s->number)
            s->pending[s->pending_count++] = block->successors[i];
        IR_AT(s->last_visit, block->successors[i]) = s->number;
    }
}

static void walk_region(region *s, const ir_block *block, ir_value *from) {
    s->number++;
    s->load_count = 0;
    memset(s->is_written, 0, s->fn->object_count + 1);
    walk_block(s, block, from);
    while (s->pending_count > 0) {
        const ir_block *next = s->pending[--s->pending_count];
        walk_block(s, next, next->first);
    }
    for (size_t i = 0; i < s->load_count; i++)
        if (s->is_written[0] || s->is_written[owner_number(s->loads[i])])
            s->loads[i]->access->is_race_free = false;
}

void pass_find_race_free_reads(ir_function *fn) {
    region s = {.fn = fn,
                .last_visit = IR_NEW_MAP(fn),
                .is_written = ARENA_NEW(&fn->scratch, bool, fn->object_count + 1),
                .pending = ARENA_NEW(&fn->scratch, ir_block *, (size_t)fn->block_count)};
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block)
            if (value->op == IR_LOAD)
                value->access->is_race_free = ir_is_in_threadgroup(value);
    }
    walk_region(&s, fn->first, fn->first->first);
    IR_EACH_BLOCK (block, fn)
        IR_EACH_VALUE (value, block)
            if (orders_threadgroup_memory(value))
                walk_region(&s, block, value->next);
}
