/* The processes that compile. Each stays alive for later requests, and there are as many of a kind
 * as there are threads asking, up to one more than the number of cores. */
#ifndef FOIL_DEVICE_HELPERS_H
#define FOIL_DEVICE_HELPERS_H

#include <foil/base.h>
#include <jansson.h>
#include <stdatomic.h>

typedef enum {
    HELPER_COMPILER,      /* foil-mslc: see emulator/compiler/protocol.md */
    HELPER_BUILDER,       /* foil-builder: see pocl/builder/main.c */
    HELPER_PLAIN_BUILDER, /* the same, with none of its shortcuts */
    HELPER_KINDS
} helper_kind;

/* A reply that holds an error becomes a failure. `request` may be NULL, for lack of memory. */
foil_status helpers_call(helper_kind kind, const json_t *request, json_t **reply);

/* The same, but it kills the helper and fails once `cancelled`, which may be NULL, is set. */
foil_status helpers_call_until(helper_kind kind, const json_t *request,
                               const atomic_bool *cancelled, json_t **reply);

/* Starts a helper that will be needed soon, so that it loads meanwhile. */
void helpers_start_early(helper_kind kind);

/* Helpers end, and the work directory goes, when the last holder lets go. */
void helpers_hold(void);
void helpers_let_go(void);

#endif
