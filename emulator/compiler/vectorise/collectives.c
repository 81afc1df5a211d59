/* Lowers SIMD-group operations to permutations of whole vectors.
 *
 * Lanes that do not run first get the operator's identity, or 0 for a shuffle. A reduction is then
 * a butterfly, a scan is Hillis and Steele's, and a matrix product is eight pairs of permutations
 * and fused multiply-adds. The order and the identities are those of abi.md, so that the bits match
 * the interpreter's, which shares no code with this.
 *
 *     %s = combine %x (quad sum)          %a = select active, %x, 0
 *                                         %b = add %a, (permute %a, lane ^ 1)
 *                                         %c = add %b, (permute %b, lane ^ 2)
 *                                         %s = permute %c, lane & ~3
 *
 * It assumes that exit copies are in place, as it reads `varying`. */
#include "emulator/compiler/vectorise/vectorise.h"

enum { MATRIX_SIZE = 8 };

static ir_value *lane_number(ir_builder *b) {
    return ir_leaf(b->fn, IR_LANE, 32, 0);
}

static ir_value *or_else(ir_builder *b, ir_value *value, uint64_t when_inactive) {
    return ir_select(b, ir_emit(b, IR_ACTIVE, 1, 0, 0, NULL), value,
                     ir_constant(b->fn, 32, when_inactive));
}

static ir_value *permute(ir_builder *b, ir_value *value, ir_value *source) {
    return ir_emit(b, source->varying ? IR_PERMUTE : IR_PICK, 32, 0, IR_ARGS(value, source));
}

static ir_value *ballot(ir_builder *b, ir_value *vote) {
    ir_value *running = ir_emit(b, IR_RUNNING, 32, 0, 0, NULL);
    ir_value *votes =
        vote->varying ? ir_emit(b, IR_MASK, 32, 0, IR_ARGS(vote)) : ir_resize(b, vote, 32, true);
    return ir_binary(b, IR_AND, votes, running);
}

static ir_value *shuffle(ir_builder *b, ir_value *value, ir_value *source) {
    source = ir_select(b, ir_with_constant(b, IR_ULT, source, EMU_LANES), source, lane_number(b));
    return permute(b, or_else(b, value, 0), source);
}

typedef struct {
    site_operator operation;
    site_number number;
} combiner;

static uint64_t identity(combiner c) {
    static const uint64_t identities[][4] = {
        [OPERATOR_ADD] = {0, 0, 0x80000000, 0x80000000},
        [OPERATOR_MULTIPLY] = {1, 1, 0x3f800000, 0x3f800000},
        [OPERATOR_MIN] = {INT32_MAX, UINT32_MAX, 0x7fc00000, 0x7fc00000},
        [OPERATOR_MAX] = {0x80000000, 0, 0x7fc00000, 0x7fc00000},
        [OPERATOR_AND] = {UINT32_MAX, UINT32_MAX},
        [OPERATOR_OR] = {0},
        [OPERATOR_XOR] = {0},
    };
    return identities[c.operation][c.number];
}

/* Halves travel as floats. */
static ir_value *join(ir_builder *b, combiner c, ir_value *left, ir_value *right) {
    static const ir_op on_integers[] = {[OPERATOR_ADD] = IR_ADD,
                                        [OPERATOR_MULTIPLY] = IR_MUL,
                                        [OPERATOR_AND] = IR_AND,
                                        [OPERATOR_OR] = IR_OR,
                                        [OPERATOR_XOR] = IR_XOR};
    bool is_float = (c.number == AS_FLOAT || c.number == AS_HALF),
         is_max = c.operation == OPERATOR_MAX;
    if (is_float && (is_max || c.operation == OPERATOR_MIN))
        return ir_float_extreme(b, left, right, is_max);
    if (is_max || c.operation == OPERATOR_MIN) {
        ir_value *is_less = ir_binary(b, c.number == AS_INT ? IR_SLT : IR_ULT, left, right);
        return ir_select(b, is_less, is_max ? right : left, is_max ? left : right);
    }
    if (!is_float)
        return ir_binary(b, on_integers[c.operation], left, right);
    ir_value *result = ir_binary(b, c.operation == OPERATOR_ADD ? IR_FADD : IR_FMUL, left, right);
    return c.number == AS_HALF
               ? ir_convert(b, IR_FROM_HALF, 32, ir_convert(b, IR_TO_HALF, 16, result))
               : result;
}

/* Only the segment's first lane joins in the right order at every step, and only it is read. */
static ir_value *reduce(ir_builder *b, combiner c, ir_value *value, uint64_t segment) {
    for (uint64_t distance = 1; distance < segment; distance *= 2)
        value = join(b, c, value,
                     permute(b, value, ir_with_constant(b, IR_XOR, lane_number(b), distance)));
    return permute(b, value, ir_with_constant(b, IR_AND, lane_number(b), -segment));
}

static ir_value *lane_below(ir_builder *b, ir_value *value, uint64_t distance) {
    ir_value *source = ir_with_constant(b, IR_SUB, lane_number(b), distance);
    return permute(b, value, ir_with_constant(b, IR_AND, source, EMU_LANES - 1));
}

static ir_value *scan(ir_builder *b, combiner c, ir_value *value, uint64_t segment,
                      bool is_exclusive) {
    ir_value *position = ir_with_constant(b, IR_AND, lane_number(b), segment - 1);
    for (uint64_t distance = 1; distance < segment; distance *= 2)
        value = ir_select(b, ir_with_constant(b, IR_ULT, position, distance), value,
                          join(b, c, lane_below(b, value, distance), value));
    if (!is_exclusive)
        return value;
    value = ir_select(b, ir_with_constant(b, IR_EQ, position, 0),
                      ir_constant(b->fn, 32, identity(c)), lane_below(b, value, 1));
    bool may_be_minus_zero =
        c.operation == OPERATOR_ADD && (c.number == AS_FLOAT || c.number == AS_HALF);
    if (!may_be_minus_zero)
        return value;
    /* Adding +0 would also flush a denormal, and make a NaN quiet. */
    return ir_select(b, ir_with_constant(b, IR_EQ, value, ir_sign_bit(32)),
                     ir_constant(b->fn, 32, 0), value);
}

static ir_value *combine(ir_builder *b, const ir_value *site) {
    const ir_site *how = ir_site_of(b->fn, site);
    combiner c = {how->operation, how->type};
    site_fold fold = how->fold;
    uint64_t segment = how->segment;
    ir_value *value = ir_arg(site, 0);
    if (c.number == AS_HALF)
        value = ir_convert(b, IR_FROM_HALF, 32, ir_part(b, value, 0, 16));
    value = or_else(b, value, identity(c));
    value = fold == FOLD_REDUCE ? reduce(b, c, value, segment)
                                : scan(b, c, value, segment, fold == FOLD_EXCLUSIVE);
    return c.number == AS_HALF ? ir_resize(b, ir_convert(b, IR_TO_HALF, 16, value), 32, false)
                               : value;
}

/* In Apple's layout, lane bits 1, 2 and 4 give the row, and bits 0 and 3 the pair of columns. */
static ir_value *matrix_product(ir_builder *b, const ir_value *site) {
    enum { COLUMN_BITS = 0x09, ROW_BITS = 0x16 };
    ir_value *a[] = {or_else(b, ir_arg(site, 0), 0), or_else(b, ir_arg(site, 1), 0)};
    ir_value *column = or_else(b, ir_arg(site, 2), 0), *sum = ir_arg(site, 3);
    ir_value *own_row = ir_with_constant(b, IR_AND, lane_number(b), ROW_BITS);
    ir_value *own_columns = ir_with_constant(b, IR_AND, lane_number(b), COLUMN_BITS);
    for (uint64_t k = 0; k < MATRIX_SIZE; k++) {
        ir_value *x =
            permute(b, a[k & 1], ir_with_constant(b, IR_OR, own_row, (k >> 1 & 1) | (k & 4) << 1));
        ir_value *y = permute(b, column,
                              ir_with_constant(b, IR_OR, own_columns, (k & 3) << 1 | (k & 4) << 2));
        sum = ir_make(b, IR_FMA, 32, 0, IR_ARGS(x, y, sum));
    }
    return sum;
}

void vectorise_lower_collectives(ir_function *fn) {
    IR_EACH_BLOCK (block, fn) {
        IR_EACH_VALUE (value, block) {
            ir_builder b = ir_before(fn, value);
            if (value->op == IR_BALLOT)
                ir_replace(value, ballot(&b, ir_arg(value, 0)));
            else if (value->op == IR_SHUFFLE)
                ir_replace(value, shuffle(&b, ir_arg(value, 0), ir_arg(value, 1)));
            else if (value->op == IR_COMBINE)
                ir_replace(value, combine(&b, value));
            else if (value->op == IR_MATRIX)
                ir_replace(value, matrix_product(&b, value));
        }
    }
}
