/* Answers requests on standard input until it ends. */
#ifndef FOIL_COMPILER_SERVER_H
#define FOIL_COMPILER_SERVER_H

#include "emulator/compiler/base/job.h"

/* Returns the exit status. */
int server_run(job_setup *setup, json_t *(*answer)(job *work, const json_t *request));

#endif
