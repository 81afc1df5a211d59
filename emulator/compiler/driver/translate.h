/* The compiler's back half: one kernel of a library's bitcode becomes a program. */
#ifndef FOIL_COMPILER_TRANSLATE_H
#define FOIL_COMPILER_TRANSLATE_H

#include "emulator/compiler/import/translation.h"

/* Returns {"program": what emu_program_create reads}, with "source" if that needs OpenCL C, and
 * with the reason as "gave_up" if the vectoriser did. Or else {"error": "FILE:LINE:COL: error:
 * ...", "kind": "compile" or "unsupported"}. */
json_t *msl_translate(const msl_translation *translation);

#endif
