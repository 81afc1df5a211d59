/* A helper process that answers each line of JSON with another. It has a process group of its own,
 * which the kernel kills when this process ends, however that happens. */
#ifndef FOIL_DEVICE_PROCESS_H
#define FOIL_DEVICE_PROCESS_H

#include "support/text.h"

#include <foil/base.h>
#include <stdatomic.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;    /* 0 when not running */
    int channel;  /* its standard input and output */
    int errors;   /* a file that holds its standard error */
    int lifeline; /* a pipe, whose closing kills it */
} process;

/* Its temporary files go in the work directory. `variable`, as "NAME=value", may be NULL. */
foil_status process_start(process *self, const char *const *arguments, const char *variable);

/* Sends a line and reads one. It sets no message: FOIL_ERROR_DEVICE means that the process died,
 * FOIL_ERROR_TIMEOUT that it took too long, and FOIL_ERROR_CANCELLED that `cancelled`, which may be
 * NULL, was set. After any failure, call process_stop_after. */
foil_status process_exchange(const process *self, const char *request, const atomic_bool *cancelled,
                             text_buffer *reply);

/* Stops the process, and gives `failure` a message. */
foil_status process_stop_after(process *self, const char *name, foil_status failure);

/* Reads the output of a process that takes no requests, until it ends. */
void process_read_all(const process *self, text_buffer *output);

/* Ends the process and all that it started. Stopping also waits for that, and closes its files. */
void process_kill(const process *self);
void process_stop(process *self);

/* Closes the files alone, as a forked child must for its parent's helpers. */
void process_forget(process *self);

#endif
