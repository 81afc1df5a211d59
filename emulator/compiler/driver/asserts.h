/* Pipelines in which assert() works. */
#ifndef FOIL_COMPILER_ASSERTS_H
#define FOIL_COMPILER_ASSERTS_H

#include "emulator/compiler/base/job.h"

/* As pipeline_build, but it heeds the variant's "asserts". */
json_t *asserts_build_pipeline(job *work, const json_t *request);

#endif
