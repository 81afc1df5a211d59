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
