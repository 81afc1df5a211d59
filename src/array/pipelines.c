/* Compiles the array kernels, which are embedded in the library, and keeps their pipelines by key.
 */
#include "array/pipelines.h"
#include "array/workspace.h"

#include <foil/device.h>
#include <foil/library.h>
#include <stdlib.h>
#include <string.h>

static const char batch_text[] = {
#include "src/array/kernels/batch.metal.embed"
};
static const char compare_text[] = {
#include "src/array/kernels/compare.metal.embed"
};
static const char deduce_text[] = {
#include "src/array/kernels/deduce.metal.embed"
};
static const char fold_text[] = {
#include "src/array/kernels/fold.metal.embed"
};
static const char grouping_text[] = {
#include "src/array/kernels/grouping.metal.embed"
};
static const char hits_text[] = {
#include "src/array/kernels/hits.metal.embed"
};
static const char linalg_text[] = {
#include "src/array/kernels/linalg.metal.embed"
};
static const char map_text[] = {
#include "src/array/kernels/map.metal.embed"
};
static const char matmul_text[] = {
#include "src/array/kernels/matmul.metal.embed"
};
static const char matmul_simdgroup_text[] = {
#include "src/array/kernels/matmul_simdgroup.metal.embed"
};
static const char merge_text[] = {
#include "src/array/kernels/merge.metal.embed"
};
static const char operators_text[] = {
#include "src/array/kernels/operators.metal.embed"
};
static const char order_text[] = {
#include "src/array/kernels/order.metal.embed"
};
static const char parts_text[] = {
#include "src/array/kernels/parts.metal.embed"
};
static const char plan_text[] = {
#include "src/array/kernels/plan.h.embed"
};
static const char radix_text[] = {
#include "src/array/kernels/radix.metal.embed"
};
static const char random_text[] = {
#include "src/array/kernels/random.metal.embed"
};
static const char tally_text[] = {
#include "src/array/kernels/tally.metal.embed"
};
static const char walk_text[] = {
#include "src/array/kernels/walk.metal.embed"
};

static const foil_source_file kernel_files[] = {
    {"foil_arrays/batch.metal", batch_text, 0},
    {"foil_arrays/compare.metal", compare_text, 0},
    {"foil_arrays/deduce.metal", deduce_text, 0},
    {"foil_arrays/fold.metal", fold_text, 0},
    {"foil_arrays/grouping.metal", grouping_text, 0},
    {"foil_arrays/hits.metal", hits_text, 0},
    {"foil_arrays/linalg.metal", linalg_text, 0},
    {"foil_arrays/map.metal", map_text, 0},
    {"foil_arrays/matmul.metal", matmul_text, 0},
    {"foil_arrays/matmul_simdgroup.metal", matmul_simdgroup_text, 0},
    {"foil_arrays/merge.metal", merge_text, 0},
    {"foil_arrays/operators.metal", operators_text, 0},
    {"foil_arrays/order.metal", order_text, 0},
    {"foil_arrays/parts.metal", parts_text, 0},
    {"foil_arrays/plan.h", plan_text, 0},
    {"foil_arrays/radix.metal", radix_text, 0},
    {"foil_arrays/random.metal", random_text, 0},
    {"foil_arrays/tally.metal", tally_text, 0},
    {"foil_arrays/walk.metal", walk_text, 0},
};

typedef struct cached_pipeline {
    hash128 key;
    foil_pipeline *pipeline;
    struct cached_pipeline *next;
} cached_pipeline;

enum { BUCKETS = 1024 };

/* Entries are only ever added, at the front, so neither finding nor adding takes a lock. */
struct pipeline_cache {
    _Atomic(cached_pipeline *) buckets[BUCKETS];
};

pipeline_cache *pipelines_create(void) {
    return calloc(1, sizeof(pipeline_cache));
}

void pipelines_destroy(pipeline_cache *cache) {
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        for (cached_pipeline *entry = cache->buckets[bucket], *next; entry; entry = next) {
            next = entry->next;
            foil_pipeline_release(entry->pipeline);
            free(entry);
        }
    }
    free(cache);
}

static foil_status build(array_call *call, const pipeline_request *request,
                         foil_pipeline **pipeline) {
    text_buffer source = {0};
    request->write_source(&source, request->context);
    const foil_library_desc desc = {
        .source = text_string(&source),
        .path = "foil_array.metal",
        .files = kernel_files,
        .file_count = FOIL_COUNT(kernel_files),
        .math_mode = request->fast_math ? FOIL_MATH_FAST : FOIL_MATH_SAFE,
        .math_functions = request->fast_math ? FOIL_FUNCTIONS_FAST : FOIL_FUNCTIONS_PRECISE,
    };
    foil_library *library = NULL;
    foil_status status =
        source.failed ? core_out_of_memory() : foil_library_create(call->device, &desc, &library);
    if (status == FOIL_ERROR_COMPILE && foil_device_language(call->device) < FOIL_MSL(3, 1) &&
        strstr(text_string(&source), "bfloat"))
        status =
            core_fail(FOIL_ERROR_UNSUPPORTED, "computing with bfloat16 needs Metal 3.1 or later");
    text_free(&source);
    if (status == FOIL_OK)
        status = foil_pipeline_from_kernel(library, request->kernel, pipeline);
    foil_library_release(library);
    return status == FOIL_OK ? status : call_fail(call, status, "%s", foil_last_error());
}

foil_status pipelines_get(array_call *call, const pipeline_request *request,
                          foil_pipeline **pipeline) {
    TRY(call_pool(call));
    _Atomic(cached_pipeline *) *bucket =
        &call->pool->pipelines->buckets[request->key.low % BUCKETS];
    for (const cached_pipeline *entry = atomic_load(bucket); entry; entry = entry->next) {
        if (hash_equal(entry->key, request->key)) {
            *pipeline = entry->pipeline;
            return FOIL_OK;
        }
    }
    TRY(build(call, request, pipeline));
    cached_pipeline *entry = malloc(sizeof *entry);
    if (!entry) {
        foil_pipeline_release(*pipeline);
        return core_out_of_memory();
    }
    *entry = (cached_pipeline){request->key, *pipeline, atomic_load(bucket)};
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry)) {
    }
    return FOIL_OK;
}
