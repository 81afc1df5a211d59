/* When coalescing fails, the host works out each lane's pointer from a few uniform values.
 * Generated code then has no vector of pointers to compute, or to carry round loops. */
#include "emulator/compiler/vectorise/affine.h"

enum { MAX_NODES = 64 };

typedef struct {
    const ir_value *values[MAX_NODES];
    ir_value *arguments[EMU_MAX_ARGUMENTS];
    int argument_count;
    json_t *nodes;
} address_expression;

static const char *const operators[IR_OP_COUNT] = {
    [IR_LANE] = "lane", [IR_ZEXT] = "zext",  [IR_SEXT] = "sext", [IR_PART] = "trunc",
    [IR_ADD] = "add",   [IR_OFFSET] = "add", [IR_SUB] = "sub",   [IR_MUL] = "mul",
    [IR_SHL] = "shl",   [IR_LSHR] = "lshr",  [IR_AND] = "and",   [IR_OR] = "or",
    [IR_XOR] = "xor",
};

/* Returns the node's index, or -1. */
static int add_node(address_expression *f, ir_value *value, int depth) {
    for (size_t i = 0; i < json_array_size(f->nodes); i++)
        if (f->values[i] == value)
            return (int)i;
    const char *name = operators[value->op];
    json_int_t operands[2] = {0};
    if (value->op == IR_CONST) {
        name = "constant";
        operands[0] = (json_int_t)value->imm;
    } else if (!value->varying) {
        if (f->argument_count == EMU_MAX_ARGUMENTS)
            return -1;
        name = "argument";
        operands[0] = f->argument_count;
        f->arguments[f->argument_count++] = value;
    } else if (!name || value->imm || depth == MAX_NODES) {
        return -1;
    }
    for (int i = 0; value->varying && i < value->arg_count; i++)
        if ((operands[i] = add_node(f, ir_arg(value, i), depth + 1)) < 0)
            return -1;
    size_t index = json_array_size(f->nodes);
    if (index == MAX_NODES ||
        json_array_append_new(
            f->nodes, json_pack("[s, i, I, I]", name, value->bits, operands[0], operands[1])) != 0)
        return -1;
    f->values[index] = value;
    return (int)index;
}

bool address_expression_attach(ir_function *fn, ir_value *access, ir_value *pointer) {
    address_expression f = {.nodes = json_array()};
    if (add_node(&f, pointer, 0) < 0) {
        json_decref(f.nodes);
        return false;
    }
    json_object_set_new(ir_site(fn, access->site), "formula", f.nodes);
    ir_append_args(fn, access, f.argument_count, f.arguments);
    return true;
}
