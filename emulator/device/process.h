/* A helper process that answers each line of JSON with another. */
#ifndef FOIL_DEVICE_PROCESS_H
#define FOIL_DEVICE_PROCESS_H

#include "support/text.h"

#include <foil/base.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;   /* 0 when not running */
    int channel; /* its standard input and output */
    int errors;  /* a file that holds its standard error */
} process;

/* Its temporary files go in the work directory. */
foil_status process_start(process *self, const char *const *arguments);

/* Sends a line and reads one. FOIL_ERROR_DEVICE means that the process died, and FOIL_ERROR_TIMEOUT
 * that it took too long. After any failure it has been stopped. */
foil_status process_exchange(process *self, const char *name, const char *request,
                             text_buffer *reply);

/* Ends the process and all that it started. Stopping also waits for that, and closes its files. */
void process_kill(const process *self);
void process_stop(process *self);

#endif
