#include "array/kernel.h"
#include "array/kernels/plan.h"
#include "array/pipelines.h"

/* Enough to fill a GPU, and few enough that a table for each costs little. */
enum { MOST_PARTS = 256 };

kernel_parts cut_into_parts(int64_t elements, int64_t shortest) {
    const int64_t wanted = larger(smaller(elements / shortest, MOST_PARTS), 1);
    const int64_t steps = divide_up(larger(elements, 1), wanted * FOIL_WALK_LANES);
    return (kernel_parts){divide_up(larger(elements, 1), steps * FOIL_WALK_LANES),
                          steps * FOIL_WALK_LANES};
}

static void write_source(text_buffer *source, const void *context) {
    const kernel_job *job = context;
    for (int n = 0; n < FOIL_COUNT(job->types) && job->types[n]; n++)
        text_printf(source, "#define FOIL_TYPE%d %s\n", n, job->types[n]->msl_name);
    text_printf(source, "#define FOIL_VARIANT %d\n#include \"foil_arrays/%s\"\n", job->variant,
                job->file);
}

foil_status run_kernel(array_call *call, const kernel_job *job) {
    pipeline_request request = {.kernel = job->name, .write_source = write_source, .context = job};
    hash_add_string(&request.key, job->name);
    hash_add(&request.key, &job->variant, sizeof job->variant);
    for (int n = 0; n < FOIL_COUNT(job->types) && job->types[n]; n++)
        hash_add_string(&request.key, job->types[n]->name);
    foil_argument arguments[1 + KERNEL_MOST_BUFFERS] = {
        {.bytes = job->sizes, .length = job->size_count * (int64_t)sizeof(int64_t)}};
    foil_launch_desc desc = {.groups = job->groups,
                             .group_size = job->group_size.size[0] ? job->group_size
                                                                   : foil_1d(FOIL_WALK_LANES),
                             .arguments = arguments,
                             .argument_count = 1,
                             .label = call->name};
    for (int slot = 1; slot <= KERNEL_MOST_BUFFERS && job->buffers[slot - 1]; slot++) {
        const array_span *span = job->buffers[slot - 1];
        arguments[desc.argument_count++] =
            (foil_argument){.slot = slot, .buffer = span->buffer, .offset = span->offset};
    }
    TRY(pipelines_get(call, &request, &desc.pipeline));
    return foil_launch(&desc);
}
