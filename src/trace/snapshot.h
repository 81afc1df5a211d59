/* Reads a buffer in the middle of a batch, through the back end that is being recorded. */
#ifndef FOIL_TRACE_SNAPSHOT_H
#define FOIL_TRACE_SNAPSHOT_H

#include "core/backend.h"
#include "trace/pointers.h"

typedef struct {
    const backend *ops;
    backend_device *device;
    backend_queue *queue;
    const backend_batch *batch;
    const trace_store *store;
    const pointer_target *targets; /* sorted; none when the dispatch uses no addresses */
    size_t target_count;
} snapshot_source;

foil_status snapshot_read(const snapshot_source *source, backend_buffer *buffer, int64_t offset,
                          int64_t length, void *bytes);

/* Each stores the bytes, and gives their description for the log. */
foil_status snapshot_buffer(const snapshot_source *source, backend_buffer *buffer, json_t **json);
foil_status snapshot_bytes(const snapshot_source *source, const void *bytes, int64_t length,
                           json_t **json);

#endif
