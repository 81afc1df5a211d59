/* The `fast-math` check, for comparisons, floors and conversions that a rewrite moves. Each value
 * that depends on a rewritten result gets a twin, which is computed from that result as written.
 * Where a value that `decides` differs from its twin, that is reported, and the twin ends.
 *
 * Twins follow the branches that the kernel takes. They do not go round loops, where any rounding
 * can grow without bound, nor through memory or between lanes. A comparison with a result that has
 * come such a way is not checked, since its twin would be on one side only: in a search for the
 * largest of some quotients, every tie would move. */
#include "emulator/compiler/fast_math/terms.h"

/* One more than it takes for a result to get round two nested loops. */
enum { SWEEPS = 3 };

typedef struct {
    ir_value *twin;
    term_blame blame;
    bool is_affected;
    bool is_unfollowed; /* it is affected in a way that its twin, if any, is not */
} note;

typedef struct {
    ir_function *fn;
    term_map *results;
    IR_MAP(note) notes;
    bool affects_memory;
} follower;

static bool may_be_scratch(const ir_value *access) {
    const ir_object *object = ir_base_object(ir_arg(access, IR_POINTER));
    return !object || (object->kind != IR_BUFFER && object->kind != IR_CONSTANT);
}

static void find_affected(follower *self, const ir_value *value) {
    const term *source = IR_AT(*self->results, value);
    bool is_affected = source && source->blame.licence;
    if (value->op == IR_LOAD)
        is_affected = self->affects_memory && may_be_scratch(value);
    else
        for (int i = 0; i < value->arg_count; i++)
            is_affected |= IR_AT(self->notes, ir_arg(value, i)).is_affected;
    IR_AT(self->notes, value).is_affected = is_affected;
    self->affects_memory |= is_affected && value->op == IR_STORE && may_be_scratch(value);
}

static bool can_follow(const ir_value *value) {
    if (value->op != IR_PHI)
        return ir_has(value, IR_PURE);
    for (int i = 0; i < value->arg_count; i++)
        if (value->block->predecessors[i]->index >= value->block->index)
            return false;
    return true;
}

static void inherit(note *own, const note *other) {
    own->is_unfollowed |= other->is_unfollowed;
    if (other->twin && other->blame.licence > own->blame.licence)
        own->blame = other->blame;
}

static ir_value *twin_of(follower *self, ir_value *value) {
    ir_value *twin = IR_AT(self->notes, value).twin;
    return twin ? twin : value;
}

static ir_value *make_twin(follower *self, ir_value *value) {
    ir_builder b = ir_before(self->fn, value);
    ir_value *twin = value->op == IR_PHI ? ir_add_phi(self->fn, value->block, value)
                                         : ir_emit(&b, value->op, value->bits, value->imm,
                                                   value->arg_count, value->args);
    for (int i = 0; i < value->arg_count; i++)
        twin->args[i] = twin_of(self, ir_arg(value, i));
    return twin;
}

static void compare(ir_function *fn, ir_value *value, const note *own) {
    ir_builder b = ir_after(fn, value);
    ir_value *twin = own->twin;
    if (value->bits == 1) {
        if (!own->is_unfollowed)
            fast_math_report(&b, ir_binary(&b, IR_XOR, value, twin), EFFECT_COMPARISON, own->blame,
                             value, twin);
    } else if (value->op == IR_TO_SIGNED || value->op == IR_TO_UNSIGNED) {
        ir_value *differs = ir_not(&b, ir_binary(&b, IR_EQ, value, twin));
        ir_value *result = ir_resize(&b, value, 64, value->op == IR_TO_SIGNED);
        fast_math_report(&b, differs, EFFECT_CONVERSION, own->blame, result,
                         ir_resize(&b, twin, 64, value->op == IR_TO_SIGNED));
    } else {
        ir_value *is_lower = ir_binary(&b, IR_FLT, value, twin);
        fast_math_report(&b, ir_binary(&b, IR_OR, is_lower, ir_binary(&b, IR_FLT, twin, value)),
                         EFFECT_ROUNDING, own->blame, value, twin);
    }
}

static void follow_result(follower *self, note *own, const term *source) {
    own->blame = source->blame;
    inherit(own, &IR_AT(self->notes, source->value));
    if (own->blame.licence)
        own->twin = twin_of(self, source->value);
}

static void follow(follower *self, ir_value *value) {
    note *own = &IR_AT(self->notes, value);
    if (!can_follow(value)) {
        own->is_unfollowed = own->is_affected;
        return;
    }
    for (int i = 0; i < value->arg_count; i++)
        inherit(own, &IR_AT(self->notes, ir_arg(value, i)));
    if (!own->blame.licence)
        return;
    own->twin = make_twin(self, value);
    if (value->decides) {
        compare(self->fn, value, own);
        own->twin = NULL;
    }
}

void fast_math_check_decisions(ir_function *fn, term_map *results, int first_made) {
    follower self = {.fn = fn, .results = results, .notes = IR_NEW_MAP(fn)};
    for (int i = 0; i < SWEEPS; i++)
        IR_EACH_BLOCK (block, fn)
            IR_EACH_VALUE (value, block)
                find_affected(&self, value);
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            if (IR_AT(*results, value))
                follow_result(&self, &IR_AT(self.notes, value), IR_AT(*results, value));
            else if (value->id < first_made)
                follow(&self, value);
        }
    }
}
