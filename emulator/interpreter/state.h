/* What the interpreter's files share: one worker's registers, and the SIMD-group that is running
 * on them. runtime/bytecode.h describes the registers and instructions. */
#ifndef FOIL_INTERPRETER_STATE_H
#define FOIL_INTERPRETER_STATE_H

#include "emulator/runtime/bytecode.h"
#include "emulator/runtime/checks/uninitialized/uninitialized.h"

typedef bytecode_instruction instruction;

/* Lanes that go on from one instruction. */
typedef struct {
    uint32_t at, lanes;
} lane_path;

/* Where a SIMD-group's lanes are. Those at the earliest instruction run, and the rest wait. */
typedef struct {
    lane_path running;
    uint32_t waiting_count;
    lane_path waiting[EMU_LANES]; /* the latest first */
} simdgroup_paths;

/* A register's undefined bits, and the sites that they came from. */
typedef struct {
    uint64_t bits[EMU_LANES];
    uint32_t origins[EMU_LANES];
} register_shadow;

typedef struct {
    worker *host;
    const bytecode *code;
    cpu_isa isa;
    uint8_t *registers;
    uint32_t mask; /* the running lanes */

    /* By SIMD-group. The kept registers of `resident` are in place, and the others' are here. */
    simdgroup_paths *paths;
    uint8_t *parked;
    uint32_t resident;

    /* NULL unless the program has shadows. By register, the lanes with an undefined bit; a shadow
     * means nothing in the other lanes. Both go on with each SIMD-group's kept registers. */
    uint32_t *undefined;
    register_shadow *shadows;

    uint64_t operations; /* since the device was last told */
} interpreter;

static inline void *interp_register(const interpreter *self, uint32_t number) {
    return self->registers + (size_t)number * REGISTER_BYTES;
}

/* The registers of an instruction's list. */
static inline const uint32_t *interp_list(const interpreter *self, const instruction *now) {
    return self->code->lists + now->c + 1;
}

/* One lane of a register, for paths that need not be fast. `width` is in bytes. */
static inline uint64_t interp_lane(const interpreter *self, uint32_t number, size_t width,
                                   uint32_t lane) {
    const void *lanes = interp_register(self, number);
    switch (width) {
    case 1: return ((const uint8_t *)lanes)[lane];
    case 2: return ((const uint16_t *)lanes)[lane];
    case 4: return ((const uint32_t *)lanes)[lane];
    default: return ((const uint64_t *)lanes)[lane];
    }
}

/* arithmetic.c. The result must not overlap an operand. */
typedef void lane_function(void *restrict result, const void *restrict a, const void *restrict b,
                           const void *restrict c, uint32_t extra);
extern lane_function *const interp_arithmetic[BC_ARITHMETIC_COUNT][ISA_COUNT];
/* By width in bytes. Each copies the lanes of `a` that are in the mask `extra`. */
extern lane_function *const interp_moves[sizeof(uint64_t) + 1][ISA_COUNT];
/* Fills a register of that width in bytes with the repeats of `pattern`. */
extern void (*const interp_fills[ISA_COUNT])(void *result, uint64_t pattern, size_t width);

/* memory.c, collectives.c: each runs one instruction for the running lanes. */
typedef void instruction_function(interpreter *self, const instruction *now);
extern instruction_function *const interp_load[ISA_COUNT], *const interp_store[ISA_COUNT];
extern instruction_function *const interp_collective[ISA_COUNT];

/* by_lane.c: the same, for what goes to the runtime one lane at a time. */
instruction_function interp_access_by_lane, interp_atomic, interp_find, interp_log, interp_report;

/* shadows.c. These need a program that has shadows. */
register_shadow *interp_shadow(const interpreter *self, uint32_t number);
lane_shadow interp_lane_shadow(const interpreter *self, uint32_t number, uint32_t lane);
void interp_set_shadow(interpreter *self, uint32_t number, uint32_t lane, uint64_t bits,
                       uint32_t origin);
instruction_function interp_shadow_arithmetic, interp_shadow_move, interp_shadow_collective;
/* Reports the running lanes in which the register is undefined. */
void interp_report_use(interpreter *self, uint32_t number, uint32_t site);

/* The running lanes in which a register has an undefined bit. */
static inline uint32_t interp_undefined(const interpreter *self, uint32_t number) {
    return self->undefined ? self->undefined[number] & self->mask : 0;
}

static inline void interp_define(interpreter *self, uint32_t number) {
    if (self->undefined)
        self->undefined[number] = 0;
}

#endif
