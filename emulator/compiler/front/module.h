/* Reading clang's bitcode. */
#ifndef FOIL_FRONT_MODULE_H
#define FOIL_FRONT_MODULE_H

#include "emulator/compiler/front/job.h"

#include <llvm-c/Core.h>

/* The address spaces that compile.c's flags give. */
enum { SPACE_CONSTANT = 1, SPACE_THREADGROUP = 3, SPACE_THREAD = 4, SPACE_DEVICE = 5 };
const char *module_space_name(unsigned space);

/* The module has a context of its own. A lazy one reads `bitcode` for as long as it lives. NULL if
 * the bitcode is unreadable. */
LLVMModuleRef module_read(bytes bitcode, bool lazily);
void module_release(void *module);

/* Valid for the value's life, and NUL-terminated. */
const char *module_name_of(LLVMValueRef value);

#endif
