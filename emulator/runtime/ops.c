/* The columns of ops.def as arrays, and its arithmetic for callers that choose an operation at run
 * time. Both the compiler and the host link this. */
#include "emulator/runtime/ops.h"

const uint16_t ir_op_traits[IR_OP_COUNT] = {
#define OP(NAME, name, signature, traits) (traits),
#include "emulator/runtime/ops.def"
};

const char *const ir_op_signatures[IR_OP_COUNT] = {
#define OP(NAME, name, signature, traits) (signature),
#include "emulator/runtime/ops.def"
};

const char *const ir_op_names[IR_OP_COUNT + 1] = {
#define OP(NAME, name, signature, traits) (name),
#include "emulator/runtime/ops.def"
};

typedef void op_loop(size_t count, const uint64_t *x, const uint64_t *y, const uint64_t *z,
                     unsigned imm, uint64_t *result);

#define LOOP(NAME, from, to, meaning)                                                              \
    static void NAME##_##from##_##to(size_t count, const uint64_t *x, const uint64_t *y,           \
                                     const uint64_t *z, unsigned imm, uint64_t *result) {          \
        for (size_t i = 0; i < count; i++)                                                         \
            result[i] = op_##NAME##_##from##_##to((op_value##from)x[i], (op_value##from)y[i],      \
                                                  (op_value##from)z[i], imm);                      \
    }
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning) OP_WIDTHS_##widths(LOOP, NAME, )
#include "emulator/runtime/ops.def"

enum { WIDTH_COUNT = 5, NO_WIDTH = WIDTH_COUNT };
#define WIDTH_INDEX(bits)                                                                          \
    ((bits) == 32   ? 0                                                                            \
     : (bits) == 64 ? 1                                                                            \
     : (bits) == 1  ? 2                                                                            \
     : (bits) == 8  ? 3                                                                            \
     : (bits) == 16 ? 4                                                                            \
                    : NO_WIDTH)

static op_loop *loop_of(op_instance what) {
    static op_loop *const loops[IR_OP_COUNT][WIDTH_COUNT][WIDTH_COUNT] = {
#define ENTRY(NAME, from, to, meaning)                                                             \
    [IR_##NAME][WIDTH_INDEX(from)][WIDTH_INDEX(to)] = NAME##_##from##_##to,
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning) OP_WIDTHS_##widths(ENTRY, NAME, )
#include "emulator/runtime/ops.def"
    };
    const int from = WIDTH_INDEX(what.source_bits), to = WIDTH_INDEX(what.result_bits);
    return from == NO_WIDTH || to == NO_WIDTH ? NULL : loops[what.op][from][to];
}

bool op_exists(op_instance what) {
    return loop_of(what) != NULL;
}

bool op_evaluate(op_instance what, size_t count, const uint64_t *x, const uint64_t *y,
                 const uint64_t *z, uint64_t *result) {
    op_loop *loop = loop_of(what);
    if (loop)
        loop(count, x, y, z, what.imm, result);
    return loop != NULL;
}
