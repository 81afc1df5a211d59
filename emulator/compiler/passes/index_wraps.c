/* Finds unsigned wraps and truncations that feed an address. Narrow arithmetic is worked out again
 * in 64 bits and compared where its result is widened, divided or merged. A difference then travels
 * with the value, and is reported only if an access uses it.
 *
 * Hashes wrap on purpose, and then mask, shift right or take a remainder. Those end the trail.
 *
 * The pass walks back from each address, and remembers what it finds for each value. It assumes
 * that accesses have sites, and that `converts` marks the source's own truncations.
 *
 *     %i:32 = mul %row, %width             the same, and before the load:
 *     %j:64 = zext %i                      %exact:64 = mul (zext %row), (zext %width)
 *     %p:64 = offset $in, %j         =>    report (%exact != %j), the mul's site, %exact, %j,
 *     %l = load %p, #in site=1                    the load's site
 */
#include "emulator/compiler/passes/passes.h"

enum { NARROWEST_INDEX = 16, MAX_DEPTH = 2000 };

/* At run time, a `site` of 0 means that nothing wrapped. NULL means that nothing can. */
typedef struct {
    ir_value *site, *exact, *wrapped;
} wrap;

/* The intermediate form has no signs, and `i + step` with a negative step wraps on purpose, so the
 * exact value is kept under both readings of the operands. */
typedef struct {
    ir_value *as_unsigned, *as_signed; /* NULL when the value is simply itself */
    ir_value *suspect;                 /* the site to blame if neither turns out to match */
    wrap earlier;
} trail;

typedef enum { READ_UNSIGNED = 1, READ_SIGNED = 2, READ_EITHER = 3 } reading;

typedef struct {
    ir_function *fn;
    IR_MAP(trail *) trails;
    int depth;
    bool *is_signed; /* by location: the operation there has the check for signed overflow */
} finder;

static trail trail_of(finder *self, ir_value *value);

static wrap choose(ir_builder *b, ir_value *condition, wrap yes, wrap no) {
    if (!yes.site && !no.site)
        return yes;
    ir_value *none = ir_constant(b->fn, 32, 0);
    if (!yes.site)
        return (wrap){ir_select(b, condition, none, no.site), no.exact, no.wrapped};
    if (!no.site)
        return (wrap){ir_select(b, condition, yes.site, none), yes.exact, yes.wrapped};
    return (wrap){ir_select(b, condition, yes.site, no.site),
                  ir_select(b, condition, yes.exact, no.exact),
                  ir_select(b, condition, yes.wrapped, no.wrapped)};
}

static wrap first_of(ir_builder *b, wrap x, wrap y) {
    if (!x.site || !y.site)
        return x.site ? x : y;
    return choose(b, ir_nonzero(b, x.site), x, y);
}

static ir_value *matches(ir_builder *b, trail found, ir_value *used) {
    return ir_binary(b, IR_OR, ir_binary(b, IR_EQ, found.as_unsigned, used),
                     ir_binary(b, IR_EQ, found.as_signed, used));
}

/* Whether `value`, read that way, differs from its exact result. */
static wrap settle(finder *self, ir_builder *b, ir_value *value, reading how) {
    const trail found = trail_of(self, value);
    if (!found.suspect)
        return found.earlier;
    ir_value *used = ir_resize(b, value, 64, how == READ_SIGNED);
    ir_value *is_exact = matches(b, found, used);
    if (how == READ_EITHER)
        is_exact = ir_binary(b, IR_OR, is_exact, matches(b, found, ir_resize(b, value, 64, true)));
    const wrap own = {found.suspect, found.as_unsigned, used};
    return first_of(b, found.earlier, choose(b, is_exact, (wrap){0}, own));
}

static ir_value *exact(ir_builder *b, ir_value *value, trail found, bool is_signed) {
    if (found.as_unsigned)
        return is_signed ? found.as_signed : found.as_unsigned;
    const bool is_small = value->op == IR_CONST && value->imm != ir_sign_bit(value->bits);
    return ir_resize(b, value, 64, is_signed || is_small);
}

static ir_value *either_site(ir_builder *b, ir_value *x, ir_value *y) {
    if (!x || !y)
        return x ? x : y;
    return ir_select(b, ir_nonzero(b, x), x, y);
}

/* An operand takes the blame if it was already too large, and otherwise this operation does. */
static ir_value *blame(finder *self, ir_builder *b, const ir_value *value, const trail *operands) {
    ir_value *site = NULL;
    if (!self->is_signed[value->location] || value->op == IR_PART) {
        ir_site own = {.kind = SITE_OVERFLOW,
                       .location = value->location,
                       .overflow = OVERFLOW_WRAP,
                       .bits = (uint32_t)value->bits};
        site = ir_constant(b->fn, 32, (uint64_t)ir_add_site(b->fn, own));
    }
    for (int i = value->arg_count - 1; i >= 0; i--) {
        if (!operands[i].suspect)
            continue;
        ir_value *fits =
            ir_binary(b, IR_EQ, operands[i].as_signed, ir_resize(b, ir_arg(value, i), 64, true));
        site = either_site(b, ir_select(b, fits, ir_constant(b->fn, 32, 0), operands[i].suspect),
                           site);
    }
    return site;
}

static bool plainly_fits(const ir_value *value) {
    const uint64_t x = ir_arg(value, 0)->possible;
    const uint64_t limit = ir_sign_bit(value->bits);
    if (value->op == IR_PART)
        return x < limit;
    const uint64_t y = ir_arg(value, 1)->possible;
    if (value->op == IR_SHL)
        return x << y < limit;
    return value->op == IR_ADD ? x + y < limit : value->op == IR_MUL && x * y < limit;
}

static trail through_arithmetic(finder *self, ir_builder *b, ir_value *value) {
    trail operands[2] = {0};
    for (int i = 0; i < value->arg_count; i++)
        operands[i] = trail_of(self, ir_arg(value, i));
    trail result = {.earlier = first_of(b, operands[0].earlier, operands[1].earlier)};
    if (value->bits == 64 || (!operands[0].suspect && !operands[1].suspect && plainly_fits(value)))
        return result;
    if (!(result.suspect = blame(self, b, value, operands)))
        return result;
    for (int is_signed = 0; is_signed < 2; is_signed++) {
        ir_value *x = exact(b, ir_arg(value, 0), operands[0], is_signed);
        if (value->op != IR_PART)
            x = ir_binary(b, value->op, x, exact(b, ir_arg(value, 1), operands[1], is_signed));
        *(is_signed ? &result.as_signed : &result.as_unsigned) = x;
    }
    return result;
}

/* A loop's variable keeps what it started with. What its steps add is checked where they are used.
 */
static wrap through_phi(finder *self, ir_value *phi) {
    ir_function *fn = self->fn;
    ir_block *block = phi->block;
    wrap *incoming = ARENA_NEW(&fn->scratch, wrap, phi->arg_count);
    int entries = 0;
    wrap any = {0};
    for (int i = 0; i < phi->arg_count; i++) {
        if (block->predecessors[i]->index >= block->index)
            continue;
        ir_builder b = ir_at_end(fn, block->predecessors[i]);
        incoming[i] = settle(self, &b, ir_arg(phi, i), READ_EITHER);
        any = incoming[i].site ? incoming[i] : any;
        entries++;
    }
    if (!any.site || (entries == 1 && !fn->is_irreducible))
        return any;
    const wrap merged = {ir_add_phi(fn, block, ir_constant(fn, 32, 0)),
                         ir_add_phi(fn, block, ir_constant(fn, 64, 0)),
                         ir_add_phi(fn, block, ir_constant(fn, 64, 0))};
    for (int i = 0; i < phi->arg_count; i++) {
        if (!incoming[i].site)
            continue;
        merged.site->args[i] = incoming[i].site;
        merged.exact->args[i] = incoming[i].exact;
        merged.wrapped->args[i] = incoming[i].wrapped;
    }
    return merged;
}

static trail follow(finder *self, ir_value *value) {
    ir_builder b = ir_before(self->fn, value);
    switch (value->op) {
    case IR_PART: return value->converts ? through_arithmetic(self, &b, value) : (trail){0};
    case IR_SHL:
        return ir_arg(value, 1)->op == IR_CONST ? through_arithmetic(self, &b, value) : (trail){0};
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_OFFSET: return through_arithmetic(self, &b, value);
    case IR_ZEXT:
    case IR_UDIV: return (trail){.earlier = settle(self, &b, ir_arg(value, 0), READ_UNSIGNED)};
    case IR_SEXT:
    case IR_SDIV: return (trail){.earlier = settle(self, &b, ir_arg(value, 0), READ_SIGNED)};
    case IR_SELECT: {
        const wrap yes = settle(self, &b, ir_arg(value, 1), READ_EITHER);
        const wrap no = settle(self, &b, ir_arg(value, 2), READ_EITHER);
        return (trail){.earlier = choose(&b, ir_arg(value, 0), yes, no)};
    }
    case IR_PHI: return (trail){.earlier = through_phi(self, value)};
    default: return (trail){0};
    }
}

static trail trail_of(finder *self, ir_value *value) {
    if (ir_has(value, IR_LEAF) || value->bits < NARROWEST_INDEX || self->depth == MAX_DEPTH)
        return (trail){0};
    trail **known = &IR_AT(self->trails, value);
    if (!*known) {
        *known = ARENA_NEW(&self->fn->scratch, trail, 1);
        self->depth++;
        **known = follow(self, value);
        self->depth--;
    }
    return **known;
}

void pass_check_index_wraps(ir_function *fn) {
    finder self = {.fn = fn,
                   .trails = IR_NEW_MAP(fn),
                   .is_signed = ARENA_NEW(&fn->scratch, bool, fn->location_count)};
    for (size_t i = 0; i < fn->site_count; i++)
        self.is_signed[fn->sites[i]->location] |= fn->sites[i]->kind == SITE_OVERFLOW;

    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (access, block) {
            const wrap found = ir_is_access(access)
                                   ? trail_of(&self, ir_arg(access, IR_POINTER)).earlier
                                   : (wrap){0};
            if (!found.site)
                continue;
            ir_builder b = ir_before(fn, access);
            ir_emit(&b, IR_REPORT, 0, 0,
                    IR_ARGS(ir_nonzero(&b, found.site), found.site, found.exact, found.wrapped,
                            ir_constant(fn, 32, (uint64_t)access->site)));
        }
    }
}
