/* The `nan` check. Each value that may be a NaN gets an origin, which is a word that says where
 * that NaN was made, and is 0 when there is none. An operation passes on the origin of its first
 * operand that is a NaN. If its result is one and no operand is, the origin is its own site.
 *
 * A store of a NaN is a REPORT. If it goes to a buffer, the host reports the origin, and otherwise
 * keeps it under a key that is made from the address. The origin of a NaN that is loaded is that
 * key. A NaN that a buffer gave has none, since this kernel did not make it.
 *
 * Values have no types, so origins also go through the operations on bits that move a sign, or pack
 * a half or a bfloat. It assumes numbered objects, and collectives that still have their selectors.
 *
 *     %q:32 = fdiv %a, %b              %q:32 = fdiv %a, %b
 *     store $out, #out, %q       =>    %o:32 = select (%q is NaN, and %a and %b are not), site, 0
 *                                      report (%q is NaN), ..., $out, (key, %o)
 *                                      store $out, #out, %q
 */
#include "emulator/compiler/passes/passes.h"

typedef struct {
    ir_function *fn;
    ir_builder b;
    ir_value_map origins; /* NULL stands for 0 */
    table births;         /* by location, the site */
} tracer;

static ir_value *word(const tracer *self, uint64_t value) {
    return ir_constant(self->fn, 32, value);
}

static ir_value *birth(tracer *self) {
    uint64_t *site =
        table_number_slot(&self->fn->scratch, &self->births, (uint64_t)self->b.location, 0);
    if (!*site)
        *site = (uint64_t)ir_add_site(self->fn,
                                      (ir_site){.kind = SITE_NAN, .location = self->b.location});
    return word(self, NAN_FIRST_SITE + *site);
}

/* A NaN of bfloat looks like one of half too. */
static ir_value *is_nan(tracer *self, ir_value *x) {
    const uint64_t infinity = x->bits == 16 ? 0x7c00 : x->bits == 32 ? 0x7f800000 : 0x7ffULL << 52;
    if (x->bits < 16)
        return ir_constant(self->fn, 1, 0);
    return ir_binary(&self->b, IR_ULT, ir_constant(self->fn, x->bits, infinity),
                     ir_with_constant(&self->b, IR_AND, x, ir_sign_bit(x->bits) - 1));
}

/* Other patterns, and all of 16 bits, are more likely to be integers. */
static bool is_nan_literal(const ir_value *x) {
    const uint64_t size = x->imm & (ir_sign_bit(x->bits) - 1);
    return x->op == IR_CONST && size == (x->bits == 64 ? 0x7ff8ULL << 48 : 0x7fc00000);
}

static ir_value *origin_of(tracer *self, const ir_value *x) {
    ir_value *origin = is_nan_literal(x) ? birth(self) : IR_AT(self->origins, x);
    return origin ? origin : word(self, 0);
}

static ir_value *either(tracer *self, ir_value *first, ir_value *second) {
    if (ir_is_constant(second, 0))
        return first;
    return ir_select(&self->b, ir_with_constant(&self->b, IR_EQ, first, 0), second, first);
}

static ir_value *if_nan(tracer *self, ir_value *x, ir_value *origin) {
    return ir_select(&self->b, is_nan(self, x), origin, word(self, 0));
}

/* Not 0 exactly when it is a NaN. */
static ir_value *blame(tracer *self, ir_value *x) {
    return if_nan(self, x, either(self, origin_of(self, x), word(self, NAN_FROM_OUTSIDE)));
}

static ir_value *trace_arithmetic(tracer *self, ir_value *value) {
    ir_value *origin = birth(self);
    for (int i = value->arg_count; i-- > 0;)
        origin = either(self, blame(self, ir_arg(value, i)), origin);
    return if_nan(self, value, origin);
}

/* `order` is an operation's selectors, or NULL for all of the SIMD-group. */
static ir_value *highest(tracer *self, ir_value *origin, const ir_value *order) {
    ir_value *result = ir_emit(&self->b, IR_COMBINE, 32, 0, IR_ARGS(origin));
    ir_attach(self->fn, result, IR_SELECTORS,
              IR_ARGS(word(self, OPERATOR_MAX), word(self, AS_UINT),
                      order ? ir_attached(order, 2) : word(self, FOLD_REDUCE),
                      order ? ir_attached(order, 3) : word(self, EMU_LANES)));
    return result;
}

static ir_value *trace_combine(tracer *self, ir_value *value) {
    const bool is_half = ir_is_constant(ir_attached(value, 1), AS_HALF);
    if (!is_half && !ir_is_constant(ir_attached(value, 1), AS_FLOAT))
        return NULL;
    const int bits = is_half ? 16 : 32;
    ir_value *x = ir_arg(value, 0);
    ir_value *own = either(self, origin_of(self, x), word(self, NAN_FROM_OUTSIDE));
    ir_value *any = highest(self, if_nan(self, ir_part(&self->b, x, 0, bits), own), value);
    ir_value *origin = either(self, any, birth(self));
    return if_nan(self, ir_part(&self->b, value, 0, bits), origin);
}

/* Any NaN in the factors is taken to be the one, whatever its row and column. */
static ir_value *trace_matrix(tracer *self, ir_value *value) {
    ir_value *factors = word(self, 0);
    for (int i = 0; i < 3; i++)
        factors = either(self, blame(self, ir_arg(value, i)), factors);
    ir_value *origin = either(self, highest(self, factors, NULL), birth(self));
    return if_nan(self, value, either(self, blame(self, ir_arg(value, 3)), origin));
}

/* Every thread has the same pointer to its own variable. */
static ir_value *key_of(tracer *self, const ir_value *access, int element) {
    ir_builder *b = &self->b;
    ir_value *place = ir_with_constant(b, IR_ADD, ir_arg(access, IR_POINTER),
                                       (uint64_t)element * (uint64_t)access->access->width);
    if (ir_may_reach_thread(access)) {
        ir_value *simdgroup = ir_leaf(self->fn, IR_GRID, 32, (uint64_t)IR_GRID_SIMDGROUP * 3);
        ir_value *thread = ir_with_constant(b, IR_MUL, simdgroup, EMU_LANES);
        thread = ir_binary(b, IR_ADD, thread, ir_leaf(self->fn, IR_LANE, 32, 0));
        place = ir_binary(b, IR_ADD, place,
                          ir_with_constant(b, IR_SHL, ir_resize(b, thread, 64, false), 20));
    }
    ir_value *hash = ir_part(b, ir_with_constant(b, IR_MUL, place, 0x9e3779b97f4a7c15), 32, 32);
    return ir_with_constant(b, IR_OR, hash, NAN_KEY_BIT);
}

static bool is_in_buffer(const ir_value *access) {
    const ir_value *owner = ir_arg(access, IR_OWNER);
    return owner->op == IR_OBJECT_NUMBER &&
           (owner->object->kind == IR_BUFFER || owner->object->kind == IR_CONSTANT);
}

static ir_value *trace_element(tracer *self, ir_value *value) {
    const ir_value *load = ir_arg(value, 0);
    return is_in_buffer(load) ? NULL : if_nan(self, value, key_of(self, load, (int)value->imm));
}

/* A word that has been put together may be several halves. */
static ir_value *holds_nan(tracer *self, ir_value *x) {
    ir_value *any = is_nan(self, x);
    const bool may_be_packed = x->op != IR_AND && !ir_has(x, IR_FLOAT) && IR_AT(self->origins, x);
    for (int first = 0; may_be_packed && x->bits > 16 && first < x->bits; first += 16)
        any = ir_binary(&self->b, IR_OR, any, is_nan(self, ir_part(&self->b, x, first, 16)));
    return any;
}

/* Even a NaN with no origin must replace what the host knows of an address. */
static void trace_write(tracer *self, const ir_value *access, int element, ir_value *x,
                        ir_value *origin) {
    ir_builder *b = &self->b;
    if (ir_is_constant(origin, 0) && is_in_buffer(access))
        return;
    ir_value *pointer = ir_with_constant(b, IR_ADD, ir_arg(access, IR_POINTER),
                                         (uint64_t)element * (uint64_t)access->access->width);
    ir_value *detail = ir_make(b, IR_CONCAT, 64, 0, IR_ARGS(origin, key_of(self, access, element)));
    ir_report(b, holds_nan(self, x), (int)birth(self)->imm - NAN_FIRST_SITE, pointer, detail);
}

static void trace_access(tracer *self, ir_value *access) {
    if (access->op == IR_STORE) {
        for (int i = 0; i < access->access->count; i++) {
            ir_value *x = ir_arg(access, IR_FIRST_ELEMENT + i);
            trace_write(self, access, i, x, origin_of(self, x));
        }
    } else if (access->op == IR_ATOMIC) {
        ir_value *operand = ir_arg(access, IR_FIRST_ELEMENT);
        ir_value *x = ir_part(&self->b, operand, 0, 32);
        trace_write(self, access, 0, x, origin_of(self, operand->op == IR_CONST ? x : operand));
        if (!is_in_buffer(access)) {
            ir_value *key = key_of(self, access, 0);
            IR_AT(self->origins, access) = if_nan(self, ir_part(&self->b, access, 0, 32), key);
        }
    }
}

static ir_value *trace_shuffle(tracer *self, const ir_value *value) {
    ir_value *origin = origin_of(self, ir_arg(value, 0));
    return origin->op == IR_CONST
               ? origin
               : ir_emit(&self->b, IR_SHUFFLE, 32, value->imm, IR_ARGS(origin, ir_arg(value, 1)));
}

/* A constant beside such an operation is a mask, and no NaN. */
static ir_value *trace_bits(tracer *self, const ir_value *value) {
    ir_value *origin = word(self, 0);
    for (int i = value->arg_count; i-- > 0;)
        if (IR_AT(self->origins, ir_arg(value, i)))
            origin = either(self, IR_AT(self->origins, ir_arg(value, i)), origin);
    return origin;
}

static ir_value *trace(tracer *self, ir_value *value) {
    switch (value->op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_PART:
    case IR_CONCAT: return trace_bits(self, value);
    case IR_SELECT: {
        ir_value *yes = origin_of(self, ir_arg(value, 1));
        return ir_select(&self->b, ir_arg(value, 0), yes, origin_of(self, ir_arg(value, 2)));
    }
    case IR_ELEMENT: return trace_element(self, value);
    case IR_SHUFFLE: return trace_shuffle(self, value);
    case IR_COMBINE: return trace_combine(self, value);
    case IR_MATRIX: return trace_matrix(self, value);
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED:
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return NULL;
    default:
        return ir_has(value, IR_FLOAT) && value->bits > 1 ? trace_arithmetic(self, value) : NULL;
    }
}

static void trace_block(tracer *self, ir_block *block) {
    IR_EACH_VALUE (value, block) {
        if (value->op == IR_PHI)
            continue;
        self->b = ir_after(self->fn, value);
        if (ir_is_access(value)) {
            trace_access(self, value);
            continue;
        }
        ir_value *origin = trace(self, value);
        IR_AT(self->origins, value) = origin && !ir_is_constant(origin, 0) ? origin : NULL;
    }
}

/* A constant NaN is made at the branch that chooses it. */
static void fill_phi(tracer *self, const ir_value *phi) {
    ir_value *origin = IR_AT(self->origins, phi);
    const ir_block *head = phi->block->dominator;
    self->b.location = head ? head->location : phi->location;
    for (int i = 0; origin && i < phi->arg_count; i++)
        origin->args[i] = origin_of(self, ir_arg(phi, i));
}

void pass_trace_nans(ir_function *fn) {
    tracer self = {.fn = fn, .origins = IR_NEW_MAP(fn)};
    IR_EACH_BLOCK (block, fn)
        for (const ir_value *phi = block->first; phi && phi->op == IR_PHI; phi = phi->next)
            if (phi->bits >= 16)
                IR_AT(self.origins, phi) = ir_add_phi(fn, block, word(&self, 0));
    IR_EACH_BLOCK (block, fn)
        trace_block(&self, block);
    IR_EACH_BLOCK (block, fn)
        for (const ir_value *phi = block->first; phi && phi->op == IR_PHI; phi = phi->next)
            fill_phi(&self, phi);
}
