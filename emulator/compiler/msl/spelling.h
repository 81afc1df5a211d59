/* MSL's spelling of whatever the rewrite or clang has renamed in a text. */
#ifndef FOIL_COMPILER_SPELLING_H
#define FOIL_COMPILER_SPELLING_H

#include "emulator/compiler/base/job.h"

const char *spelling_in_msl(job *work, const char *text);

/* NULL if Metal has no such scalar. */
const char *spelling_of_scalar(const char *name);

#endif
