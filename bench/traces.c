/* The cost of recording, the size of traces, and the memory that diffing takes. */
#include "bench/harness/bench.h"
#include "support/file.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

static const char source[] =
    "kernel void scramble(device float *out, device const float *in, constant uint2 &plan,\n"
    "                     uint i [[thread_position_in_grid]]) {\n"
    "    uint bits = (as_type<uint>(in[i]) + i + plan.x) * 0x9e3779b1u;\n"
    "    bits = (bits ^ bits >> 15) * 0x85ebca6bu;\n"
    "    out[i] = as_type<float>(((bits ^ bits >> 13) & ~0x40000001u) + (i % 65536 ? 0 : "
    "plan.y));\n"
    "}\n";

typedef struct {
    int64_t bytes; /* of each buffer */
    uint32_t dispatches;
    bool varies; /* each dispatch writes new values */
    uint32_t planted_ulp;
} workload;

static const char *in_directory(const char *name) {
    return text_format("%s/%s", bench_directory(), name);
}

static const char *record(const char *path, workload work) {
    const int64_t count = work.bytes / (int64_t)sizeof(float);
    foil_device *device = NULL;
    foil_library *library = NULL;
    foil_pipeline *pipeline = NULL;
    foil_buffer *in = NULL;
    foil_buffer *out = NULL;
    OK(foil_device_open(&(foil_device_desc){.record = path}, &device));
    OK(foil_library_from_source(device, source, &library));
    OK(foil_pipeline_from_kernel(library, "scramble", &pipeline));
    OK(foil_buffer_create(
        device, &(foil_buffer_desc){.length = work.bytes, .data = bench_random(count, 1)}, &in));
    OK(foil_buffer_create(device, &(foil_buffer_desc){.length = work.bytes, .zeroed = true}, &out));
    for (uint32_t i = 0; i < work.dispatches; i++) {
        const uint32_t plan[] = {work.varies ? i : 0, work.planted_ulp};
        const foil_argument arguments[] = {{.name = "out", .buffer = out},
                                           {.name = "in", .buffer = in},
                                           {.name = "plan", .bytes = plan, .length = sizeof plan}};
        OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                           .threads = foil_1d(count),
                                           .arguments = arguments,
                                           .argument_count = FOIL_COUNT(arguments)}));
    }
    OK(foil_device_wait(device));
    foil_buffer_release(in);
    foil_buffer_release(out);
    foil_device_close(device);
    return path;
}

static double mib_on_disk(const char *path) {
    return strtod(bench_command((const char *[]){"du", "-sk", path, NULL}).output, NULL) / 1024;
}

BENCH_CHILD(record_two_gigabytes) {
    const uint32_t side = text_ends_with(bench_argument(), "b");
    record(bench_argument(), (workload){128 * MIB, 16, true, side});
}

/* Every chunk of every result differs, so none can be skipped by its name. */
BENCH(diff_streams) {
    enum { TARGET_MIB = 256 };
    const char *a = in_directory("a");
    const char *b = in_directory("b");
    bench_child(NULL, "record_two_gigabytes", a);
    bench_child(NULL, "record_two_gigabytes", b);
    const bench_process diff = bench_command((const char *[]){getenv("FOIL"), "diff", a, b, NULL});
    bench_note("diff of two traces of %.0f MiB: %.1f s, %.1f MiB of memory (target: under %d)",
               mib_on_disk(a), diff.seconds, (double)diff.peak_bytes / MIB, TARGET_MIB);
    if (diff.peak_bytes >= (int64_t)TARGET_MIB * MIB)
        bench_fail("the diff did not stream");
}

BENCH(unchanged_inputs_are_stored_once) {
    const double once =
        mib_on_disk(record(in_directory("once"), (workload){16 * MIB, 1, false, 0}));
    const double often =
        mib_on_disk(record(in_directory("often"), (workload){16 * MIB, 200, false, 0}));
    bench_note("1 dispatch over 32 MiB: %.1f MiB on disk; 200 of them: %.1f MiB", once, often);
    if (often > once * 1.1)
        bench_fail("the inputs were stored more than once");
}

typedef struct {
    foil_pipeline *pipeline;
    foil_buffer *pool;
    uint32_t launches;
} pool_user;

static pool_user *open_pool(const char *name, int64_t bytes) {
    static const char mark[] = "kernel void mark(device uint *out, constant uint &value,\n"
                               "    uint i [[thread_position_in_grid]]) { out[i] = value + i; }";
    pool_user *self = bench_alloc(sizeof *self);
    foil_device *device = NULL;
    foil_library *library = NULL;
    OK(foil_device_open(&(foil_device_desc){.record = in_directory(name)}, &device));
    OK(foil_library_from_source(device, mark, &library));
    OK(foil_pipeline_from_kernel(library, "mark", &self->pipeline));
    OK(foil_buffer_create(device,
                          &(foil_buffer_desc){.length = bytes,
                                              .storage = FOIL_STORAGE_SHARED,
                                              .data = bench_random(bytes / 4, 1)},
                          &self->pool));
    return self;
}

enum { POOL_LAUNCHES = 100 };

/* Each launch writes 1 KiB, further along the pool. */
static double use_pool(void *context) {
    pool_user *self = context;
    const double start = bench_now();
    for (int i = 0; i < POOL_LAUNCHES; i++, self->launches++) {
        const foil_argument arguments[] = {
            {.buffer = self->pool,
             .offset = self->launches * INT64_C(1024) % foil_buffer_length(self->pool)},
            {.slot = 1, .bytes = &self->launches, .length = sizeof self->launches}};
        OK(foil_launch(&(foil_launch_desc){.pipeline = self->pipeline,
                                           .threads = foil_1d(256),
                                           .arguments = arguments,
                                           .argument_count = FOIL_COUNT(arguments)}));
    }
    OK(foil_device_wait(foil_pipeline_device(self->pipeline)));
    return (bench_now() - start) / POOL_LAUNCHES;
}

BENCH(small_dispatch_on_a_pool) {
    pool_user *large = open_pool("large", 256 * MIB);
    use_pool(large);
    const double first = mib_on_disk(in_directory("large"));
    bench_compare("recording a write of 1 KiB", (bench_side){"in 256 MiB", use_pool, large},
                  (bench_side){"in 1 MiB", use_pool, open_pool("small", MIB)}, AT_MOST(3));
    bench_note("each adds %.0f KiB to the trace", (mib_on_disk(in_directory("large")) - first) *
                                                      1024 / (large->launches - POOL_LAUNCHES));
}

static double run_tinygrad(void *trace) {
    static const char *loss;
    const char *script = bench_path("tinygrad_run.py");
    const char *python = bench_downstream("tinygrad/bin/python", "check-tinygrad");
    if (trace)
        file_remove_tree(trace);
    const bench_process run = bench_command(
        trace ? (const char *[]){getenv("FOIL"), "exec", "--record", trace, python, script, NULL}
              : (const char *[]){getenv("FOIL"), "exec", python, script, NULL});
    if (loss && strcmp(loss, run.output) != 0)
        bench_fail("the loss was %s, and is now %s", loss, run.output);
    loss = run.output;
    return run.seconds;
}

BENCH(recorded_tinygrad) {
    const char *trace = in_directory("tinygrad");
    bench_compare("20 steps of training", (bench_side){"recorded", run_tinygrad, (void *)trace},
                  (bench_side){"unrecorded", run_tinygrad, NULL}, AT_MOST(2));
    bench_note("its trace takes %.0f MiB", mib_on_disk(trace));
}
