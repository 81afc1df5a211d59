#include "trace/record/snapshot.h"

#include "core/process.h"
#include "trace/format/format.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A private buffer's `recorder`. */
typedef struct {
    const uint8_t *memory;
    json_t *known; /* its contents as last stored, or NULL */
} private_view;

/* Guards each `known`, since several queues may read one buffer. */
static core_shared known_lock = {CORE_SHARED};

/* The back end makes a private buffer shared, which core never learns. Reading it back through
 * copies would cost several times what hashing it does. */
foil_status snapshot_create_buffer(const backend *inner, backend_device *device,
                                   const backend_settings *settings, backend_buffer *buffer) {
    if (buffer->storage == FOIL_STORAGE_SHARED)
        return inner->buffer_create(device, settings, buffer);
    private_view *view = calloc(1, sizeof *view);
    if (!view)
        return core_out_of_memory();
    buffer->storage = FOIL_STORAGE_SHARED;
    const foil_status status = inner->buffer_create(device, settings, buffer);
    view->memory = buffer->host;
    buffer->host = NULL;
    buffer->storage = FOIL_STORAGE_PRIVATE;
    if (status == FOIL_OK)
        buffer->recorder = view;
    else
        free(view);
    return status;
}

void snapshot_destroy_buffer(const backend *inner, backend_device *device, backend_buffer *buffer) {
    snapshot_forget(buffer);
    free(buffer->recorder);
    inner->buffer_destroy(device, buffer);
}

const uint8_t *snapshot_memory(const backend_buffer *buffer) {
    const private_view *view = buffer->recorder;
    return view ? view->memory : buffer->host;
}

static void set_known(private_view *view, json_t *json) {
    core_shared_lock(&known_lock);
    json_decref(view->known);
    view->known = json_incref(json);
    core_shared_unlock(&known_lock);
}

void snapshot_forget(backend_buffer *buffer) {
    if (buffer->recorder)
        set_known(buffer->recorder, NULL);
}

static foil_status append_relocated(const snapshot_sink *sink, const uint8_t *bytes,
                                    contents *stored) {
    uint8_t *chunk = malloc((size_t)contents_chunk_size(stored, 0));
    foil_status status = chunk ? FOIL_OK : core_out_of_memory();
    for (int64_t at = 0; at < stored->length && status == FOIL_OK; at += TRACE_CHUNK) {
        const int64_t size = contents_chunk_size(stored, (size_t)(at / TRACE_CHUNK));
        memcpy(chunk, bytes + at, (size_t)size);
        status = pointers_capture(chunk, at, size, sink->targets, sink->target_count, stored);
        if (status == FOIL_OK)
            status = contents_append(stored, sink->store, chunk, size);
    }
    free(chunk);
    return status;
}

foil_status snapshot_bytes(const snapshot_sink *sink, const void *bytes, int64_t length,
                           json_t **json) {
    contents stored = {.length = length};
    foil_status status = sink->target_count ? append_relocated(sink, bytes, &stored)
                                            : contents_append(&stored, sink->store, bytes, length);
    if (status == FOIL_OK && !(*json = contents_to_json(&stored)))
        status = core_out_of_memory();
    contents_free(&stored);
    return status;
}

foil_status snapshot_buffer(const snapshot_sink *sink, backend_buffer *buffer, json_t **json) {
    private_view *view = buffer->recorder;
    /* The host may write shared memory at any time, and stored pointers depend on the dispatch. */
    if (!view || sink->target_count)
        return snapshot_bytes(sink, snapshot_memory(buffer), buffer->length, json);
    core_shared_lock(&known_lock);
    *json = json_incref(view->known);
    core_shared_unlock(&known_lock);
    const foil_status status =
        *json ? FOIL_OK : snapshot_bytes(sink, view->memory, buffer->length, json);
    if (status == FOIL_OK)
        set_known(view, *json);
    return status;
}
