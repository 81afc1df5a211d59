/* The source's variables at an instruction, from clang's debug information, which LLVM's C API
 * cannot read. The module must have been generated with "variables" (protocol.md). */
#ifndef FOIL_COMPILER_CLANG_VARIABLES_H
#define FOIL_COMPILER_CLANG_VARIABLES_H

#include <jansson.h>
#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Appends to `variables` those that are declared before `before` and visible where `scope` is, in
 * source order, and puts the stack slot, parameter or global of each in `storage`:
 *
 *     {"name", "indirections": pointers to follow from the storage, "pieces": [PIECE]}
 *
 * runtime/abi.md gives a PIECE. */
void clang_describe_variables(LLVMValueRef before, LLVMValueRef scope, const char *stdlib_directory,
                              json_t *variables, LLVMValueRef *storage, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
