/* Edge values are the ends of each range, their neighbours, and the ties of each rounding. */
#include "tests/ir/edges.h"

#include "conformance/harness/test.h"

#include <float.h>

const op_instance instances[] = {
#define INSTANCE(NAME, from, to, meaning) {IR_##NAME, from, to, 0},
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning)                                 \
    OP_WIDTHS_##widths(INSTANCE, NAME, )
#include "emulator/runtime/ops.def"
};
const size_t instance_count = sizeof instances / sizeof *instances;

int operand_count(op_instance what) {
    return (int)strlen(ir_op_signatures[what.op] + strlen("T:"));
}

int operand_bits(op_instance what, int index) {
    return what.op == IR_SELECT && index == 0 ? 1 : what.source_bits;
}

bool reads_floats(op_instance what) {
    return ir_op_traits[what.op] & IR_FLOAT && what.op != IR_FROM_SIGNED &&
           what.op != IR_FROM_UNSIGNED;
}

static uint64_t integer_edge(int bits, unsigned index) {
    const uint64_t sign = ir_sign_bit(bits);
    /* 2^24 + 1 and 2^53 + 1 are ties in float and double, and the last rounds twice by way of
     * double. */
    const uint64_t edges[EDGE_COUNT / 2] = {0,
                                            1,
                                            2,
                                            3,
                                            7,
                                            10,
                                            (uint64_t)bits - 1,
                                            (uint64_t)bits,
                                            sign,
                                            sign + 1,
                                            sign / 2,
                                            0x5a5a5a5a5a5a5a5a,
                                            0x0123456789abcdef,
                                            0x1000001,
                                            0x20000000000001,
                                            0x4000004000000001};
    return (index % 2 ? ~edges[index / 2] : edges[index / 2]) & ir_ones(bits);
}

static uint64_t float_edge(int bits, unsigned index) {
    static const uint16_t halves[EDGE_COUNT / 2] = {0,      1,      2,      0x1ff,  0x200,  0x3ff,
                                                    0x400,  0x401,  0x3800, 0x3c00, 0x3c01, 0x7bff,
                                                    0x7c00, 0x7c01, 0x7e00, 0x7f55};
    /* Between the plain ones: a tie among half's denormals, and where half overflows. */
    static const float floats[EDGE_COUNT / 2 - 2] = {
        0,    FLT_TRUE_MIN, FLT_MIN, 0x3p-25F, 0.5F,    0x1.fffffep-1F, 1, 0x1.000002p0F,
        2.5F, 65520,        0x1p31F, 0x1p63F,  FLT_MAX, INFINITY};
    /* Some are ties, denormals or too large as floats. */
    static const double doubles[EDGE_COUNT / 2 - 2] = {
        0,       DBL_TRUE_MIN, DBL_MIN, 0x1p-140,         0.5,    0x1.fffffffffffffp-1,
        1,       0x1.000001p0, 2.5,     0x1.fffffffffp31, 0x1p31, 0x1p63,
        DBL_MAX, INFINITY};
    const uint64_t sign = index % 2 ? ir_sign_bit(bits) : 0;
    index /= 2;
    if (bits == 16)
        return sign | halves[index];
    if (index < EDGE_COUNT / 2 - 2)
        return sign | (bits == 32 ? op_float_bits(floats[index]) : op_double_bits(doubles[index]));
    const uint64_t signalling = bits == 32 ? 0x7f812345 : 0x7ff1234500000001;
    return sign | signalling | (index % 2 ? 0 : ir_sign_bit(bits) >> (bits == 32 ? 9 : 12));
}

uint64_t edge_value(int bits, bool is_float, unsigned index) {
    return (is_float ? float_edge : integer_edge)(bits, index % EDGE_COUNT);
}

bool is_specified(op_instance what, const uint64_t *operands) {
    const int bits = what.source_bits;
    const double number =
        bits == 64 ? op_as_float64(operands[0]) : op_as_float32((uint32_t)operands[0]);
    const double half_range = (double)ir_sign_bit(what.result_bits);
    switch (what.op) {
    case IR_UDIV:
    case IR_UREM: return operands[1] != 0;
    case IR_SDIV:
    case IR_SREM:
        return operands[1] != 0 &&
               (operands[0] != ir_sign_bit(bits) || operands[1] != ir_ones(bits));
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return operands[1] < (uint64_t)bits;
    case IR_TO_SIGNED: return number >= -half_range && number < half_range;
    case IR_TO_UNSIGNED: return number >= 0 && number < 2 * half_range;
    default: return true;
    }
}

static void release(void *fn) {
    ir_release(fn);
}

ir_builder new_builder(bool keep_denormals) {
    ir_function *fn = test_defer(release, test_alloc(sizeof *fn));
    fn->keep_denormals = keep_denormals;
    return ir_at_end(fn, ir_new_block(fn, NULL));
}
