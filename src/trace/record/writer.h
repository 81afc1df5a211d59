/* A trace that is open for recording. Threads and processes append whole lines to its one log. */
#ifndef FOIL_TRACE_WRITER_H
#define FOIL_TRACE_WRITER_H

#include "trace/format/store.h"

typedef struct trace_writer trace_writer;

/* Starts a trace, or joins one that is still being recorded. A process keeps its writers, and so
 * keeps their traces open to others, until it ends. */
foil_status writer_open(const char *directory, trace_writer **writer);

const trace_store *writer_store(const trace_writer *writer);

/* Takes the record, which may be NULL because memory ran out. */
foil_status writer_append(trace_writer *writer, json_t *record);

/* A device's part of the log has an end record, unless it was cut short. A device that is still
 * open when the process exits gets one then. Only the first call of writer_end_device counts. */
foil_status writer_begin_device(trace_writer *writer, const char *name);
void writer_end_device(trace_writer *writer, const char *name, bool is_whole);

#endif
