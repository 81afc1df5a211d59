/* What a launch and a compilation cost, against raw OpenCL calls on PoCL. */
#include "bench/harness/opencl.h"

#include "support/file.h"
#include "support/text.h"

enum {
    GROUP_SIZE = 64,
    MANY_GROUPS = 64,
    MOST_THREADS = MANY_GROUPS * GROUP_SIZE,
    LAUNCHES = 1000
};

static int threads = GROUP_SIZE;

/* A kernel that adds `step` to each counter. Each new step is a kernel that no cache has seen. */
typedef struct {
    int step, launches;
    foil_argument argument;
    foil_launch_desc launch;
    cl_kernel kernel;
    cl_mem buffer;
} counter;

static const float zeros[MOST_THREADS];

static void check_counts(const counter *self, const float *counts) {
    for (int i = 0; i < threads; i++)
        if (counts[i] != (float)(self->step * self->launches))
            bench_fail("counter %d is %g after %d steps of %d", i, counts[i], self->launches,
                       self->step);
}

static void foil_bind(counter *self) {
    self->launches = 0;
    self->launch = (foil_launch_desc){.threads = foil_1d(threads),
                                      .group_size = foil_1d(GROUP_SIZE),
                                      .arguments = &self->argument,
                                      .argument_count = 1};
    OK(foil_buffer_create(bench_device(),
                          &(foil_buffer_desc){.length = sizeof zeros, .data = zeros},
                          &self->argument.buffer));
}

static void foil_build(counter *self) {
    const char *source = text_format(
        "#include <metal_stdlib>\n"
        "kernel void count(device float *counts, uint i [[thread_position_in_grid]]) {\n"
        "    counts[i] += %d;\n"
        "}\n",
        ++self->step);
    foil_library *library = NULL;
    foil_bind(self);
    OK(foil_library_from_source(bench_device(), source, &library));
    OK(foil_pipeline_from_kernel(library, "count", &self->launch.pipeline));
}

static void foil_step(counter *self) {
    OK(foil_launch(&self->launch));
    self->launches++;
}

static void foil_finish(void) {
    foil_queue *queue = NULL;
    OK(foil_queue_default(bench_device(), &queue));
    OK(foil_queue_wait(queue));
}

static void foil_verify(const counter *self) {
    float counts[MOST_THREADS];
    OK(foil_buffer_read(self->argument.buffer, 0, counts, sizeof counts, NULL));
    check_counts(self, counts);
}

static void opencl_build(counter *self) {
    const char *source = text_format("kernel void count(global float *counts) {\n"
                                     "    counts[get_global_id(0)] += %d;\n"
                                     "}\n",
                                     ++self->step);
    self->launches = 0;
    self->kernel = peer_kernel(source, "count");
    self->buffer = peer_bind(self->kernel, 0, zeros, sizeof zeros);
}

static void opencl_step(counter *self) {
    CL_OK(clSetKernelArg(self->kernel, 0, sizeof self->buffer, &self->buffer));
    peer_launch(self->kernel, foil_1d(threads), foil_1d(GROUP_SIZE));
    self->launches++;
}

static void opencl_finish(void) {
    CL_OK(clFinish(peer_queue()));
}

static void opencl_verify(const counter *self) {
    float counts[MOST_THREADS];
    peer_read(self->buffer, counts, sizeof counts);
    check_counts(self, counts);
}

typedef struct {
    void (*build)(counter *self);
    void (*step)(counter *self);
    void (*finish)(void);
    void (*verify)(const counter *self);
    counter state;
} driver;

static driver on_foil = {foil_build, foil_step, foil_finish, foil_verify, {0}};
static driver on_opencl = {opencl_build, opencl_step, opencl_finish, opencl_verify, {0}};

static double time_launches(driver *side, bool wait_for_each) {
    if (side->state.step == 0)
        side->build(&side->state);
    const double start = bench_now();
    for (int i = 1; i <= LAUNCHES; i++) {
        side->step(&side->state);
        if (wait_for_each || i == LAUNCHES)
            side->finish();
    }
    const double seconds = bench_now() - start;
    side->verify(&side->state);
    return seconds / LAUNCHES;
}

static double queued_launch(void *side) {
    return time_launches(side, false);
}

static double waited_launch(void *side) {
    return time_launches(side, true);
}

static double first_result(void *context) {
    driver *side = context;
    const double start = bench_now();
    side->build(&side->state);
    side->step(&side->state);
    side->verify(&side->state);
    return bench_now() - start;
}

static void compare(const char *what, double (*run)(void *side), double target) {
    bench_compare(what, (bench_side){"Foil", run, &on_foil},
                  (bench_side){"OpenCL", run, &on_opencl}, target);
}

static void compare_launches(double (*run)(void *side), double target) {
    bench_use_machine_code();
    compare("1 threadgroup", run, target);
    threads = MOST_THREADS;
    on_foil.build(&on_foil.state);
    on_opencl.build(&on_opencl.state);
    compare(text_format("%d threadgroups", MANY_GROUPS), run, target);
}

BENCH(queued_launch) {
    compare_launches(queued_launch, AT_MOST(1));
}

BENCH(launch_and_wait) {
    compare_launches(waited_launch, AT_MOST(1.3));
}

BENCH(new_kernel) {
    compare("source to first result", first_result, AT_MOST(0.2));
}

BENCH_CHILD(start_foil) {
    first_result(&on_foil);
    foil_device_close(bench_device());
}

BENCH_CHILD(start_opencl) {
    first_result(&on_opencl);
}

/* As many lines and kernels as ggml's library, of which a process uses a few. */
enum { LARGE_KERNELS = 700, LINES_PER_KERNEL = 15, USED_KERNELS = 10 };
#define LARGE_LIBRARY "large.metal"

static void write_large_library(void) {
    text_buffer source = {0};
    text_puts(&source, "#include <metal_stdlib>\n");
    for (int kernel = 0; kernel < LARGE_KERNELS; kernel++) {
        text_printf(&source,
                    "kernel void count%d(device float *counts, uint i "
                    "[[thread_position_in_grid]]) {\n",
                    kernel);
        for (int line = 0; line < LINES_PER_KERNEL; line++)
            text_printf(&source, "    counts[i] = metal::max(counts[i], %d.0f) + 1;\n", -kernel);
        text_puts(&source, "}\n");
    }
    if (!file_write_atomic(LARGE_LIBRARY, text_string(&source), source.length))
        bench_fail("cannot write " LARGE_LIBRARY);
}

BENCH_CHILD(start_large_library) {
    counter self = {.step = LINES_PER_KERNEL};
    foil_library *library = NULL;
    foil_bind(&self);
    OK(foil_library_from_file(bench_device(), LARGE_LIBRARY, &library));
    for (int i = 0; i < USED_KERNELS; i++) {
        OK(foil_pipeline_from_kernel(library, text_format("count%d", i), &self.launch.pipeline));
        foil_step(&self);
    }
    foil_verify(&self);
    foil_device_close(bench_device());
}

static double new_process(void *child) {
    return bench_child(NULL, child, NULL).seconds;
}

BENCH(warm_process) {
    bench_compare("start to result", (bench_side){"Foil", new_process, "start_foil"},
                  (bench_side){"OpenCL", new_process, "start_opencl"}, AT_MOST(0.7));
}

BENCH(warm_large_library) {
    write_large_library();
    bench_note("with a cold cache: %.2f s", new_process("start_large_library"));
    bench_compare("start to result",
                  (bench_side){"700 kernels", new_process, "start_large_library"},
                  (bench_side){"1 kernel", new_process, "start_foil"}, NO_TARGET);
}
