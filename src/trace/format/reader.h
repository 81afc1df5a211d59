/* A trace that is open for reading. It trusts nothing in it. Opening checks the whole log and keeps
 * a small entry for each dispatch, whose record is read again when it is needed. */
#ifndef FOIL_TRACE_READER_H
#define FOIL_TRACE_READER_H

#include "trace/format/records.h"

#include <stdio.h>

typedef struct {
    int64_t position, line;
    const trace_pipeline *pipeline;
    size_t stream;      /* one for each queue of each device */
    uint64_t launch;    /* a hash of the kernel, its constants and its grid */
    uint64_t arguments; /* a hash of that and of every input */
} trace_entry;

typedef struct {
    char *path;
    trace_store store;
    FILE *log;
    json_t *devices; /* the distinct descriptions */
    trace_pipeline **pipelines;
    size_t pipeline_count, pipeline_capacity;
    trace_entry *entries;
    size_t count, capacity;
    size_t stream_count;
    bool cut_short;   /* the log ends inside a line */
    json_t *verified; /* the names of chunks that are known to be sound */
} trace_reader;

foil_status reader_open(const char *path, trace_reader **reader);
void reader_close(trace_reader *reader);

/* Call dispatch_free whatever this returns. */
foil_status reader_load(trace_reader *reader, size_t index, trace_dispatch *dispatch);

/* Checks that every chunk of the dispatch and of its sources is there and sound. */
foil_status reader_verify(trace_reader *reader, const trace_dispatch *dispatch);

#endif
