/* The requests of protocol.md that read a source. */
#ifndef FOIL_COMPILER_LIBRARY_H
#define FOIL_COMPILER_LIBRARY_H

#include "emulator/compiler/base/job.h"

json_t *library_compile(job *work, const json_t *request);
json_t *library_preprocess(job *work, const json_t *request);

#endif
