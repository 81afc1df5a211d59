/* A .npy file as contents, read and converted a chunk at a time. */
#ifndef FOIL_TRACE_ARRAY_FILE_H
#define FOIL_TRACE_ARRAY_FILE_H

#include "support/npy.h"
#include "trace/format/contents.h"

#include <stdio.h>

typedef struct {
    const char *path;
    npy_array array; /* it has data only if the file could not be streamed */
    FILE *stream;
    int64_t data_start;
    npy_type read_as;
} array_file;

/* Close it whatever this returns. */
foil_status array_file_open(const char *path, array_file *self);
void array_file_close(array_file *self);

/* The elements as `type`. Reading one that it cannot hold fails with FOIL_ERROR_INVALID. */
contents array_file_contents(array_file *self, npy_type type);

#endif
