/* A comparison's outcomes, counted for each kernel and for each change. */
#ifndef FOIL_TRACE_TALLY_H
#define FOIL_TRACE_TALLY_H

#include "trace/diff/comparison.h"

typedef struct {
    const char *kernel; /* NULL in a change's tally */
    size_t change;      /* 0 in a kernel's */
    size_t first;       /* its first outcome that fails, or else its first */
    size_t dispatches, failures;
    uint64_t max_ulp;
} tally;

/* Those with failures come first, in the order in which they first fail. */
typedef struct {
    tally *items; /* for free() */
    size_t count;
} tally_list;

/* When memory runs out, each gives an empty list and marks `out` as failed. */
tally_list tally_kernels(const foil_comparison *comparison, text_buffer *out);
tally_list tally_changes(const foil_comparison *comparison, text_buffer *out);

/* Such as "2 of 5 dispatches differ". */
void say_tally(const tally *self, text_buffer *out);

#endif
