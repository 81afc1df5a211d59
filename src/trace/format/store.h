/* A trace's data folder: compressed chunks, each named by the hash of its bytes. A chunk is stored
 * whole, or as a patch that holds only the pages in which it differs from an earlier chunk. */
#ifndef FOIL_TRACE_STORE_H
#define FOIL_TRACE_STORE_H

#include "core/error.h"
#include "trace/format/format.h"

#include <jansson.h>

enum { CHUNK_NAME_LENGTH = 32 };

typedef struct {
    char text[CHUNK_NAME_LENGTH + 1];
} chunk_name;

typedef struct {
    const char *trace; /* the trace's directory, for messages */
    int folder;
} trace_store;

/* Opens a regular file of a trace, following no link, or gives -1 and sets the message. */
int store_open_file(int folder, const char *trace, const char *name, int64_t *size);

/* The start of a patch's file. A zstd frame of the listed pages follows. */
typedef struct {
    char base[CHUNK_NAME_LENGTH];
    uint8_t depth;                  /* 1 more than the base's, and a whole chunk's is 0 */
    uint8_t pages[TRACE_PAGES / 8]; /* a bit for each that differs from the base */
} chunk_patch;

chunk_name chunk_name_of(const void *bytes, size_t size);

/* The depth of a stored chunk, or -1 if there is none of that name. */
int store_depth(const trace_store *store, const chunk_name *name);

/* Any thread or process may call these at any time. The first names the bytes and stores them if
 * they are new. The other two need bytes that nothing is writing, and a patch may fail to be stored
 * where a whole chunk would not. */
foil_status store_put(const trace_store *store, const void *bytes, size_t size, chunk_name *name);
foil_status store_put_whole(const trace_store *store, const chunk_name *name, const void *bytes,
                            size_t size);
bool store_put_patch(const trace_store *store, const chunk_name *name, const chunk_patch *patch,
                     const uint8_t *bytes, size_t size);

/* Fails unless the chunk has exactly this size and the right hash. */
foil_status store_get(const trace_store *store, const chunk_name *name, void *bytes, size_t size);

/* Takes nothing but a hash, so that no name leads out of the folder. */
bool chunk_name_parse(const json_t *json, chunk_name *name);
bool chunk_name_is_sound(const chunk_name *name);

#endif
