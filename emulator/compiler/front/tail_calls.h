/* Foil inlines every call, so it has no recursion. One kind is really a loop, and real kernels have
 * it: a void function that ends by calling itself. */
#ifndef FOIL_FRONT_TAIL_CALLS_H
#define FOIL_FRONT_TAIL_CALLS_H

#include "emulator/compiler/front/job.h"

#include <llvm-c/Core.h>

/* Makes loops of them. Returns the module's new bitcode, or `bitcode` if there were none. */
bytes tail_calls_remove(job *work, LLVMModuleRef module, bytes bitcode);

#endif
