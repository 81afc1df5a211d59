/* Foil's deep checks against Oclgrind's, on the same kernels. */
#include "bench/workload.h"

#include "support/file.h"
#include "support/number.h"
#include "support/text.h"

#include <stdio.h>

#define RESULT_FILE "oclgrind.bin"

/* Oclgrind takes seconds even so. */
static const double small = 1.0 / 64, small_product = 1.0 / 1024;

static workload small_workload(const char *kernel) {
    return workload_named(kernel, text_starts_with(kernel, "matmul") ? small_product : small);
}

BENCH_CHILD(under_oclgrind) {
    const workload work = small_workload(bench_argument());
    const bench_side side = workload_on_opencl(&work);
    printf("%.9f", side.run(side.context));
    if (!file_write_atomic(RESULT_FILE, workload_opencl_result(side),
                           work.output_count * sizeof(float)))
        bench_fail("cannot write the result");
}

typedef struct {
    const char *const *command;
    const char *kernel;
} oclgrind_run;

static double run_oclgrind(void *context) {
    const oclgrind_run *run = context;
    return number_scan(bench_child(run->command, "under_oclgrind", run->kernel).output, NULL);
}

static void against_oclgrind(const char *checks, const char *const *command, double target) {
    static const char *const kernels[] = {"stencil", "reduce", "matmul_tiled"};
    OK(foil_device_set_option(bench_device(), "checks", checks));
    for (int i = 0; i < FOIL_COUNT(kernels); i++) {
        const workload work = small_workload(kernels[i]);
        const bench_side ours = workload_on_foil(&work, "Foil");
        oclgrind_run peer = {command, kernels[i]};
        bench_compare(text_format("%s, %s", kernels[i], work.size), ours,
                      (bench_side){"Oclgrind", run_oclgrind, &peer}, target);
        bench_agree(workload_foil_result(ours), (const float *)file_read(RESULT_FILE, NULL),
                    work.output_count, work.tolerance);
    }
}

BENCH(race) {
    against_oclgrind("default,race", (const char *[]){"oclgrind", "--data-races", NULL},
                     FASTER_BY(50));
}

BENCH(all_checks) {
    against_oclgrind("all", (const char *[]){"oclgrind", "--data-races", "--uninitialized", NULL},
                     FASTER_BY(100));
}

/* Writes the given number of mebibytes at the start of a 1 GiB buffer. */
BENCH_CHILD(touch) {
    const char *extra_checks = NULL;
    const int64_t bytes = (int64_t)number_scan(bench_argument(), &extra_checks) << 20;
    OK(foil_device_set_option(bench_device(), "checks", text_format("default%s", extra_checks)));
    foil_library *library = NULL;
    foil_pipeline *pipeline = NULL;
    foil_argument out = {0};
    OK(foil_library_from_source(
        bench_device(),
        "kernel void touch(device uint *out, uint i [[thread_position_in_grid]]) { out[i] = i; }",
        &library));
    OK(foil_pipeline_create(library, &(foil_pipeline_desc){.kernel = "touch"}, &pipeline));
    OK(foil_buffer_create(bench_device(), &(foil_buffer_desc){.length = 1 << 30}, &out.buffer));
    OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                       .threads = foil_1d(bytes / 4),
                                       .arguments = &out,
                                       .argument_count = 1}));
    OK(foil_device_wait(bench_device()));
}

static double peak_mebibytes(int touched, const char *extra_checks) {
    const char *argument = text_format("%d%s", touched, extra_checks);
    bench_child(NULL, "touch", argument); /* so that no compiler's memory counts */
    return (double)bench_child(NULL, "touch", argument).peak_bytes / (1 << 20);
}

BENCH(race_memory) {
    for (int touched = 4; touched <= 64; touched *= 4) {
        const double shadow = peak_mebibytes(touched, ",race") - peak_mebibytes(touched, "");
        bench_note("%d MiB of a 1 GiB buffer touched: %.0f MiB of shadow, %.1f times as much",
                   touched, shadow, shadow / touched);
    }
}
