/* The sources to replay: the recorded ones, or today's where a source root has them. */
#ifndef FOIL_TRACE_SOURCES_H
#define FOIL_TRACE_SOURCES_H

#include "support/arena.h"
#include "trace/format/contents.h"

#include <foil/library.h>

typedef struct {
    foil_library_desc desc; /* isolated, so that a trace cannot have other files read */
    bool found_any, is_edited;

    const char *root;
    foil_library_desc *recorded;
    foil_source_file *files; /* the main source first */
    size_t file_count, file_capacity;
    arena memory;
} trace_sources;

/* `root` may be NULL. Call sources_free whatever this returns. */
foil_status sources_load(const contents *library_file, const char *root, trace_sources *self);
void sources_free(trace_sources *self);

#endif
