/* The size of traces, and the memory that diffing takes. */
#include "bench/harness/bench.h"
#include "support/text.h"

#include <stdlib.h>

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
