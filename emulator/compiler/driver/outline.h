#ifndef FOIL_COMPILER_OUTLINE_H
#define FOIL_COMPILER_OUTLINE_H

#include "emulator/compiler/base/job.h"

/* The protocol's "outline" request. */
json_t *outline_library(job *work, const json_t *request);

#endif
