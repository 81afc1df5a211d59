/* Runs a trace's dispatches on a device, each from its recorded inputs. */
#ifndef FOIL_TRACE_PLAYER_H
#define FOIL_TRACE_PLAYER_H

#include "trace/format/reader.h"

typedef struct {
    foil_device *device;
    const trace_reader *trace;
    const char *source_root; /* may be NULL */

    /* By the trace's pipelines, each made when it is first needed. */
    foil_library **libraries;
    foil_pipeline **pipelines;
    bool *is_edited; /* the source root changed its sources */
    bool found_sources;
} player;

/* The recorded dispatch, which it borrows from, with this run's results as `after`. */
typedef struct {
    trace_dispatch dispatch;
    foil_buffer **buffers;
    bool faulted;
} performance;

/* Call the matching function below whatever these return. */
foil_status player_init(player *self, foil_device *device, const trace_reader *trace,
                        const char *source_root);
foil_status player_run(player *self, const trace_dispatch *recorded, foil_queue *queue,
                       performance *result);

void player_free(player *self);
void performance_free(performance *self);

#endif
