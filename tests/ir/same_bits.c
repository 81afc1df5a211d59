/* Constant folding, the interpreter and machine code give the same bits for every row of ops.def.
 *
 * One kernel is generated from the table, with a `case` for each operation at each pair of widths,
 * which it reaches through the intrinsics __foil_ir_NAME. Each runs on every pair of edge values,
 * in lanes and as a scalar. More cases have a constant operand, which compilers treat specially. */
#include "conformance/harness/test.h"
#include "support/text.h"
#include "tests/ir/edges.h"

#include <foil/foil.h>
#include <inttypes.h>

enum { PAIRS = EDGE_COUNT * EDGE_COUNT, MAX_FORMS = 512, NO_CONSTANT = -1, MAX_COMPLAINTS = 20 };

typedef struct {
    op_instance what;
    int constant_operand;
    uint64_t constant;
} form;

typedef struct {
    form forms[MAX_FORMS];
    size_t count;
    bool keep_denormals;
    uint64_t *operands; /* three for each pair of each form */
} experiment;

static void add_form(experiment *e, form added) {
    REQUIRE(e->count < MAX_FORMS);
    e->forms[e->count++] = added;
}

static void add_forms(experiment *e, op_instance what) {
    /* 0, -0, 1, -1, 2 and a NaN; and divisors that become shifts and products. */
    static const uint64_t floats[] = {0,          0x80000000, 0x3f800000,
                                      0xbf800000, 0x40000000, 0x7fc12345};
    static const uint64_t divisors[] = {4, 7, -3ULL};
    if (what.op == IR_PART)
        add_form(e, (form){{what.op, what.source_bits, what.result_bits,
                            (unsigned)(what.source_bits - what.result_bits)},
                           NO_CONSTANT,
                           0});
    add_form(e, (form){what, NO_CONSTANT, 0});
    for (int operand = 0; reads_floats(what) && what.source_bits == 32 && operand_count(what) > 1 &&
                          operand < operand_count(what);
         operand++)
        for (size_t i = 0; i < FOIL_COUNT(floats); i++)
            add_form(e, (form){what, operand, floats[i]});
    for (size_t i = 0;
         ir_op_traits[what.op] & IR_DIVIDES && what.source_bits >= 32 && i < FOIL_COUNT(divisors);
         i++)
        add_form(e, (form){what, 1, divisors[i] & ir_ones(what.source_bits)});
}

static void choose_operands(const form *f, unsigned pair, uint64_t *operands) {
    const unsigned edges[] = {pair % EDGE_COUNT, pair / EDGE_COUNT, pair / EDGE_COUNT + pair * 7};
    for (int i = 0; i < 3; i++)
        operands[i] = i == f->constant_operand
                          ? f->constant
                          : edge_value(operand_bits(f->what, i), reads_floats(f->what), edges[i]);
    if (!is_specified(f->what, operands)) {
        operands[0] = 0;
        operands[1] = f->constant_operand == 1 ? f->constant : 1;
    }
}

static const char *type_of(int bits) {
    return bits == 1    ? "bool"
           : bits == 8  ? "uchar"
           : bits == 16 ? "ushort"
           : bits == 32 ? "uint"
                        : "ulong";
}

static void write_case(text_buffer *declarations, text_buffer *cases, size_t number,
                       const form *f) {
    const op_instance what = f->what;
    const char *name = ir_op_names[what.op];
    text_printf(declarations, "namespace n%zu { %s __foil_ir_%s(", number,
                type_of(what.result_bits), name);
    text_printf(cases, "    case %zu: return n%zu::__foil_ir_%s(", number, number, name);
    for (int i = 0; i < operand_count(what); i++) {
        const char *type = type_of(operand_bits(what, i));
        text_printf(declarations, "%s%s", i ? ", " : "", type);
        text_printf(cases, "%s%s(", i ? ", " : "", type);
        /* A division may be moved out of its case, so it needs a guard, which its own operands
         * pass. */
        if (i == f->constant_operand)
            text_printf(cases, "0x%" PRIx64 "ul)", f->constant);
        else if (i == 1 && ir_op_traits[what.op] & IR_DIVIDES)
            text_printf(cases, "form == %zu ? y : 1)", number);
        else
            text_printf(cases, "%c)", "xyz"[i]);
    }
    text_puts(declarations, what.op == IR_PART ? ", uint); }\n" : "); }\n");
    text_printf(cases, what.op == IR_PART ? ", %u);\n" : ");\n", what.imm);
}

static const char *write_source(const experiment *e) {
    text_buffer declarations = {0}, cases = {0};
    for (size_t i = 0; i < e->count; i++)
        write_case(&declarations, &cases, i, &e->forms[i]);
    const char *source =
        test_format("%s"
                    "static ulong apply(uint form, device const ulong *operands) {\n"
                    "    const ulong x = operands[0], y = operands[1], z = operands[2];\n"
                    "    switch (form) {\n%s    default: return 0;\n    }\n"
                    "}\n"
                    "kernel void k(device const ulong *operands, device ulong *results,\n"
                    "              uint i [[thread_position_in_grid]], uint group "
                    "[[threadgroup_position_in_grid]]) {\n"
                    "    const uint form = group / %d;\n"
                    "    results[2 * i] = apply(form, operands + 3 * i);\n"
                    "    for (uint j = group * 32; j < group * 32 + 32; j++)\n"
                    "        results[2 * j + 1] = apply(form, operands + 3 * j);\n"
                    "}\n",
                    text_string(&declarations), text_string(&cases), PAIRS / 32);
    text_free(&declarations);
    text_free(&cases);
    return source;
}

static void close_device(void *device) {
    foil_device_close(device);
}

#define MUST(call) REQUIRE_MSG((call) == FOIL_OK, "%s", foil_last_error())

/* Two results for each set of operands: from lanes, and from scalars. */
static uint64_t *run(const experiment *e, const char *executor) {
    const int64_t threads = (int64_t)e->count * PAIRS;
    uint64_t *results = test_alloc(2 * (size_t)threads * sizeof *results);
    const foil_option options[] = {{"executor", executor},
                                   {"denormals", e->keep_denormals ? "keep" : "flush"}};
    foil_device *device = NULL;
    MUST(foil_device_open(&(foil_device_desc){.backend = "emulator",
                                              .checks = "out-of-bounds",
                                              .options = options,
                                              .option_count = FOIL_COUNT(options)},
                          &device));
    test_defer(close_device, device);
    foil_library *library = NULL;
    foil_pipeline *pipeline = NULL;
    foil_argument arguments[] = {{.name = "operands"}, {.name = "results"}};
    MUST(foil_library_from_source(device, write_source(e), &library));
    MUST(foil_pipeline_create(library, &(foil_pipeline_desc){.kernel = "k"}, &pipeline));
    MUST(foil_buffer_wrap(device, &(foil_wrap_desc){.data = e->operands, .length = 24 * threads},
                          &arguments[0].buffer));
    MUST(foil_buffer_wrap(device, &(foil_wrap_desc){.data = results, .length = 16 * threads},
                          &arguments[1].buffer));
    MUST(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                         .threads = foil_1d(threads),
                                         .group_size = foil_1d(32),
                                         .arguments = arguments,
                                         .argument_count = FOIL_COUNT(arguments)}));
    MUST(foil_device_wait(device));
    foil_buffer_release(arguments[0].buffer);
    foil_buffer_release(arguments[1].buffer);
    foil_pipeline_release(pipeline);
    foil_library_release(library);
    return results;
}

static uint64_t fold(ir_builder *b, op_instance what, const uint64_t *operands) {
    ir_value *constants[3];
    for (int i = 0; i < operand_count(what); i++)
        constants[i] = ir_constant(b->fn, operand_bits(what, i), operands[i]);
    const ir_value *result =
        ir_make(b, what.op, what.result_bits, what.imm, operand_count(what), constants);
    REQUIRE_MSG(result->op == IR_CONST, "%s does not fold", ir_op_names[what.op]);
    return result->imm;
}

static bool is_nan(uint64_t x, int bits) {
    return bits == 64 ? isnan(op_as_float64(x)) : bits == 32 && isnan(op_as_float32((uint32_t)x));
}

/* Which NaN comes of several is left open. */
static bool may_be_any_nan(op_instance what, const uint64_t *operands) {
    int nans = 0;
    for (int i = 0; reads_floats(what) && i < operand_count(what); i++)
        nans += is_nan(operands[i], what.source_bits);
    return nans > 1;
}

static void compare(bool keep_denormals, const char *executor) {
    experiment *e = test_alloc(sizeof *e);
    e->keep_denormals = keep_denormals;
    for (size_t i = 0; i < instance_count; i++)
        if (!keep_denormals || ir_op_traits[instances[i].op] & IR_FLOAT)
            add_forms(e, instances[i]);
    e->operands = test_alloc(3 * e->count * PAIRS * sizeof *e->operands);
    for (size_t i = 0; i < e->count * PAIRS; i++)
        choose_operands(&e->forms[i / PAIRS], i % PAIRS, &e->operands[3 * i]);
    const uint64_t *results = run(e, executor);
    ir_builder b = new_builder(keep_denormals);
    int complaints = 0;
    for (size_t i = 0; i < 2 * e->count * PAIRS && complaints < MAX_COMPLAINTS; i++) {
        const form *f = &e->forms[i / 2 / PAIRS];
        const uint64_t *x = &e->operands[i / 2 * 3], folded = fold(&b, f->what, x);
        if (results[i] == folded ||
            (may_be_any_nan(f->what, x) && is_nan(results[i], f->what.result_bits)))
            continue;
        test_fail(__FILE__, __LINE__,
                  "%s, %d to %d bits, constant operand %d, of %" PRIx64 ", %" PRIx64 ", %" PRIx64
                  " folds to %" PRIx64 " but is %" PRIx64 " %s",
                  ir_op_names[f->what.op], f->what.source_bits, f->what.result_bits,
                  f->constant_operand, x[0], x[1], x[2], folded, results[i],
                  i % 2 ? "as a scalar" : "in lanes");
        complaints++;
        i += 2 * PAIRS - 1 - i % (2 * PAIRS); /* one is enough for a form */
    }
}

TEST(the_interpreter_agrees_with_folding) {
    compare(false, "interpreter");
    compare(true, "interpreter");
}

TEST(machine_code_agrees_with_folding) {
    compare(false, "pocl");
    compare(true, "pocl");
}
