/* What lcov's format has no place for: each kernel's launches, memory traffic and divergence.
 *
 *     {"FILE:LINE": {KERNEL: {"launches", "threads",
 *                             "device", "threadgroup": {OBJECT: {"read", "written", "atomics"}},
 *                             "branches": {"FILE:LINE:COLUMN": {"visits", "splits"}}}}}
 *
 * Every leaf is a count, and any key may be missing. */
#ifndef FOIL_COVERAGE_SUMMARY_H
#define FOIL_COVERAGE_SUMMARY_H

#include "coverage/tracefile.h"

#include <jansson.h>

/* Adds each count of `part` to `total`, which may keep pieces of it. False if memory ran out. */
bool summary_add(json_t *total, json_t *part);

/* The text for people. It leaves `directory` out of the names of files within it. */
void summary_write(json_t *kernels, const coverage_totals *totals, const char *directory,
                   text_buffer *text);

#endif
