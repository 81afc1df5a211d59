/* Bytecode on virtual registers: what bytecode.c makes of the IR, and registers.c finishes. Jumps
 * name labels, and a virtual register is an index into `registers`, where 0 always holds zeros. */
#ifndef FOIL_EMIT_LINEAR_H
#define FOIL_EMIT_LINEAR_H

#include "emulator/compiler/ir/ir.h"
#include "emulator/runtime/bytecode.h"

/* An opcode that only marks where label `a` is. Label 0 is the END that starts the bytecode. */
enum { LINEAR_LABEL = BC_OPCODE_COUNT, END_LABEL = 0 };

typedef struct {
    int bits;
    bool is_shared;  /* `setup` fills it */
    bool is_uniform; /* it is shared, and the same in every lane */
} virtual_register;

typedef struct {
    bytecode_instruction *at;
    size_t count;
} instruction_list;

typedef struct {
    ir_function *fn;
    instruction_list setup, body;
    uint32_t *lists;
    virtual_register *registers;
    size_t list_words, register_count;
    uint32_t label_count;
} linear_code;

static inline void linear_append(linear_code *code, instruction_list *list,
                                 bytecode_instruction instruction) {
    ARENA_PUSH(&code->fn->scratch, list->at, list->count, instruction);
}

static inline uint32_t linear_new_register(linear_code *code, virtual_register kind) {
    ARENA_PUSH(&code->fn->scratch, code->registers, code->register_count, kind);
    return (uint32_t)code->register_count - 1;
}

static inline uint16_t linear_bytes(int bits) {
    return (uint16_t)((bits + 7) / 8);
}

static inline bytecode_instruction linear_move(const linear_code *code, uint32_t to,
                                               uint32_t from) {
    const int width = linear_bytes(code->registers[to].bits);
    return (bytecode_instruction){
        .opcode = (uint16_t)(BC_MOVE8 + __builtin_ctz((unsigned)width)), .result = to, .a = from};
}

/* Drops what is unused, gives out real registers, and resolves the labels. */
bytecode linear_finish(linear_code *code);

#endif
