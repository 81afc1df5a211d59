/* The form in which the compiler hands a kernel to the interpreter: the IR without its phis, in
 * source order, on numbered registers.
 *
 * A register holds one value for each of 32 lanes, side by side at the value's own width, with a
 * byte for a Boolean. A 64-bit value takes two registers. In order, the registers are:
 *
 *   zero     two that hold 0, for operands that an instruction does not have
 *   shared   constants, and what depends on the launch alone; the code before `entry` fills them
 *   kept     values that outlive a barrier or a poll, of which each SIMD-group has a copy
 *   others
 *
 * An instruction writes all lanes of its result, running or not. Only MOVE leaves idle lanes alone,
 * so it is what gives phis their operands, and carries values out of loops. Instruction 0 is END.
 */
#ifndef FOIL_RUNTIME_BYTECODE_H
#define FOIL_RUNTIME_BYTECODE_H

#include "emulator/runtime/abi.h"
#include "emulator/runtime/ops.h"

enum { REGISTER_BYTES = 4 * EMU_LANES, ZERO_REGISTERS = 2, BYTECODE_FIELDS = 5 };

/* X(NAME, fields). Each letter says what one of `result`, `a`, `b`, `c` and `extra` is:
 *
 *   w  a register that it writes      t  an instruction to go to     o  an object's number
 *   r  a register that it reads       s  a site                      -  a number, or nothing
 *   W, R  where a list of such registers starts in `lists`
 *   O  a register of object numbers, or with BC_KNOWN_OBJECT the number itself */
/* clang-format off */
#define BYTECODE_OTHERS(X)                                                                         \
    X(MOVE8, "wr---")                                                                              \
    X(MOVE16, "wr---")                                                                             \
    X(MOVE32, "wr---")                                                                             \
    X(MOVE64, "wr---")                                                                             \
    X(CONSTANT, "w---s")    /* `a` and `b` are the halves; with a site, it is undefined */         \
    X(OBJECT, "w---o")                                                                             \
    X(WORKER_WORD, "w----") /* the 32 bits at byte `extra` of emu_worker */                        \
    X(LANE, "w----")                                                                               \
    X(LOCAL, "w----")       /* `extra` is the axis */                                              \
    X(FIND, "wr---")                                                                               \
    X(DESCRIBE, "wrr--")                                                                           \
    X(LOAD, "-rOWs")        /* at pointer `a` plus the signed `result` */                          \
    X(STORE, "-rORs")                                                                              \
    X(LOAD_WORD, "-roWs")   /* the same, for one word of a known object that is in no frame */     \
    X(STORE_WORD, "-roRs")                                                                         \
    X(ATOMIC, "wrORs")      /* the list has the operand and the expected value */                  \
    X(DECLARE, "-o--s")                                                                            \
    X(LOG, "-rrrs")                                                                                \
    X(REPORT, "-r-R-")      /* the list has the site, two values and another site */               \
    X(OUTSIDE, "---Rs")                                                                            \
    X(COUNT, "-r---")       /* `b` is the probe */                                                 \
    X(SHOW, "-r---")        /* `b` is the piece */                                                 \
    X(SHOW_AT, "-r---")                                                                            \
    X(SYNCHRONIZE, "----s") /* a fence or a SIMD-group barrier */                                  \
    X(COLLECTIVE, "w--Rs")                                                                         \
    /* After those above, the same lanes always go on to the next instruction. */                  \
    X(END, "-----")                                                                                \
    X(JUMP, "-t---")                                                                               \
    X(BRANCH, "-rtts")      /* the site, if any, is blamed for an undefined condition */           \
    X(YIELD, "----s")       /* a barrier or a poll */                                              \
    X(FUEL, "----s")        /* `a` is the cost */
/* clang-format on */

#define BYTECODE_ARITHMETIC_FIELDS "wrrr-"

/* Arithmetic comes first: one opcode for each operation of ops.def at each of its widths, with the
 * operation's `imm` in `extra`. An INDEX is pointer `a` plus the 32-bit `b` times `extra`. */
typedef enum {
#define INSTANCE(NAME, from, to, meaning) BC_##NAME##_##from##_##to,
#define ARITHMETIC(NAME, name, signature, traits, widths, meaning)                                 \
    OP_WIDTHS_##widths(INSTANCE, NAME, meaning)
#include "emulator/runtime/ops.def"
#undef INSTANCE
    BC_UNSIGNED_INDEX,
    BC_SIGNED_INDEX,
#define OTHER(NAME, fields) BC_##NAME,
    BYTECODE_OTHERS(OTHER)
#undef OTHER
        BC_OPCODE_COUNT,
    BC_ARITHMETIC_COUNT = BC_MOVE8
} bytecode_opcode;

/* The `detail` of a BRANCH that is not the standard library's. */
enum { BC_USER_BRANCH = 1 };

/* The `detail` of an access. That of a CONSTANT is its width in bytes. */
enum { BC_KNOWN_OBJECT = 1, BC_ONE_POINTER = 2 /* every lane has the same */ };

typedef struct {
    uint16_t opcode, detail;
    union {
        struct {
            uint32_t result, a, b, c, extra;
        };
        uint32_t fields[BYTECODE_FIELDS];
    };
} bytecode_instruction;

typedef struct bytecode {
    bytecode_instruction *instructions;
    uint32_t *lists; /* each is its length, and then its registers */
    uint32_t instruction_count, list_words;
    uint32_t entry; /* the shared registers are filled from instruction 1, up to an END */
    uint32_t first_kept, kept_count, register_count;
} bytecode;

static inline bool bytecode_moves(unsigned opcode) {
    return opcode >= BC_MOVE8 && opcode <= BC_MOVE64;
}

static inline const char *bytecode_fields(unsigned opcode) {
#define OTHER(NAME, fields) fields,
    static const char others[][BYTECODE_FIELDS + 1] = {BYTECODE_OTHERS(OTHER)};
#undef OTHER
    return opcode < BC_ARITHMETIC_COUNT ? BYTECODE_ARITHMETIC_FIELDS
                                        : others[opcode - BC_ARITHMETIC_COUNT];
}

#endif
