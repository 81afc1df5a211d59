/* What the emitter's files share. Generated code has these names in scope: `w`, the worker;
 * `objects`; `frame`; `fuel`; `simdgroup`; and `lane` and `lanes` in the scalar reference, or `m`,
 * the mask of running lanes, in the vector path. */
#ifndef FOIL_EMIT_WRITER_H
#define FOIL_EMIT_WRITER_H

#include "emulator/compiler/emit/emit.h"

#include <inttypes.h>

typedef struct {
    char **lines;
    size_t count;
} section;

typedef struct {
    ir_function *fn;
    int inline_depth; /* of loops, from which chunks are inline */
    bool has_few_reads;
    const ir_value **shared; /* the first access to use each shared function */
    size_t shared_count;
    section functions, declarations, invariants, resets, resumes, body;
    section *current;
    int region;
    bool region_has_work;
} writer;

/* Text that lives as long as the translation. */
#define EMIT_TEXT(out, ...) arena_format(&(out)->fn->memory, __VA_ARGS__)
#define EMIT_TO(out, part, ...)                                                                    \
    ARENA_PUSH(&(out)->fn->memory, (part)->lines, (part)->count, EMIT_TEXT(out, __VA_ARGS__))
#define EMIT(out, ...) EMIT_TO(out, (out)->current, __VA_ARGS__)

/* expressions.c. `kind` is 'u', 's' or 'f'. */
const char *emit_type(writer *out, char kind, int bits, bool varying);
const char *emit_name(writer *out, const ir_value *value);
/* The value for every lane if `varying`, else as it is. */
const char *emit_operand(writer *out, const ir_value *value, bool varying);
const char *emit_choice(writer *out, const char *lanes, int bits, const char *yes, const char *no);
const char *emit_expression(writer *out, const ir_value *value);
const char *emit_object(writer *out, const ir_value *number);

/* statements.c */
void emit_declaration(writer *out, const char *name, int bits, bool varying);
/* What a value's `spill_slot`, or an offset in the frame, holds. */
const char *emit_frame_slot(writer *out, int64_t offset, const ir_value *value);
void emit_statement(writer *out, const ir_value *value);

/* accesses.c and coalesced.c */
void emit_plan_reads(writer *out);
void emit_access(writer *out, const ir_value *access);
void emit_atomic(writer *out, const ir_value *atomic);
const char *emit_element(writer *out, const ir_value *load, int index);
/* Opens an `if` with the fast path, and leaves its `else` open. */
void emit_coalesced(writer *out, const ir_value *access);
/* A condition that moves the elements between memory and `data`, or is false. */
const char *emit_coalesced_call(writer *out, const ir_value *access);
/* Inline coalesced accesses are what LLVM spends most of its time on, so only the deepest loops get
 * them. */
void emit_plan_coalesced(writer *out);
bool emit_inlines_coalesced(const writer *out, const ir_value *access);

/* reference.c, vectorised.c and fissioned.c: each yield point, the end of each block, and the
 * function around them.
 */
typedef struct {
    const char *opening; /* what starts each lane or SIMD-group, up to its `switch` */
    void (*enter)(writer *out, const ir_block *block);
    void (*yield)(writer *out, const ir_value *yield);
    void (*leave)(writer *out, const ir_block *block);
} emit_schedule;

extern const emit_schedule emit_reference, emit_vectorised, emit_fissioned;

/* source.c: gives the phis of `to` their operands, in the lanes of `mask` unless it is NULL. */
void emit_edge(writer *out, const ir_block *from, const ir_block *to, const char *mask);
void emit_phi_input(writer *out, const ir_block *from, const ir_value *phi, const char *mask);

#endif
