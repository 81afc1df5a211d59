/* How build time grows with a kernel's size, from source to machine code. Each kernel is run too,
 * and compared with the same steps on the host. */
#include "bench/harness/bench.h"

#include "support/text.h"

enum { THREADS = 2048, SMALL = 100, GROWTH = 10 };

/* A kernel of many steps on `v`, each with a number `k`. `x` is the input. */
typedef struct {
    const char *before, *step, *after; /* K in `step` stands for k */
    uint32_t (*on_host)(uint32_t v, uint32_t k, uint32_t i, const uint32_t *x);
} pattern;

typedef struct {
    const pattern *shape;
    uint32_t steps;
} build;

/* The serial number keeps each kernel out of every cache. */
static const char *source_of(const build *self, uint32_t serial) {
    text_buffer source = {0};
    text_printf(&source,
                "kernel void grow(device const uint *x, device uint *out,\n"
                "                 uint i [[thread_position_in_grid]]) {\n"
                "uint v = x[i];\n%s\n",
                self->shape->before);
    for (uint32_t k = 0; k < self->steps; k++)
        for (const char *c = self->shape->step; *c; c++)
            if (*c == 'K')
                text_printf(&source, "%uu", k);
            else
                text_putc(&source, *c);
    text_printf(&source, "%s\nout[i] = v + %uu;\n}\n", self->shape->after, serial);
    return text_take(&source);
}

static void verify(const build *self, foil_pipeline *pipeline, uint32_t serial) {
    static uint32_t x[THREADS], out[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        x[i] = i;
    foil_argument arguments[] = {{.slot = 0}, {.slot = 1}};
    for (int i = 0; i < FOIL_COUNT(arguments); i++)
        OK(foil_buffer_create(bench_device(), &(foil_buffer_desc){.length = sizeof x, .data = x},
                              &arguments[i].buffer));
    OK(foil_launch(&(foil_launch_desc){.pipeline = pipeline,
                                       .threads = foil_1d(THREADS),
                                       .arguments = arguments,
                                       .argument_count = FOIL_COUNT(arguments)}));
    OK(foil_buffer_read(arguments[1].buffer, 0, out, sizeof out, NULL));
    for (uint32_t i = 0; i < THREADS; i++) {
        uint32_t v = x[i];
        for (uint32_t k = 0; k < self->steps; k++)
            v = self->shape->on_host(v, k, i, x);
        if (out[i] != v + serial)
            bench_fail("element %u is %u, and should be %u", i, out[i], v + serial);
    }
}

static double time_build(void *context) {
    static uint32_t serial;
    const char *source = source_of(context, ++serial);
    foil_library *library = NULL;
    foil_pipeline *pipeline = NULL;
    const double start = bench_now();
    OK(foil_library_from_source(bench_device(), source, &library));
    OK(foil_pipeline_from_kernel(library, "grow", &pipeline));
    OK(foil_pipeline_prepare(pipeline));
    const double seconds = bench_now() - start;
    verify(context, pipeline, serial);
    return seconds;
}

static void compare(pattern shape) {
    bench_use_machine_code();
    build small = {&shape, (uint32_t)(SMALL * bench_scale())};
    build large = {&shape, GROWTH * small.steps};
    time_build(&(build){&shape, 1}); /* starts the compilers */
    bench_compare_once("source to machine code",
                       (bench_side){text_format("%u in", large.steps), time_build, &large},
                       (bench_side){text_format("%u in", small.steps), time_build, &small},
                       AT_MOST(15));
}

static uint32_t statement(uint32_t v, uint32_t k, uint32_t i, const uint32_t *x) {
    return v * (2 * k + 3) + (v >> 7) + x[(i + k) % THREADS];
}

BENCH(statements) {
    compare((pattern){"", "v = v * (2 * K + 3) + (v >> 7) + x[(i + K) % 2048];\n", "", statement});
}

static uint32_t branch(uint32_t v, uint32_t k, uint32_t i, const uint32_t *x) {
    return v >> k % 8 & 1 ? v * (2 * k + 3) + x[i] : v ^ v >> 3;
}

BENCH(branches) {
    compare((pattern){"", "if (v >> K % 8 & 1) v = v * (2 * K + 3) + x[i]; else v ^= v >> 3;\n", "",
                      branch});
}

static uint32_t switch_case(uint32_t v, uint32_t k, uint32_t i, const uint32_t *x) {
    return x[i] == k ? v * (k + 7) + 1 : v;
}

BENCH(switch_cases) {
    compare((pattern){"switch (v) {", "case K: v = v * (K + 7) + 1; break;\n", "}", switch_case});
}
