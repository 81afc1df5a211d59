/* Refuses what Metal does and clang would not, where it takes types or the call graph to tell. */
#ifndef FOIL_FRONT_CHECK_MODULE_H
#define FOIL_FRONT_CHECK_MODULE_H

#include "emulator/compiler/front/rewrite.h"

#include <llvm-c/Core.h>

void check_module(const rewritten *source, LLVMModuleRef module);

#endif
