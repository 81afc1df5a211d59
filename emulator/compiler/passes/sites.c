/* Sites are what the host knows of the program; abi.md lists them. */
#include "emulator/compiler/passes/passes.h"

static bool is_shared_volatile(const ir_value *value) {
    if ((value->op != IR_LOAD && value->op != IR_STORE) || !value->access->is_volatile)
        return false;
    const ir_object *object = ir_base_object(ir_arg(value, IR_POINTER));
    return !object || object->kind != IR_THREAD;
}

/* Use counts are in the marks, and an effect counts as one. */
static bool watches_other_threads(const ir_value *value) {
    return value->mark > 1 &&
           (value->op == IR_ATOMIC || (value->op == IR_LOAD && is_shared_volatile(value)));
}

/* Every lane in a loop reaches its latch, so a yield point there already gathers them. */
static bool ends_with_yield(const ir_block *latch) {
    bool is_gathered = false;
    IR_EACH_VALUE (value, latch)
        if (ir_has(value, IR_EFFECT))
            is_gathered = ir_has(value, IR_YIELDS);
    return is_gathered;
}

static void close_loop(ir_function *fn, const ir_loop *loop) {
    bool yields = false, polls = false;
    uint64_t cost = 1;
    for (ir_block *block = loop->header; block != loop->latch->next; block = block->next) {
        IR_EACH_VALUE (value, block) {
            yields |= ir_has(value, IR_YIELDS);
            polls |= watches_other_threads(value);
            cost += block->loop == loop;
        }
    }
    const bool needs_step = yields && (fn->is_irreducible || !ends_with_yield(loop->latch));
    ir_builder b = ir_at_end(fn, loop->latch);
    ir_emit(&b, IR_FUEL, 0, cost, 0, NULL);
    if (needs_step || polls)
        ir_emit(&b, polls ? IR_POLL : IR_STEP, 0, 0, 0, NULL);
}

/* Moves a selector out of the operands. */
static json_int_t take_constant(ir_function *fn, ir_value *value, int index) {
    const ir_value *selector = ir_arg(value, index);
    if (selector->op != IR_CONST)
        ir_fail(fn, value->location,
                "memory flags, scopes and orders must be compile-time constants");
    return (json_int_t)selector->imm;
}

static void describe_access(ir_function *fn, ir_value *value) {
    const ir_access *shape = value->access;
    json_t *fields = json_pack("{s:i, s:i, s:i}", "count", shape->count, "width", shape->width,
                               "alignment", shape->alignment);
    if (shape->padding)
        json_object_set(fields, "padding", shape->padding);
    if (shape->is_race_free)
        json_object_set_new(fields, "settled", json_true());
    value->site = ir_add_site(fn, value->op == IR_LOAD ? "load" : "store", value->location, fields);
}

/* Each site's selectors are its last operands. */
static const struct {
    const char *kind;
    const char *selectors[4];
} site_kinds[IR_OP_COUNT] = {
    [IR_ATOMIC] = {"atomic", {"width", "operator", "number", "order"}},
    [IR_BARRIER] = {"barrier", {"flags"}},
    [IR_SIMD_BARRIER] = {"simd_barrier", {"flags"}},
    [IR_FENCE] = {"fence", {"flags", "scope"}},
    [IR_COMBINE] = {"combine", {"operator", "number", "fold", "segment"}},
    [IR_STEP] = {"step", {0}},
    [IR_POLL] = {"poll", {0}},
    [IR_BALLOT] = {"ballot", {0}},
    [IR_SHUFFLE] = {"shuffle", {0}},
    [IR_MATRIX] = {"matrix", {0}},
    [IR_FUEL] = {"loop", {0}},
    [IR_LOG] = {"log", {0}},
};

static void describe(ir_function *fn, ir_value *value) {
    const char *const *selectors = site_kinds[value->op].selectors;
    int count = 0;
    while (count < 4 && selectors[count])
        count++;
    value->site = ir_add_site(fn, site_kinds[value->op].kind, value->location, NULL);
    value->arg_count -= count;
    for (int i = 0; i < count; i++)
        json_object_set_new(ir_site(fn, value->site), selectors[i],
                            json_integer(take_constant(fn, value, value->arg_count + i)));
    if (value->op == IR_ATOMIC)
        value->access->alignment = value->access->width = ir_site_number(fn, value, "width");
}

void pass_add_sites(ir_function *fn) {
    pass_remove_dead_code(fn);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            ir_builder b = ir_before(fn, value);
            if (is_shared_volatile(value))
                ir_emit(&b, IR_STEP, 0, 0, 0, NULL);
            if (value->op == IR_DECLARE && !value->imm)
                ir_remove(value);
        }
    }
    IR_EACH_BLOCK (block, fn) {
        ir_block *target = block->successors[0];
        if (target && target->index <= block->index)
            close_loop(fn, fn->is_irreducible ? &(ir_loop){.header = target, .latch = block}
                                              : block->loop);
    }
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_LOAD || value->op == IR_STORE)
                describe_access(fn, value);
            else if (value->op == IR_DECLARE)
                value->site = ir_variable_site(fn, value->object);
            else if (site_kinds[value->op].kind)
                describe(fn, value);
            /* A timeout then says that the loop was waiting. */
            if (value->op == IR_POLL)
                value->previous->site = value->site;
        }
    }
}
