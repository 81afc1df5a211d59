/* Finds the few kernels that are worth translating only to see whether they are refused. */
#ifndef FOIL_COMPILER_SUSPECTS_H
#define FOIL_COMPILER_SUSPECTS_H

#include "emulator/compiler/base/job.h"

#include <llvm-c/Core.h>

/* Whether a function can reach a feature that Foil lacks, or recursion. `known` starts as {0}, and
 * serves every call about one module. */
bool suspects_include(job *work, table *known, LLVMModuleRef module, const char *symbol);

#endif
