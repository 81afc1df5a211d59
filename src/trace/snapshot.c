#include "trace/snapshot.h"

#include "trace/format.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE = 8 * TRACE_CHUNK };

foil_status snapshot_read(const snapshot_source *source, backend_buffer *buffer, int64_t offset,
                          int64_t length, void *bytes) {
    if (buffer->storage == FOIL_STORAGE_SHARED) {
        memcpy(bytes, (const char *)buffer->host + offset, (size_t)length);
        return FOIL_OK;
    }
    backend_buffer staging = {.length = length, .storage = FOIL_STORAGE_SHARED, .label = "trace"};
    backend_batch batch = *source->batch;
    batch.settings.checks = 0;
    foil_status status = source->ops->buffer_create(source->device, &batch.settings, &staging);
    if (status != FOIL_OK)
        return status;
    const backend_command copy = {
        .kind = BACKEND_COPY,
        .copy = {.to = &staging, .from = buffer, .from_offset = offset, .length = length}};
    batch.commands = &copy;
    batch.command_count = 1;
    status = source->ops->run(source->device, source->queue, &batch);
    if (status == FOIL_OK)
        memcpy(bytes, staging.host, (size_t)length);
    source->ops->buffer_destroy(source->device, &staging);
    return status;
}

foil_status snapshot_buffer(const snapshot_source *source, backend_buffer *buffer, json_t **json) {
    contents stored = {.length = buffer->length};
    uint8_t *piece = malloc((size_t)(buffer->length < PIECE ? buffer->length : PIECE));
    foil_status status = piece ? FOIL_OK : core_out_of_memory();
    for (int64_t at = 0; at < buffer->length && status == FOIL_OK; at += PIECE) {
        const int64_t size = buffer->length - at < PIECE ? buffer->length - at : PIECE;
        status = snapshot_read(source, buffer, at, size, piece);
        if (status == FOIL_OK)
            status =
                pointers_capture(piece, at, size, source->targets, source->target_count, &stored);
        if (status == FOIL_OK)
            status = contents_append(&stored, source->store, piece, size);
    }
    if (status == FOIL_OK && !(*json = contents_to_json(&stored)))
        status = core_out_of_memory();
    contents_free(&stored);
    free(piece);
    return status;
}

foil_status snapshot_bytes(const snapshot_source *source, const void *bytes, int64_t length,
                           json_t **json) {
    backend_buffer view = {.length = length, .storage = FOIL_STORAGE_SHARED, .host = (void *)bytes};
    return snapshot_buffer(source, &view, json);
}
