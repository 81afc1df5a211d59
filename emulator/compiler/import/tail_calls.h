/* Every call is inlined, so there is no recursion. But one kind is really a loop, and real kernels
 * have it: a void function whose last act is to call itself. */
#ifndef FOIL_IMPORT_TAIL_CALLS_H
#define FOIL_IMPORT_TAIL_CALLS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Whether the instruction is such a call. */
bool import_is_tail_call(LLVMValueRef instruction);

#endif
