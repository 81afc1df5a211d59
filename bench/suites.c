/* Real projects' tests from a cold cache, where most of the time can go to compilers. Each run is a
 * new process under `foil exec`. */
#include "bench/harness/bench.h"

#include "support/file.h"
#include "support/number.h"
#include "support/text.h"

#include <stdlib.h>

enum { MAX_RESULTS = 256, SAMPLE = 520 };

typedef struct {
    const char *script, *device;
    const char *checks; /* NULL for the default */
    float results[MAX_RESULTS];
    int count;
} tinygrad_run;

/* Neither Foil nor tinygrad has a cache to start from. */
static double run_tinygrad(void *context) {
    tinygrad_run *self = context;
    const char *python = bench_downstream("tinygrad/bin/python", "check-tinygrad");
    const char *compiler = "CC=" FOIL_CLANG; /* for the CPU device */
    file_remove_tree(getenv("FOIL_CACHE_DIR"));
    const bench_process run = bench_command((const char *[]){
        getenv("FOIL"), "exec", "--checks", self->checks ? self->checks : "default", "--", "env",
        "CACHELEVEL=0", compiler, python, bench_path(self->script), self->device, NULL});
    self->count = 0;
    for (const char *line = run.output; *line && self->count < MAX_RESULTS; line++)
        self->results[self->count++] = (float)number_scan(line, &line);
    return run.seconds;
}

static void against_cpu_device(const char *what, const char *script) {
    tinygrad_run metal = {.script = script, .device = "METAL"};
    tinygrad_run cpu = {.script = script, .device = "CPU"};
    bench_compare_once(what, (bench_side){"METAL on Foil", run_tinygrad, &metal},
                       (bench_side){"CPU", run_tinygrad, &cpu}, AT_MOST(1));
    bench_agree(metal.results, cpu.results, MAX_RESULTS, 1e-3);
}

BENCH(tinygrad_training) {
    against_cpu_device("20 steps, cold", "tinygrad_run.py");
}

BENCH(tinygrad_operators) {
    against_cpu_device("with their gradients, cold", "tinygrad_operators.py");
}

/* Without `sampled` and `barrier-divergence`, no first launch is rehearsed. */
BENCH(sampled_checks) {
    tinygrad_run with = {.script = "tinygrad_operators.py", .device = "METAL"}, without = with;
    without.checks = "out-of-bounds,misaligned,timeout,api-misuse";
    bench_compare_once("tinygrad's operators, cold", (bench_side){"default", run_tinygrad, &with},
                       (bench_side){"no sample", run_tinygrad, &without}, AT_MOST(1.05));
    bench_agree(with.results, without.results, MAX_RESULTS, 0);
}

/* The script fails unless every case agrees with ggml's CPU code. */
static double run_backend_ops(void *unused) {
    (void)unused;
    const char *program = bench_downstream("llama.cpp/build/bin/test-backend-ops", "build-llama");
    const char *python = bench_downstream("llama_cpp/bin/python", "build-llama");
    const char *script = bench_path("../tests/downstream/llama_cpp_ops.py");
    const char *cases = text_format("--cases=%.0f", SAMPLE * bench_scale());
    const char *const words[] = {getenv("FOIL"), "exec", "--keep-going", "--",  python,
                                 "-B",           script, program,        cases, NULL};
    return bench_command(words).seconds;
}

/* The first run leaves the cache that the second has. */
BENCH(ggml_operators) {
    bench_compare_once("the test-backend-ops sample", (bench_side){"cold", run_backend_ops, NULL},
                       (bench_side){"warm", run_backend_ops, NULL}, AT_MOST(1.5));
}
