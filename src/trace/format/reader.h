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
    int64_t version;
    trace_store store;
    FILE *log;
    json_t *devices; /* the distinct descriptions */
    trace_pipeline **pipelines;
    size_t pipeline_count, pipeline_capacity;
    trace_entry *entries;
    size_t count, capacity;
    size_t stream_count;
    bool cut_short;   /* the log ends inside a line, or before a device does */
    json_t *verified; /* the names of chunks that are known to be sound */
} trace_reader;

foil_status reader_open(const char *path, trace_reader **reader);
void reader_close(trace_reader *reader);

/* Which dispatches a user asks for: those whose kernel matches a shell pattern, or just one. */
typedef struct {
    const char *kernel; /* may be NULL */
    bool only_one;
    int64_t dispatch;
} trace_selection;

foil_status reader_check_selection(const trace_reader *reader, const trace_selection *selection);
bool reader_is_selected(const trace_reader *reader, const trace_selection *selection, size_t index);

/* Call dispatch_free whatever this returns. */
foil_status reader_load(trace_reader *reader, size_t index, trace_dispatch *dispatch);

/* Checks that every chunk of the dispatch and of its sources is there and sound. */
foil_status reader_verify(trace_reader *reader, const trace_dispatch *dispatch);

#endif
