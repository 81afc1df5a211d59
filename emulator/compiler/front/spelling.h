/* MSL's spelling of whatever the rewrite or clang has renamed in a text. */
#ifndef FOIL_FRONT_SPELLING_H
#define FOIL_FRONT_SPELLING_H

#include "emulator/compiler/front/job.h"

const char *spelling_in_msl(job *work, const char *text);

#endif
