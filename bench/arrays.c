/* Array operations against NumPy, and what it costs to meet many new ones. */
#include "bench/harness/opencl.h"

#include "support/text.h"

#include <stdlib.h>

typedef struct {
    const char *name; /* as numpy_peer.py knows it */
    foil_status (*run)(foil_array *out, const foil_array *in);
    foil_array *in, *out;
} operation;

static const char *path_of(const char *name) {
    return text_format("%s/%s.npy", bench_directory(), name);
}

static double with_foil(void *context) {
    const operation *self = context;
    const double start = bench_now();
    OK(self->run(self->out, self->in));
    OK(foil_device_wait(bench_device()));
    return bench_now() - start;
}

static double with_numpy(void *context) {
    const operation *self = context;
    const char *python = getenv("PYTHON");
    if (!python || !*python)
        bench_skip("there is no Python with NumPy");
    const char *const words[] = {
        python, bench_path("numpy_peer.py"), self->name, path_of("in"), path_of("out"), NULL};
    return strtod(bench_command(words).output, NULL);
}

static float *on_host(const foil_array *array) {
    float *values = bench_alloc(foil_array_bytes(array));
    OK(foil_array_to_host(array, values, foil_array_bytes(array)));
    return values;
}

/* Sums are of whole numbers, so that they are exact in any order. */
static void compare(operation self, bool is_sum, bool gives_one) {
    const int64_t count = (int64_t)(1e7 * bench_scale());
    bench_use_machine_code();
    float *values = bench_random(count, 1);
    for (int64_t i = 0; i < count && is_sum; i++)
        values[i] = (float)(int)(values[i] * 9);
    OK(foil_array_from_host(bench_device(), FOIL_F32, FOIL_SHAPE(count), values, &self.in));
    OK(foil_array_create(bench_device(), FOIL_F32, FOIL_SHAPE(gives_one ? 1 : count), &self.out));
    OK(foil_array_save(self.in, path_of("in")));
    bench_compare(text_format("%.0e floats", (double)count), (bench_side){"Foil", with_foil, &self},
                  (bench_side){"NumPy", with_numpy, &self}, AT_MOST(1.5));
    foil_array *expected;
    OK(foil_array_load(bench_device(), path_of("out"), FOIL_F32, &expected));
    bench_agree(on_host(self.out), on_host(expected), foil_array_count(self.out), 0);
}

static foil_status sum(foil_array *out, const foil_array *in) {
    return foil_reduce(out, FOIL_OP_SUM, in, FOIL_ALL_AXES);
}

static foil_status scan(foil_array *out, const foil_array *in) {
    return foil_scan(out, FOIL_OP_SUM, in, FOIL_ALL_AXES);
}

static foil_status sort(foil_array *out, const foil_array *in) {
    return foil_sort(out, in, NULL);
}

BENCH(sum) {
    compare((operation){.name = "sum", .run = sum}, true, true);
}

BENCH(scan) {
    compare((operation){.name = "scan", .run = scan}, true, false);
}

BENCH(sort) {
    compare((operation){.name = "sort", .run = sort}, false, false);
}

/* A test suite's pattern: a new expression over a small array, and at once its result. One in five
 * is summed. The serial number keeps every kernel out of every cache. */
enum { KERNELS = 100, LENGTH = 1024, SUM_EVERY = 5 };

static const char *const formulas[] = {"a + %d", "a * a - %d", "fabs(a) * %d", "a > 0 ? a : %d"};

typedef struct {
    int serial;
    const float *values;
    float results[KERNELS];
} suite;

static const char *next_formula(suite *self, int n) {
    return text_format(formulas[n % FOIL_COUNT(formulas)], ++self->serial);
}

static double new_array_kernels(void *context) {
    suite *self = context;
    foil_array *a, *each, *total;
    OK(foil_array_from_host(bench_device(), FOIL_F32, FOIL_SHAPE(LENGTH), self->values, &a));
    OK(foil_array_similar(a, 0, &each));
    OK(foil_array_create(bench_device(), FOIL_F32, FOIL_SHAPE(), &total));
    const double start = bench_now();
    for (int n = 0; n < KERNELS; n++) {
        const foil_reduce_desc term = {.expression = next_formula(self, n),
                                       .inputs = FOIL_INPUTS(a)};
        const bool is_sum = n % SUM_EVERY == 0;
        OK(is_sum ? foil_reduce_with(total, &term) : foil_map(each, term.expression, term.inputs));
        self->results[n] = on_host(is_sum ? total : each)[0];
    }
    return bench_now() - start;
}

static const char opencl_map[] = "kernel void run(global float *out, global const float *in) {\n"
                                 "    const float a = in[get_global_id(0)];\n"
                                 "    out[get_global_id(0)] = %s;\n"
                                 "}\n";

static const char opencl_sum[] = "kernel void run(global float *out, global const float *in) {\n"
                                 "    local float sums[1024];\n"
                                 "    const int i = get_local_id(0);\n"
                                 "    const float a = in[i];\n"
                                 "    sums[i] = %s;\n"
                                 "    for (int reach = 512; reach > 0; reach /= 2) {\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "        if (i < reach) sums[i] += sums[i + reach];\n"
                                 "    }\n"
                                 "    if (i == 0) *out = sums[0];\n"
                                 "}\n";

static double new_opencl_kernels(void *context) {
    suite *self = context;
    const double start = bench_now();
    for (int n = 0; n < KERNELS; n++) {
        const char *source =
            text_format(n % SUM_EVERY == 0 ? opencl_sum : opencl_map, next_formula(self, n));
        cl_kernel kernel = peer_kernel(source, "run");
        cl_mem out = peer_bind(kernel, 0, self->values, LENGTH * sizeof(float));
        peer_bind(kernel, 1, self->values, LENGTH * sizeof(float));
        peer_launch(kernel, foil_1d(LENGTH), foil_1d(LENGTH));
        peer_read(out, &self->results[n], sizeof(float));
    }
    return bench_now() - start;
}

BENCH(new_kernels) {
    suite ours = {.values = bench_random(LENGTH, 2)}, peer = ours;
    peer_queue();
    bench_compare_once("100 of them", (bench_side){"Foil", new_array_kernels, &ours},
                       (bench_side){"OpenCL", new_opencl_kernels, &peer}, AT_MOST(0.25));
    bench_agree(ours.results, peer.results, KERNELS, 1e-4);
}
