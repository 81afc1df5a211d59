/* Stores a buffer's bytes in the middle of a batch, at a cost that follows what changed. */
#ifndef FOIL_TRACE_SNAPSHOT_H
#define FOIL_TRACE_SNAPSHOT_H

#include "core/backend.h"
#include "trace/format/pointers.h"
#include "trace/record/page_watch.h"

typedef struct {
    const trace_store *store;
    page_watcher *watcher;
    const pointer_target *targets; /* sorted; none when the dispatch uses no addresses */
    size_t target_count;
} snapshot_sink;

/* These stand in for a back end's own functions, and make every buffer one that the host can read.
 */
foil_status snapshot_create_buffer(const backend *inner, backend_device *device,
                                   const backend_settings *settings, backend_buffer *buffer);
void snapshot_destroy_buffer(const backend *inner, backend_device *device, backend_buffer *buffer);

const uint8_t *snapshot_memory(const backend_buffer *buffer);

/* Each stores the bytes, and gives their description for the log. */
foil_status snapshot_buffer(const snapshot_sink *sink, backend_buffer *buffer, json_t **json);
foil_status snapshot_bytes(const snapshot_sink *sink, const void *bytes, int64_t length,
                           json_t **json);

/* A private buffer is read again only where something may have written it. Call these after a copy
 * or a fill, and after a kernel that may have written anywhere. */
void snapshot_note_write(backend_buffer *buffer, int64_t offset, int64_t length);
void snapshot_note_kernel(backend_buffer *buffer);

#endif
