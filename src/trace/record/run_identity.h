/* Tells the programs that `FOIL_RECORD=DIR make check` starts one after another, which share a
 * trace, from a second such command, which must leave the first one's trace alone. */
#ifndef FOIL_TRACE_RUN_IDENTITY_H
#define FOIL_TRACE_RUN_IDENTITY_H

#include "support/hash.h"

typedef struct {
    char text[HASH_HEX_SIZE];
} run_name;

/* Names the outermost process, among this one and its ancestors, that was started with this
 * FOIL_RECORD. It is empty if there is none, or on a system with no /proc. */
run_name run_identity(void);

#endif
