/* The "pipeline" request. */
#ifndef FOIL_FRONT_PIPELINE_H
#define FOIL_FRONT_PIPELINE_H

#include "emulator/compiler/front/job.h"

json_t *pipeline_build(job *work, const json_t *request);

#endif
