/* The interpreter, with the default checks and with all of them, against machine code with the
 * default checks. */
#include "bench/workload.h"

#include "support/text.h"

typedef struct {
    bench_side inner;
    const char *checks, *executor;
} configured_side;

static void configure(const configured_side *side) {
    OK(foil_device_set_option(bench_device(), "checks", side->checks));
    OK(foil_device_set_option(bench_device(), "executor", side->executor));
}

static double run_configured(void *context) {
    const configured_side *side = context;
    configure(side);
    return side->inner.run(side->inner.context);
}

static void against_machine_code(const char *kernel, const char *checks, double target) {
    const double share = text_starts_with(kernel, "matmul") ? 1.0 / 8 : 1;
    const workload work = workload_named(kernel, share * bench_scale());
    configured_side sides[] = {{.checks = checks, .executor = "interpreter"},
                               {.checks = "default", .executor = "pocl"}};
    for (int i = 0; i < FOIL_COUNT(sides); i++) {
        configure(&sides[i]);
        sides[i].inner = workload_on_foil(&work, sides[i].executor);
    }
    bench_compare(
        text_format("%s, %s", kernel, work.size),
        (bench_side){text_format("interpreter, %s checks", checks), run_configured, &sides[0]},
        (bench_side){"machine code", run_configured, &sides[1]}, target);
    bench_agree(workload_foil_result(sides[0].inner), workload_foil_result(sides[1].inner),
                work.output_count, 0);
}

BENCH(default_checks) {
    static const char *const kernels[] = {"add",     "gelu_float",   "scan",
                                          "softmax", "matmul_tiled", "matmul_simdgroup"};
    for (int i = 0; i < FOIL_COUNT(kernels); i++)
        against_machine_code(kernels[i], "default", NO_TARGET);
}

BENCH(all_checks) {
    static const char *const kernels[] = {"add", "scan", "matmul_tiled"};
    for (int i = 0; i < FOIL_COUNT(kernels); i++)
        against_machine_code(kernels[i], "all", AT_MOST(25));
}
