/* A trace's data folder: compressed chunks, each named by the hash of its bytes. */
#ifndef FOIL_TRACE_STORE_H
#define FOIL_TRACE_STORE_H

#include "core/error.h"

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

/* Any thread or process may call this at any time. */
foil_status store_put(const trace_store *store, const void *bytes, size_t size, chunk_name *name);

/* Fails unless the chunk has exactly this size and the right hash. */
foil_status store_get(const trace_store *store, const chunk_name *name, void *bytes, size_t size);

/* Takes nothing but a hash, so that no name leads out of the folder. */
bool chunk_name_parse(const json_t *json, chunk_name *name);

#endif
