/* The "library" request. */
#ifndef FOIL_FRONT_LIBRARY_H
#define FOIL_FRONT_LIBRARY_H

#include "emulator/compiler/front/job.h"

/* With "rewritten": true, the output is the text that clang was last given, even if it failed. */
json_t *library_compile(job *work, const json_t *request);
json_t *library_preprocess(job *work, const json_t *request);

#endif
