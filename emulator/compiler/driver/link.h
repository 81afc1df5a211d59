/* Libraries of many sources: what each offers to the others, and joining their code. */
#ifndef FOIL_COMPILER_LINK_H
#define FOIL_COMPILER_LINK_H

#include "emulator/compiler/base/job.h"

#include <llvm-c/Core.h>

/* Adds the protocol's "defines" and "needs" to `reflection`. */
void link_describe(job *work, const json_t *contents, LLVMModuleRef module, json_t *reflection);

/* A new module, for the job, with the code of `bitcode` and of the library files at `paths`.
 * `contents` gains their constants, built-in inputs and regions. */
LLVMModuleRef link_libraries(job *work, bytes bitcode, const json_t *paths, json_t *contents);

#endif
