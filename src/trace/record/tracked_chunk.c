/* Chooses how a chunk's new contents are stored: not at all, as a patch, or whole. */
#include "trace/record/tracked_chunk.h"

#include "support/hash.h"

#include <stdlib.h>
#include <string.h>

/* Below this, a patch would save less than the disk's own rounding of a file. */
enum { SMALLEST_PATCHED = 4 * TRACE_PAGE };

static size_t page_count(size_t size) {
    return (size + TRACE_PAGE - 1) / TRACE_PAGE;
}

/* Brings the pages' hashes up to date, lists those that changed, and counts them. */
static size_t rehash_pages(tracked_chunk *self, const uint8_t *bytes, size_t size,
                           chunk_patch *patch) {
    size_t changed = 0;
    for (size_t page = 0; page < page_count(size); page++) {
        const size_t left = size - (page * TRACE_PAGE);
        const uint64_t hash =
            hash_bytes(bytes + (page * TRACE_PAGE), left < TRACE_PAGE ? left : TRACE_PAGE);
        if (hash == self->pages[page])
            continue;
        self->pages[page] = hash;
        patch->pages[page / 8] |= (uint8_t)(1U << page % 8);
        changed++;
    }
    return changed;
}

static foil_status store_version(tracked_chunk *self, const trace_store *store,
                                 const uint8_t *bytes, size_t size) {
    const bool has_base = self->name.text[0] && self->depth < TRACE_MAX_PATCHES;
    chunk_patch patch = {.depth = (uint8_t)(self->depth + 1)};
    memcpy(patch.base, self->name.text, sizeof patch.base);
    const size_t changed = rehash_pages(self, bytes, size, &patch);
    self->name = chunk_name_of(bytes, size);
    if ((self->depth = store_depth(store, &self->name)) >= 0)
        return FOIL_OK;
    if (has_base && changed <= page_count(size) / 2 &&
        store_put_patch(store, &self->name, &patch, bytes, size)) {
        self->depth = patch.depth;
        return FOIL_OK;
    }
    self->depth = 0;
    return store_put_whole(store, &self->name, bytes, size);
}

static foil_status store_large(tracked_chunk *self, const trace_store *store, const uint8_t *bytes,
                               size_t size) {
    if (!self->pages && !(self->pages = calloc(page_count(size), sizeof *self->pages)))
        return core_out_of_memory();
    /* The host may be writing these bytes, and a chunk must match its name and its pages' hashes.
     */
    uint8_t *steady = malloc(size);
    if (!steady)
        return core_out_of_memory();
    const foil_status status = store_version(self, store, memcpy(steady, bytes, size), size);
    free(steady);
    return status;
}

foil_status tracked_chunk_update(tracked_chunk *self, const trace_store *store,
                                 const uint8_t *bytes, size_t size) {
    foil_status status = FOIL_OK;
    if (!self->name.text[0] || strcmp(chunk_name_of(bytes, size).text, self->name.text) != 0)
        status = size < SMALLEST_PATCHED ? store_put(store, bytes, size, &self->name)
                                         : store_large(self, store, bytes, size);
    if (status != FOIL_OK)
        self->name.text[0] = '\0';
    self->is_current = status == FOIL_OK;
    return status;
}

void tracked_chunk_free(tracked_chunk *self) {
    free(self->pages);
}
