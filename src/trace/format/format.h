/* The names and limits of the trace format, which docs/diffing.md describes. */
#ifndef FOIL_TRACE_FORMAT_H
#define FOIL_TRACE_FORMAT_H

#include <stdint.h>

#define TRACE_FORMAT "foil-trace"
#define TRACE_LOG "trace.jsonl"
#define TRACE_DATA "data"

/* The label of a queue whose work stays out of the trace, for a replay's own experiments. */
#define TRACE_UNRECORDED_QUEUE "foil: not recorded"

enum {
    TRACE_VERSION = 2,
    TRACE_FIRST_VERSION_WITH_ENDS = 2,
    TRACE_FIRST_VERSION_WITH_APPLE_MATH = 2,
    TRACE_CHUNK = 1 << 20,
    TRACE_PAGE = 4 << 10, /* the unit in which a patch replaces parts of a chunk */
    TRACE_PAGES = TRACE_CHUNK / TRACE_PAGE,
    TRACE_MAX_PATCHES = 64, /* in a row, which bounds the cost of reading a chunk */
    TRACE_MAX_HEX = 64,     /* contents up to this size stand in the log itself */
    TRACE_MAX_LINE = 16 << 20,
    TRACE_MAX_LIBRARY = 256 << 20,
    TRACE_MAX_BUFFERS = 0xffff, /* of one dispatch */
    TRACE_POINTER_SHIFT = 48,   /* a stored pointer is a buffer's number above an offset */
};

#define TRACE_MAX_LENGTH ((int64_t)1 << 38)

#endif
