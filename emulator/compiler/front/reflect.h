/* What a compiled library offers, from its bitcode and its tokens. It refuses wrong signatures.
 *
 * contents: {"kernels": [KERNEL], "types": [TYPE], "constants": [CONSTANT], "builtins": [INPUT]}
 * KERNEL:   {"name", "symbol", "inputs": [INPUT], "max_threads"?} or {"name", "unsupported"}
 * CONSTANT: {"name", "symbol", "index", "scalar", "components"}
 * INPUT:    {"name", "parameter" or "symbol", "offset"?, "condition"?: symbol of a bool,
 *            and "builtin", "components", "size", "is_spatial"?
 *            or "space", "slot" or "slot_symbol", "type": index into types, "reference",
 *            "read_only"} */
#ifndef FOIL_FRONT_REFLECT_H
#define FOIL_FRONT_REFLECT_H

#include "emulator/compiler/front/rewrite.h"
#include "emulator/compiler/front/types.h"

enum { SLOTS = 31 };

typedef struct {
    job *work;
    const rewritten *source;
    LLVMModuleRef module;
    type_reader types;
    table type_numbers;
    json_t *contents;
} reflector;

json_t *reflect_library(const rewritten *source, LLVMModuleRef module);

/* Adds "inputs" and "max_threads". `marked` is the last declaration that makes it a kernel. */
void reflect_kernel(reflector *library, LLVMValueRef function, const declaration *marked,
                    declaration_list prototypes, json_t *kernel);

#endif
