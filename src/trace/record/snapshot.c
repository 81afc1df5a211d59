/* Each buffer remembers the names of its chunks, and a chunk is hashed again only if it may have
 * been written. Three things tell where that is, from the most exact to the least:
 *
 *   - a copy or a fill has a range;
 *   - the system lists the written pages of a large buffer, where it can (page_watch.h);
 *   - a private buffer changes only through commands, and not through a read-only parameter. */
#include "trace/record/snapshot.h"

#include "trace/record/tracked_chunk.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_WATCHED = TRACE_CHUNK / 4, /* below this, hashing is as quick as asking */
    MOST_SPELLED_OUT = 16,              /* names of chunks in one line of the log */
    REMEMBERED_TARGETS = 64
};

/* A buffer's `recorder`. */
typedef struct {
    const uint8_t *memory;
    int64_t length;
    bool is_shared, is_wrapped;

    pthread_mutex_t lock;  /* guards the rest, since several queues may read one buffer */
    tracked_chunk *chunks; /* NULL until the first snapshot */
    size_t chunk_count;
    bool kernel_has_run; /* since the last snapshot, with leave to write it */
    page_watch watch;
    chunk_name list, *listed; /* the latest list of its chunks that was stored */
    pointer_target *targets; /* bit n of a chunk's not_pointed: nothing in it points into the nth */
    size_t target_count;
} tracked_buffer;

/* The back end makes a private buffer shared, which core never learns. Reading it back through
 * copies would cost several times what hashing it does. */
foil_status snapshot_create_buffer(const backend *inner, backend_device *device,
                                   const backend_settings *settings, backend_buffer *buffer) {
    tracked_buffer *self = malloc(sizeof *self);
    if (!self)
        return core_out_of_memory();
    const foil_storage storage = buffer->storage;
    buffer->storage = FOIL_STORAGE_SHARED;
    const foil_status status = inner->buffer_create(device, settings, buffer);
    *self = (tracked_buffer){.memory = buffer->host,
                             .length = buffer->length,
                             .is_shared = storage == FOIL_STORAGE_SHARED,
                             .is_wrapped = buffer->wraps,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    buffer->storage = storage;
    if (!self->is_shared)
        buffer->host = NULL;
    if (status == FOIL_OK)
        buffer->recorder = self;
    else
        free(self);
    return status;
}

void snapshot_destroy_buffer(const backend *inner, backend_device *device, backend_buffer *buffer) {
    tracked_buffer *self = buffer->recorder;
    page_watch_stop(&self->watch);
    for (size_t i = 0; i < self->chunk_count; i++)
        tracked_chunk_free(&self->chunks[i]);
    pthread_mutex_destroy(&self->lock);
    free(self->chunks);
    free(self->listed);
    free(self->targets);
    free(self);
    inner->buffer_destroy(device, buffer);
}

const uint8_t *snapshot_memory(const backend_buffer *buffer) {
    return ((const tracked_buffer *)buffer->recorder)->memory;
}

static void mark_written(void *buffer, int64_t offset, int64_t length) {
    tracked_buffer *self = buffer;
    if (!self->chunks || length <= 0)
        return;
    for (int64_t i = offset / TRACE_CHUNK; i <= (offset + length - 1) / TRACE_CHUNK; i++) {
        self->chunks[i].is_current = false;
        self->chunks[i].not_pointed = 0;
    }
}

void snapshot_note_write(backend_buffer *buffer, int64_t offset, int64_t length) {
    tracked_buffer *self = buffer->recorder;
    pthread_mutex_lock(&self->lock);
    mark_written(self, offset, length);
    pthread_mutex_unlock(&self->lock);
}

void snapshot_note_kernel(backend_buffer *buffer) {
    tracked_buffer *self = buffer->recorder;
    pthread_mutex_lock(&self->lock);
    self->kernel_has_run = true;
    pthread_mutex_unlock(&self->lock);
}

static foil_status find_writes(tracked_buffer *self, page_watcher *watcher) {
    const bool is_first = !self->chunks;
    if (is_first) {
        const size_t count = (size_t)((self->length + TRACE_CHUNK - 1) / TRACE_CHUNK);
        if (!(self->chunks = calloc(count, sizeof *self->chunks)))
            return core_out_of_memory();
        self->chunk_count = count;
        if (self->length >= SMALLEST_WATCHED)
            page_watch_start(&self->watch, watcher, self->memory, self->length, self->is_wrapped);
    }
    if ((is_first || self->is_shared || self->kernel_has_run) &&
        !page_watch_take(&self->watch, mark_written, self))
        mark_written(self, 0, self->length);
    self->kernel_has_run = false;
    return FOIL_OK;
}

/* The bits that stand for the sink's targets, or 0 if they cannot be remembered. */
static uint64_t target_bits(tracked_buffer *self, const snapshot_sink *sink) {
    if (!sink->target_count || sink->target_count > REMEMBERED_TARGETS ||
        (!self->targets && !(self->targets = calloc(REMEMBERED_TARGETS, sizeof *self->targets))))
        return 0;
    uint64_t bits = 0;
    for (size_t i = 0; i < sink->target_count; i++) {
        const pointer_target *target = &sink->targets[i];
        size_t known = 0;
        while (known < self->target_count && (self->targets[known].address != target->address ||
                                              self->targets[known].length != target->length))
            known++;
        if (known == REMEMBERED_TARGETS) {
            self->target_count = 0;
            for (size_t k = 0; k < self->chunk_count; k++)
                self->chunks[k].not_pointed = 0;
            return target_bits(self, sink);
        }
        if (known == self->target_count)
            self->targets[self->target_count++] = *target;
        bits |= (uint64_t)1 << known;
    }
    return bits;
}

/* Stores a chunk with its pointers rewritten. `name` stays as it is if the chunk has none. */
static foil_status store_relocated(const snapshot_sink *sink, const uint8_t *bytes, size_t index,
                                   contents *stored, chunk_name *name) {
    const size_t size = (size_t)contents_chunk_size(stored, index);
    const int64_t start = (int64_t)index * TRACE_CHUNK;
    uint8_t *copy = malloc(size);
    if (!copy)
        return core_out_of_memory();
    foil_status status = pointers_capture(memcpy(copy, bytes + start, size), start, (int64_t)size,
                                          sink->targets, sink->target_count, stored);
    if (status == FOIL_OK && pointers_end(stored) > start)
        status = store_put(sink->store, copy, size, name);
    free(copy);
    return status;
}

/* Stored pointers depend on the dispatch, so a chunk that has some is stored afresh each time. */
static foil_status name_chunk(tracked_buffer *self, const snapshot_sink *sink, uint64_t targets,
                              size_t index, contents *stored) {
    tracked_chunk *chunk = &self->chunks[index];
    chunk_name *name = &stored->chunks[index];
    if (sink->target_count && (!targets || (targets & ~chunk->not_pointed))) {
        TRY(store_relocated(sink, self->memory, index, stored, name));
        if (name->text[0])
            return FOIL_OK;
        chunk->not_pointed |= targets;
    }
    if (!chunk->is_current)
        TRY(tracked_chunk_update(chunk, sink->store, self->memory + (index * TRACE_CHUNK),
                                 (size_t)contents_chunk_size(stored, index)));
    *name = chunk->name;
    return FOIL_OK;
}

/* Stores the list of a large buffer's chunks again once the changes to it grow long. */
static foil_status update_list(tracked_buffer *self, const trace_store *store,
                               const contents *stored) {
    const size_t size = self->chunk_count * sizeof *self->listed;
    if (!self->listed && !(self->listed = calloc(1, size)))
        return core_out_of_memory();
    size_t changes = 0;
    for (size_t i = 0; i < self->chunk_count; i++)
        changes += strcmp(self->listed[i].text, stored->chunks[i].text) != 0;
    if (changes <= MOST_SPELLED_OUT)
        return FOIL_OK;
    TRY(store_put(store, stored->chunks, size, &self->list));
    memcpy(self->listed, stored->chunks, size);
    return FOIL_OK;
}

static foil_status take_snapshot(tracked_buffer *self, const snapshot_sink *sink, contents *stored,
                                 json_t **json) {
    TRY(find_writes(self, sink->watcher));
    if (!(stored->chunks = calloc(self->chunk_count, sizeof *stored->chunks)))
        return core_out_of_memory();
    stored->chunk_count = self->chunk_count;
    const uint64_t targets = target_bits(self, sink);
    for (size_t i = 0; i < self->chunk_count; i++)
        TRY(name_chunk(self, sink, targets, i, stored));
    if (self->chunk_count <= MOST_SPELLED_OUT || self->chunk_count > CHUNK_LIST_MOST) {
        *json = contents_to_json(stored);
    } else {
        TRY(update_list(self, sink->store, stored));
        *json = contents_to_json_changes(stored, &self->list, self->listed);
    }
    return *json ? FOIL_OK : core_out_of_memory();
}

foil_status snapshot_buffer(const snapshot_sink *sink, backend_buffer *buffer, json_t **json) {
    tracked_buffer *self = buffer->recorder;
    if (self->length <= TRACE_MAX_HEX)
        return snapshot_bytes(sink, self->memory, self->length, json);
    contents stored = {.length = self->length};
    pthread_mutex_lock(&self->lock);
    const foil_status status = take_snapshot(self, sink, &stored, json);
    pthread_mutex_unlock(&self->lock);
    contents_free(&stored);
    return status;
}

foil_status snapshot_bytes(const snapshot_sink *sink, const void *bytes, int64_t length,
                           json_t **json) {
    uint8_t *copy = malloc((size_t)length);
    if (!copy)
        return core_out_of_memory();
    contents stored = {.length = length};
    foil_status status = pointers_capture(memcpy(copy, bytes, (size_t)length), 0, length,
                                          sink->targets, sink->target_count, &stored);
    if (status == FOIL_OK)
        status = contents_store(&stored, sink->store, copy);
    if (status == FOIL_OK && !(*json = contents_to_json(&stored)))
        status = core_out_of_memory();
    contents_free(&stored);
    free(copy);
    return status;
}
