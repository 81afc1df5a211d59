/* A function for each arithmetic opcode and instruction set: a loop over the lanes, around the
 * meaning that ops.def gives. Division and some conversions have shortcuts with the same results,
 * because C compilers do not vectorise those well. */
#include "emulator/interpreter/lanes.h"
#include "emulator/interpreter/state.h"

/* The compiler never gives a result the register of an operand. */
#define PARAMETERS                                                                                 \
    void *restrict result, const void *restrict a, const void *restrict b, const void *restrict c, \
        uint32_t extra
#define CLONE_WITH(name, extra)                                                                    \
    SPECIALISED void run_##name(cpu_isa isa, interpreter *self, const instruction *now) {          \
        name(isa, interp_register(self, now->result), interp_register(self, now->a),               \
             interp_register(self, now->b), interp_register(self, now->c), extra);                 \
    }                                                                                              \
    INSTRUCTION_CLONES(run_##name)
#define CLONE(name) CLONE_WITH(name, now->extra)

/* A double holds the whole part of a 32-bit quotient exactly. These go through it when no lane is
 * negative or large, and give false otherwise. A divisor of 0 gives 0, as in the table. */
#define DEFINE_DIVISION(bits)                                                                      \
    SPECIALISED bool divide_small##bits(bool wants_remainder, op_value##bits *restrict result,     \
                                        const op_value##bits *restrict x,                          \
                                        const op_value##bits *restrict y) {                        \
        op_value##bits all = 0;                                                                    \
        for (int lane = 0; lane < EMU_LANES; lane++)                                               \
            all |= x[lane] | y[lane];                                                              \
        if (all >> ((bits) < 32 ? (bits) - 1 : 31))                                                \
            return false;                                                                          \
        for (int lane = 0; lane < EMU_LANES; lane++) {                                             \
            const int32_t dividend = y[lane] ? (int32_t)x[lane] : 0;                               \
            const int32_t divisor = (int32_t)y[lane] | (y[lane] == 0);                             \
            const int32_t quotient = (int32_t)((double)dividend / divisor);                        \
            result[lane] =                                                                         \
                (op_value##bits)(wants_remainder ? dividend - quotient * divisor : quotient);      \
        }                                                                                          \
        return true;                                                                               \
    }
DEFINE_DIVISION(16)
DEFINE_DIVISION(32)
DEFINE_DIVISION(64)

SPECIALISED void extend_bytes(cpu_isa isa, uint32_t *restrict result, const uint8_t *restrict bytes,
                              uint32_t sign) {
    lanes_widen_bytes(isa, result, bytes);
    for (int lane = 0; sign && lane < EMU_LANES; lane++)
        result[lane] = (result[lane] ^ sign) - sign;
}

SPECIALISED bool take_shortcut(cpu_isa isa, ir_op op, int bits, int result_bits,
                               void *restrict result, const void *restrict a,
                               const void *restrict b) {
    const bool wants_remainder = op == IR_UREM || op == IR_SREM;
    if (op == IR_FROM_HALF)
        lanes_from_half(isa, result, a);
    else if (op == IR_TO_HALF)
        lanes_to_half(isa, result, a);
    else if ((op == IR_ZEXT || op == IR_SEXT) && bits <= 8 && result_bits == 32)
        extend_bytes(isa, result, a, op == IR_SEXT ? 1U << (bits - 1) : 0);
    else if (bits < 16 || (op != IR_UDIV && op != IR_SDIV && !wants_remainder))
        return false;
    else
        return bits == 16   ? divide_small16(wants_remainder, result, a, b)
               : bits == 32 ? divide_small32(wants_remainder, result, a, b)
                            : divide_small64(wants_remainder, result, a, b);
    return true;
}

/* A loop that touches 32 bytes is vectorised no wider than that, so comparisons of wide values and
 * choices between them have their Booleans as words. */
#define INSTANCE(NAME, from, to, meaning)                                                          \
    SPECIALISED void NAME##_##from##_##to(cpu_isa isa, PARAMETERS) {                               \
        const bool chooses = IR_##NAME == IR_SELECT, compares = (to) == 1 && (from) >= 32;         \
        const op_value##from *x = a, *y = b, *z = c;                                               \
        uint32_t truths[EMU_LANES];                                                                \
        if (take_shortcut(isa, IR_##NAME, from, to, result, a, b))                                 \
            return;                                                                                \
        if (chooses)                                                                               \
            lanes_widen_bytes(isa, truths, a);                                                     \
        for (int lane = 0; lane < EMU_LANES; lane++) {                                             \
            const op_value##to value = op_##NAME##_##from##_##to(                                  \
                chooses ? (op_value##from)truths[lane] : x[lane], y[lane], z[lane], extra);        \
            if (compares)                                                                          \
                truths[lane] = (uint32_t)value;                                                    \
            else                                                                                   \
                ((op_value##to *)result)[lane] = value;                                            \
        }                                                                                          \
        if (compares)                                                                              \
            lanes_narrow_truths(isa, result, truths);                                              \
    }                                                                                              \
    CLONE(NAME##_##from##_##to)
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning)                                 \
    OP_WIDTHS_##widths(INSTANCE, NAME, meaning)
#include "emulator/runtime/ops.def"
#undef INSTANCE

#define DEFINE_INDEX(name, narrow, wide)                                                           \
    SPECIALISED void name(OP_UNUSED cpu_isa isa, PARAMETERS) {                                     \
        (void)c;                                                                                   \
        for (int lane = 0; lane < EMU_LANES; lane++)                                               \
            ((uint64_t *)result)[lane] =                                                           \
                ((const uint64_t *)a)[lane] +                                                      \
                (uint64_t)((wide)((const narrow *)b)[lane] * (narrow)extra);                       \
    }                                                                                              \
    CLONE(name)
DEFINE_INDEX(unsigned_index, uint32_t, uint64_t)
DEFINE_INDEX(signed_index, int32_t, int64_t)

/* A blend in arithmetic, since a masked store would stall the load that follows it. */
#define DEFINE_MOVE(bits)                                                                          \
    SPECIALISED void move##bits(OP_UNUSED cpu_isa isa, PARAMETERS) {                               \
        (void)b, (void)c;                                                                          \
        op_value##bits *to = result;                                                               \
        const op_value##bits *from = a;                                                            \
        if (extra == UINT32_MAX)                                                                   \
            for (int lane = 0; lane < EMU_LANES; lane++)                                           \
                to[lane] = from[lane];                                                             \
        else                                                                                       \
            for (int lane = 0; lane < EMU_LANES; lane++)                                           \
                to[lane] ^= (to[lane] ^ from[lane]) & -(op_value##bits)emu_has_lane(extra, lane);  \
    }                                                                                              \
    CLONE_WITH(move##bits, self->mask)
DEFINE_MOVE(8)
DEFINE_MOVE(16)
DEFINE_MOVE(32)
DEFINE_MOVE(64)

SPECIALISED void fill(void *result, uint64_t value, size_t width) {
    enum { WORDS = REGISTER_BYTES / sizeof value };
    for (size_t bits = 8 * width; bits < 64; bits *= 2)
        value |= value << bits;
    uint64_t *words = result;
    for (int i = 0; i < WORDS; i++)
        words[i] = value;
    if (width == sizeof value)
        for (int i = WORDS; i < 2 * WORDS; i++)
            words[i] = value;
}

/* Values that come from no other. */
SPECIALISED void input(cpu_isa isa, interpreter *self, const instruction *now) {
    const emu_worker *abi = &self->host->abi;
    uint32_t *lanes = interp_register(self, now->result), word = 0;
    if (now->opcode == BC_WORKER_WORD) {
        memcpy(&word, (const uint8_t *)abi + now->extra, sizeof word);
        fill(lanes, word, sizeof word);
    } else if (now->opcode == BC_LOCAL) {
        move32(isa, lanes, &abi->positions[now->extra][(size_t)abi->simdgroup * EMU_LANES], NULL,
               NULL, UINT32_MAX);
    } else if (now->opcode == BC_OBJECT) {
        fill(lanes, self->host->objects[now->extra].pointer, sizeof(uint64_t));
    } else if (now->opcode == BC_CONSTANT) {
        fill(lanes, (uint64_t)now->b << 32 | now->a, now->detail);
    } else {
        for (uint32_t lane = 0; lane < EMU_LANES; lane++)
            lanes[lane] = lane;
    }
    if (self->host->has_shadows)
        interp_shadow_input(self, now);
}

INSTRUCTION_CLONES(input)

instruction_clones interp_values[BC_LOCAL + 1] = {
#define INSTANCE(NAME, from, to, meaning) ISA_TABLE(run_##NAME##_##from##_##to),
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning)                                 \
    OP_WIDTHS_##widths(INSTANCE, NAME, meaning)
#include "emulator/runtime/ops.def"
#undef INSTANCE
    [BC_UNSIGNED_INDEX] = ISA_TABLE(run_unsigned_index),
    [BC_SIGNED_INDEX] = ISA_TABLE(run_signed_index),
    [BC_MOVE8] = ISA_TABLE(run_move8),
    [BC_MOVE16] = ISA_TABLE(run_move16),
    [BC_MOVE32] = ISA_TABLE(run_move32),
    [BC_MOVE64] = ISA_TABLE(run_move64),
    [BC_CONSTANT] = ISA_TABLE(input),
    [BC_OBJECT] = ISA_TABLE(input),
    [BC_WORKER_WORD] = ISA_TABLE(input),
    [BC_LANE] = ISA_TABLE(input),
    [BC_LOCAL] = ISA_TABLE(input),
};
