/* The bytes of a buffer at one moment, or of an array. */
#ifndef FOIL_TRACE_CONTENTS_H
#define FOIL_TRACE_CONTENTS_H

#include "trace/format/store.h"

/* Evenly spaced places that hold device pointers. */
typedef struct {
    int64_t at, count, stride;
} pointer_run;

/* Start from {0}. The bytes are in `memory` if that is set, or else come from `read`, which only a
 * cursor calls, or else are in `chunks`. */
typedef struct {
    int64_t length;
    const uint8_t *memory;
    uint8_t *owned_memory;
    foil_status (*read)(const void *source, int64_t offset, void *bytes, size_t size);
    const void *source;
    const trace_store *store;
    chunk_name *chunks;
    size_t chunk_count, chunk_capacity;
    pointer_run *pointers; /* in ascending order */
    size_t pointer_count, pointer_capacity;
} contents;

/* Stores `length` bytes, which must be set. */
foil_status contents_store(contents *self, const trace_store *store, const void *bytes);

json_t *contents_to_json(const contents *self);

/* The same as changes to `listed`: as many names, which are stored as the chunk `list`. */
enum { CHUNK_LIST_MOST = TRACE_CHUNK / sizeof(chunk_name) };
json_t *contents_to_json_changes(const contents *self, const chunk_name *list,
                                 const chunk_name *listed);

/* Fails with just the cause, for the caller to add where it was. */
foil_status contents_from_json(const json_t *json, const trace_store *store, int64_t length,
                               contents *self);

int64_t contents_chunk_size(const contents *self, size_t index);
foil_status contents_load(const contents *self, void *bytes);
void contents_free(contents *self);

/* Reads contents piece by piece, holding one chunk. A failure sticks, and later reads give zeros.
 */
typedef struct {
    const contents *of;
    uint8_t *chunk;
    size_t held; /* which one that is */
    foil_status status;
} contents_cursor;

/* The bytes at `offset`, valid until the next call. Lowers `size` to what is contiguous. */
const uint8_t *cursor_span(contents_cursor *cursor, int64_t offset, int64_t *size);

/* A little-endian number of up to 8 bytes. */
uint64_t cursor_number(contents_cursor *cursor, int64_t offset, int size);

/* Gives the cursor's status. */
foil_status cursor_close(contents_cursor *cursor);

#endif
