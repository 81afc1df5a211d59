/* Writes a finished kernel out: as OpenCL C, and as the description that the host reads. */
#ifndef FOIL_EMIT_H
#define FOIL_EMIT_H

#include "emulator/compiler/ir/ir.h"
#include "support/text.h"

#include <jansson.h>

/* Appends the function `run`, which needs the runtime's OpenCL C before it. */
void emit_source(ir_function *fn, text_buffer *source);

/* The interpreter's form of a kernel that is not vectorised, or NULL when memory runs out. */
json_t *emit_bytecode(ir_function *fn);

/* The program of abi.md, or NULL when memory runs out. Takes `code`, which is NULL for machine
 * code.
 */
json_t *emit_program(ir_function *fn, json_t *code, bool is_vectorisable);

int64_t emit_frame_bytes(const ir_function *fn);

/* The pointer to an object whose number is its id. */
static inline uint64_t emit_pointer_to(const ir_object *object) {
    return (uint64_t)object->number << EMU_OFFSET_BITS | 1ULL << (EMU_OFFSET_BITS - 1);
}

#endif
