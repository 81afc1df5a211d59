/* Pure operations as OpenCL C, on scalars or on vectors of lanes. runtime/ops.def has their
 * meanings, and a generated test holds this file to them.
 *
 * Every variable is unsigned. An operation casts its operands to the kind that it reads, and its
 * result back, which costs nothing. A uniform operand of a varying operation is broadcast. A true
 * scalar is 1, and a true lane has all its bits set. It assumes that the importer has guarded
 * divisors, shift counts and conversions, in the lanes that do not run as well.
 *
 *     %5 = fadd %3, %4     (%4 uniform)      AS(vu32, AS(vf32, v3) + AS(vf32, (vu32)(v4)))
 */
#include "emulator/compiler/emit/writer.h"

const char *emit_type(writer *out, char kind, int bits, bool varying) {
    return EMIT_TEXT(out, "%s%c%d", varying ? "v" : "", bits == 1 ? 'u' : kind, bits);
}

static const char *literal(writer *out, int bits, uint64_t value) {
    return bits >= 32 ? EMIT_TEXT(out, "0x%" PRIx64 "%s", value, bits == 64 ? "ul" : "u")
                      : EMIT_TEXT(out, "(u%d)%" PRIu64, bits, value);
}

static const char *grid_name(writer *out, const ir_value *leaf) {
    static const char *const fields[] = {"grid_threads", "grid_groups", "requested_size", "group",
                                         "group_size"};
    int axis = (int)(leaf->imm % 3);
    if (leaf->imm / 3 == IR_GRID_SIMDGROUP)
        return "simdgroup";
    if (leaf->imm / 3 == IR_GRID_FIRST_LOCAL)
        return EMIT_TEXT(out, "w->positions[%d][simdgroup * 32]", axis);
    return EMIT_TEXT(out, "w->%s[%d]", fields[leaf->imm / 3], axis);
}

static const char *lane_list(writer *out, const uint64_t *lanes, int bits) {
    const char *list = "";
    for (int lane = 0; lane < EMU_LANES; lane++)
        list = EMIT_TEXT(out, "%s%s%s", list, lane ? "," : "",
                         bits == 1 ? (lanes[lane] ? "-1" : "0") : literal(out, bits, lanes[lane]));
    return list;
}

bool emit_is_spelled_out(const ir_value *value) {
    return value->lanes || (value->op == IR_OFFSET && ir_arg(value, 0)->op == IR_OBJECT &&
                            ir_arg(value, 1)->op == IR_CONST);
}

const char *emit_name(writer *out, const ir_value *value) {
    if (value->block && value->lanes)
        return EMIT_TEXT(out, "((vu%d)(%s))", value->bits,
                         lane_list(out, value->lanes, value->bits));
    if (value->block && emit_is_spelled_out(value))
        return EMIT_TEXT(out, "(%s)", emit_expression(out, value));
    switch (value->op) {
    case IR_CONST: return literal(out, value->bits, value->imm);
    case IR_OBJECT:
        if (value->object->kind != IR_BUFFER)
            return literal(out, 64, emit_pointer_to(value->object));
        return EMIT_TEXT(out, "%s.pointer", emit_object(out, value));
    case IR_OBJECT_NUMBER: return literal(out, 32, (uint64_t)value->object->number);
    case IR_GRID: return grid_name(out, value);
    case IR_LANE: return "LANE_NUMBERS";
    case IR_LOCAL:
        return EMIT_TEXT(out, "AT(vu32, &w->positions[%d][simdgroup * 32])", (int)value->imm);
    default: return emit_value_variable(out, value);
    }
}

const char *emit_operand(writer *out, const ir_value *value, bool varying) {
    const char *name = emit_name(out, value);
    if (!varying || value->varying)
        return name;
    return EMIT_TEXT(out, "((vu%d)(%s%s))", value->bits, value->bits == 1 ? "-" : "", name);
}

/* LLVM takes `x * 1` for `x` and `x * -1` for a change of sign, and likewise with zeros and NaNs. A
 * denormal would then not be flushed. */
static bool must_hide(const ir_value *user, const ir_value *operand) {
    if (operand->op != IR_CONST || operand->bits != 32 || user->bits != 32)
        return false;
    const float size = fabsf(op_as_float32((uint32_t)operand->imm));
    return size == 0 || size == 1 || isnan(size);
}

static const char *read_as(writer *out, const ir_value *user, int index, char kind) {
    const ir_value *operand = ir_arg(user, index);
    const char *text = emit_operand(out, operand, user->varying);
    if (kind == 'u' || operand->bits == 1)
        return text;
    if (kind == 'f' && must_hide(user, operand))
        text = EMIT_TEXT(out, "(%s)hidden(%s)", emit_type(out, 'u', 32, user->varying),
                         emit_name(out, operand));
    return EMIT_TEXT(out, "AS(%s, %s)", emit_type(out, kind, operand->bits, user->varying), text);
}

static const char *convert(writer *out, const ir_value *to, char kind, const char *text) {
    const char *type = emit_type(out, kind, to->bits, to->varying);
    return EMIT_TEXT(out, to->varying ? "CONVERT(%s, %s)" : "(%s)(%s)", type, text);
}

/* Takes a result of `kind` back to unsigned. */
static const char *as_bits(writer *out, const ir_value *value, char kind, const char *text) {
    if (kind == 'u' || (kind == 's' && !value->varying))
        return text;
    return EMIT_TEXT(out, "AS(%s, %s)", emit_type(out, 'u', value->bits, value->varying), text);
}

const char *emit_choice(writer *out, const char *lanes, int bits, const char *yes, const char *no) {
    if (bits == 1 || bits == 32)
        return EMIT_TEXT(out, "%s ? %s : %s", lanes, yes, no);
    return EMIT_TEXT(out, "CONVERT(vs%d, %s) ? %s : %s", bits, lanes, yes, no);
}

static const struct {
    const char *spelling; /* an operator, or a function's prefix */
    char kind;
} operations[IR_OP_COUNT] = {
    [IR_ADD] = {"+", 'u'},
    [IR_OFFSET] = {"+", 'u'},
    [IR_SUB] = {"-", 'u'},
    [IR_MUL] = {"*", 'u'},
    [IR_UDIV] = {"/", 'u'},
    [IR_SDIV] = {"/", 's'},
    [IR_UREM] = {"%", 'u'},
    [IR_SREM] = {"%", 's'},
    [IR_AND] = {"&", 'u'},
    [IR_OR] = {"|", 'u'},
    [IR_XOR] = {"^", 'u'},
    [IR_SHL] = {"<<", 'u'},
    [IR_LSHR] = {">>", 'u'},
    [IR_ASHR] = {">>", 's'},
    [IR_EQ] = {"==", 'u'},
    [IR_ULT] = {"<", 'u'},
    [IR_SLT] = {"<", 's'},
    [IR_FADD] = {"+", 'f'},
    [IR_FSUB] = {"-", 'f'},
    [IR_FMUL] = {"*", 'f'},
    [IR_FDIV] = {"/", 'f'},
    [IR_FEQ] = {"==", 'f'},
    [IR_FLT] = {"<", 'f'},
    [IR_FLE] = {"<=", 'f'},
    [IR_FMA] = {"fma", 'f'},
    [IR_SQRT] = {"sqrt", 'f'},
    [IR_FLOOR] = {"floor", 'f'},
    [IR_CEIL] = {"ceil", 'f'},
    [IR_FTRUNC] = {"trunc", 'f'},
    [IR_RINT] = {"rint", 'f'},
    [IR_CLZ] = {"clz", 'u'},
    [IR_CTZ] = {"ctz", 'u'},
    [IR_POPCOUNT] = {"popcount", 'u'},
    [IR_REVERSE] = {"reverse", 'u'},
    [IR_FROM_HALF] = {"from_half", 'u'},
    [IR_TO_HALF] = {"to_half", 'u'},
};

static const char *function_call(writer *out, const ir_value *value) {
    char kind = operations[value->op].kind;
    const char *operands = read_as(out, value, 0, kind);
    for (int i = 1; i < value->arg_count; i++)
        operands = EMIT_TEXT(out, "%s, %s", operands, read_as(out, value, i, kind));
    bool counts_zeros = value->op == IR_CLZ || value->op == IR_CTZ;
    return as_bits(out, value, kind,
                   EMIT_TEXT(out, "%s_%s(%s%s)", operations[value->op].spelling,
                             emit_type(out, kind, value->bits, value->varying), operands,
                             counts_zeros ? ", false" : ""));
}

static const char *infix(writer *out, const ir_value *value) {
    char kind = operations[value->op].kind;
    const char *x = read_as(out, value, 0, kind), *y = read_as(out, value, 1, kind);
    const ir_value *right = ir_arg(value, 1);
    bool divides = ir_has(value, IR_DIVIDES);
    bool is_easy = right->op == IR_CONST && (value->bits < 64 || ir_is_power_of_two(right->imm));
    if (divides && value->varying && !is_easy) {
        const char *quotient =
            EMIT_TEXT(out, "divide_%s(%s, %s)", emit_type(out, kind, value->bits, true), x, y);
        return as_bits(out, value, kind,
                       value->op == IR_UDIV || value->op == IR_SDIV
                           ? quotient
                           : EMIT_TEXT(out, "%s - %s * %s", x, quotient, y));
    }
    /* Narrow scalars would be multiplied as signed ints, which may overflow. */
    bool widens = !value->varying && kind == 'u' && right->bits < 32;
    const char *text =
        EMIT_TEXT(out, "%s%s %s %s", widens ? "(u32)" : "", x, operations[value->op].spelling, y);
    if (value->bits == 1)
        return value->varying && right->bits != 1 && right->bits != 32
                   ? convert(out, value, 'u', text)
                   : text;
    return as_bits(out, value, kind, text);
}

static const char *extension(writer *out, const ir_value *value) {
    const ir_value *x = ir_arg(value, 0);
    bool is_signed = value->op == IR_SEXT;
    const char *text = read_as(out, value, 0, is_signed ? 's' : 'u');
    /* A true scalar is 1, and a true lane -1. */
    if (x->bits == 1 && is_signed != value->varying)
        text = EMIT_TEXT(out, "-%s", text);
    return convert(out, value, 'u', text);
}

static const char *bits_from(writer *out, const ir_value *value) {
    const char *text = read_as(out, value, 0, 'u');
    if (value->imm)
        text = EMIT_TEXT(out, "%s >> %s", text, literal(out, ir_arg(value, 0)->bits, value->imm));
    if (value->bits == 1)
        text = EMIT_TEXT(out, "(%s & %s) != %s", text, literal(out, ir_arg(value, 0)->bits, 1),
                         literal(out, ir_arg(value, 0)->bits, 0));
    return convert(out, value, 'u', text);
}

static const char *choice(writer *out, const ir_value *value) {
    const char *condition = emit_name(out, ir_arg(value, 0));
    return emit_choice(out, condition, ir_arg(value, 0)->varying ? value->bits : 1,
                       read_as(out, value, 1, 'u'), read_as(out, value, 2, 'u'));
}

static const char *permutation(writer *out, const ir_value *value) {
    const char *x = read_as(out, value, 0, 'u');
    const ir_value *source = ir_arg(value, 1);
    if (source->lanes)
        return EMIT_TEXT(out, "__builtin_shufflevector(%s, %s, %s)", x, x,
                         lane_list(out, source->lanes, 32));
    return EMIT_TEXT(out, "permute(%s, %s)", x, read_as(out, value, 1, 'u'));
}

static const char *peek(writer *out, const ir_value *value) {
    const char *object = emit_object(out, ir_arg(value, 0));
    const char *offset =
        EMIT_TEXT(out, "%s.pointer - %s.first + %" PRIu64, object, object, value->imm);
    return EMIT_TEXT(out, "fits(%s, %d, %s.read_length) ? AT(u%d, %s.host + (%s)) : 0", offset,
                     value->bits / 8, object, value->bits, object, offset);
}

static const char *description(writer *out, const ir_value *value) {
    const ir_value *number = ir_arg(value, 0), *word = ir_arg(value, 1);
    if (value->varying)
        return EMIT_TEXT(out, "describe_lanes(objects, %s, %s, m)", emit_operand(out, number, true),
                         emit_operand(out, word, true));
    return EMIT_TEXT(out, "DESCRIBE(%s, %s)", emit_object(out, number), emit_name(out, word));
}

const char *emit_expression(writer *out, const ir_value *value) {
    switch (value->op) {
    case IR_ZEXT:
    case IR_SEXT: return extension(out, value);
    case IR_PART: return bits_from(out, value);
    case IR_CONCAT:
        return EMIT_TEXT(out, "%s | %s << %s",
                         convert(out, value, 'u', read_as(out, value, 0, 'u')),
                         convert(out, value, 'u', read_as(out, value, 1, 'u')),
                         literal(out, value->bits, (uint64_t)value->bits / 2));
    case IR_SELECT: return choice(out, value);
    case IR_FRESIZE:
        return as_bits(out, value, 'f', convert(out, value, 'f', read_as(out, value, 0, 'f')));
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED:
        return as_bits(out, value, 'f',
                       convert(out, value, 'f',
                               read_as(out, value, 0, value->op == IR_FROM_SIGNED ? 's' : 'u')));
    case IR_TO_SIGNED:
        return as_bits(out, value, 's', convert(out, value, 's', read_as(out, value, 0, 'f')));
    case IR_TO_UNSIGNED: return convert(out, value, 'u', read_as(out, value, 0, 'f'));
    case IR_PERMUTE: return permutation(out, value);
    case IR_PICK:
        return EMIT_TEXT(out, "%s[%s]", emit_operand(out, ir_arg(value, 0), true),
                         emit_name(out, ir_arg(value, 1)));
    case IR_MASK: return EMIT_TEXT(out, "mask_of(%s)", emit_operand(out, ir_arg(value, 0), true));
    case IR_SPREAD: return EMIT_TEXT(out, "lanes_of(%s)", emit_name(out, ir_arg(value, 0)));
    case IR_DESCRIBE: return description(out, value);
    case IR_PEEK: return peek(out, value);
    default: return value->arg_count == 2 ? infix(out, value) : function_call(out, value);
    }
}
