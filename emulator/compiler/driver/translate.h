/* The compiler's back half: one kernel of a library's bitcode becomes an OpenCL C program. */
#ifndef FOIL_COMPILER_TRANSLATE_H
#define FOIL_COMPILER_TRANSLATE_H

#include "emulator/compiler/import/translation.h"

/* Returns {"source": OpenCL C, "program": what emu_program_create reads}, or
 * {"error": "FILE:LINE:COL: error: ..."}. */
json_t *msl_translate(const msl_translation *translation);

#endif
