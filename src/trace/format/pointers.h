/* Device pointers in buffers. A trace holds each as a buffer's number and an offset, so that the
 * same data has the same bytes on every device and in every run. */
#ifndef FOIL_TRACE_POINTERS_H
#define FOIL_TRACE_POINTERS_H

#include "trace/format/contents.h"

typedef struct {
    uint64_t address;
    int64_t length;
    size_t buffer; /* its position among the dispatch's buffers */
} pointer_target;

void pointer_targets_sort(pointer_target *targets, size_t count);

/* Rewrites each aligned word that points into a target, and notes its place in `into`. `bytes`
 * are the part of the buffer from `offset` on, and `targets` are sorted. */
foil_status pointers_capture(uint8_t *bytes, int64_t offset, int64_t size,
                             const pointer_target *targets, size_t target_count, contents *into);

/* The reverse, for a whole buffer. `addresses` has one entry for each buffer of the dispatch. */
foil_status pointers_relocate(uint8_t *bytes, const contents *of, const uint64_t *addresses,
                              size_t buffer_count);

bool pointers_include(const contents *of, int64_t place);

/* Where the last pointer ends, or 0 if there is none. */
int64_t pointers_end(const contents *of);

/* The position of a stored pointer's buffer, and the offset in it. */
size_t pointer_buffer(uint64_t stored);
int64_t pointer_offset(uint64_t stored);

#endif
