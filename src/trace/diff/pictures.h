/* One image of a texture in two runs, and their difference, at a size for a page. */
#ifndef FOIL_TRACE_PICTURES_H
#define FOIL_TRACE_PICTURES_H

#include "core/texture/png_file.h"
#include "trace/diff/compare.h"

typedef struct {
    core_image images[3]; /* A, B and the difference, in 8-bit RGB */
    const char *texture;  /* in words */
    int64_t level, slice; /* -1 if the texture has only one */
    int64_t reduction;    /* so many of the texture's pixels along an axis make one */
    double low, high;     /* the values that black and white stand for */
    double largest;       /* the finite difference that is brightest */
} pictures;

/* Of the image that holds the byte at `offset`. The task's layout is a texture that both sides
 * have. The result lives in `memory`. */
foil_status pictures_make(const compare_task *task, int64_t offset, arena *memory,
                          const pictures **result);

#endif
