/* Launches of the kernels that are written out whole in kernels/, where a walk's is generated. */
#ifndef FOIL_ARRAY_KERNEL_H
#define FOIL_ARRAY_KERNEL_H

#include "array/call.h"

#include <foil/launch.h>

enum { KERNEL_MOST_BUFFERS = 3 };

typedef struct {
    const char *file, *name;
    array_type types[2]; /* numbers, which the file knows as FOIL_TYPE0 and FOIL_TYPE1 */
    int variant;         /* its FOIL_VARIANT */
    foil_extent groups;
    foil_extent group_size; /* zero for one SIMD-group */
    const int64_t *sizes;   /* for slot 0 */
    int64_t size_count;
    const array_span *buffers[KERNEL_MOST_BUFFERS]; /* aligned; for slots 1, 2... */
} kernel_job;

/* Initialises `sizes` and `size_count`. */
#define KERNEL_SIZES(...)                                                                          \
    .sizes = (const int64_t[]){__VA_ARGS__},                                                       \
    .size_count = FOIL_COUNT(((const int64_t[]){__VA_ARGS__}))

foil_status run_kernel(array_call *call, const kernel_job *job);

/* A vector cut into parts, each for one SIMD-group, whose length is a whole number of its steps. */
typedef struct {
    int64_t count, length;
} kernel_parts;
kernel_parts cut_into_parts(int64_t elements, int64_t shortest);

#endif
