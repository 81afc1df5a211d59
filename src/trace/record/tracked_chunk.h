/* One chunk of a buffer, as it was last stored. It keeps a hash of each page, and no copy, so that
 * the next version can be stored as a patch of the pages that changed. */
#ifndef FOIL_TRACE_TRACKED_CHUNK_H
#define FOIL_TRACE_TRACKED_CHUNK_H

#include "trace/format/store.h"

/* Start from {0}. */
typedef struct {
    chunk_name name;
    bool is_current;      /* nothing can have written it since it got that name */
    int depth;            /* as store_depth gives it */
    uint64_t *pages;      /* NULL for a chunk that is too small to patch */
    uint64_t not_pointed; /* see snapshot.c */
} tracked_chunk;

/* Stores the bytes if they are new, and makes the chunk current. */
foil_status tracked_chunk_update(tracked_chunk *self, const trace_store *store,
                                 const uint8_t *bytes, size_t size);
void tracked_chunk_free(tracked_chunk *self);

#endif
