/* The pipelines that a device has built for array operations, by a hash of what each was made from.
 */
#ifndef FOIL_ARRAY_PIPELINES_H
#define FOIL_ARRAY_PIPELINES_H

#include "array/call.h"
#include "support/hash.h"
#include "support/text.h"

#include <foil/pipeline.h>

typedef struct pipeline_cache pipeline_cache;

pipeline_cache *pipelines_create(void);
void pipelines_destroy(pipeline_cache *cache);

typedef struct {
    hash128 key;
    const char *kernel;
    bool fast_math;
    /* Called only for a new key. The source may include the files of kernels/ by name. */
    void (*write_source)(text_buffer *source, const void *context);
    const void *context;
} pipeline_request;

/* The pipeline is borrowed, and lasts as long as the device. */
foil_status pipelines_get(array_call *call, const pipeline_request *request,
                          foil_pipeline **pipeline);

#endif
