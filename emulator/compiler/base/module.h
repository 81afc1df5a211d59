/* LLVM modules, to and from bitcode. */
#ifndef FOIL_COMPILER_MODULE_H
#define FOIL_COMPILER_MODULE_H

#include "emulator/compiler/base/job.h"

#include <llvm-c/Core.h>

/* The module has a context of its own. A lazy one reads `bitcode` for as long as it lives. NULL if
 * the bitcode is unreadable. */
LLVMModuleRef module_read(bytes bitcode, bool lazily);
/* In the context of another, so that they can be linked. */
LLVMModuleRef module_read_beside(LLVMModuleRef other, bytes bitcode);

bytes module_write(job *work, LLVMModuleRef module);

/* With its context. */
void module_release(void *module);

/* Valid for the value's life, and NUL-terminated. */
const char *module_name_of(LLVMValueRef value);

#endif
