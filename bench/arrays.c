/* Array operations against NumPy, and what it costs to meet many new ones. */
#include "bench/harness/opencl.h"

#include "support/text.h"

#include <stdlib.h>

enum { MOST_INPUTS = 4 };

typedef struct operation {
    const char *name; /* as numpy_peer.py knows it, which takes the inputs in this order */
    foil_status (*run)(struct operation *self);
    foil_array *in[MOST_INPUTS], *out;
    foil_array *more; /* a second result, if there is one */
    foil_sparse *matrix;
} operation;

static const char *path_of(const char *name, int number) {
    return text_format("%s/%s%d.npy", bench_directory(), name, number);
}

static double with_foil(void *context) {
    operation *self = context;
    const double start = bench_now();
    OK(self->run(self));
    OK(foil_device_wait(bench_device()));
    return bench_now() - start;
}

static double with_numpy(void *context) {
    const operation *self = context;
    const char *python = getenv("PYTHON");
    if (!python || !*python)
        bench_skip("there is no Python with NumPy");
    const char *words[MOST_INPUTS + 5] = {python, bench_path("numpy_peer.py"), self->name,
                                          path_of("out", 0)};
    for (int n = 0; n < MOST_INPUTS && self->in[n]; n++)
        words[4 + n] = path_of("in", n);
    const double seconds = strtod(bench_command(words).output, NULL);
    if (seconds == 0)
        bench_skip("there is no SciPy");
    return seconds;
}

static float *on_host(const foil_array *array) {
    float *values = bench_alloc(foil_array_bytes(array));
    OK(foil_array_to_host(array, values, foil_array_bytes(array)));
    return values;
}

static int64_t elements(void) {
    return (int64_t)(1e7 * bench_scale());
}

/* An expression in `x`, which is uniform in [-1, 1), the position `n`, and `size`. */
static foil_array *made_from(const char *expression, int64_t count, int64_t size) {
    static uint32_t seed;
    const foil_value n = foil_value_index(0);
    foil_array *x, *made;
    OK(foil_array_from_host(bench_device(), FOIL_F32, FOIL_SHAPE(count),
                            bench_random(count, ++seed), &x));
    OK(foil_map(FOIL_RESULT(&made), expression, FOIL_INPUTS(x, n, size)));
    return made;
}

/* Sums are of whole numbers, so that they are exact in any order. */
static foil_array *whole_numbers(int64_t count) {
    return made_from("float(int(x * 9))", count, 0);
}

static foil_array *indices_below(int64_t size) {
    return made_from("min(int((x + 1) / 2 * size), int(size) - 1)", elements(), size);
}

static foil_array *floats(int64_t count) {
    foil_array *made;
    OK(foil_array_create(bench_device(), FOIL_F32, FOIL_SHAPE(count), &made));
    return made;
}

static void compare(const char *what, operation self) {
    bench_use_machine_code();
    for (int n = 0; n < MOST_INPUTS && self.in[n]; n++)
        OK(foil_array_save(self.in[n], path_of("in", n)));
    bench_compare(text_format("%.0e %s", (double)elements(), what),
                  (bench_side){"Foil", with_foil, &self},
                  (bench_side){self.matrix ? "SciPy" : "NumPy", with_numpy, &self}, AT_MOST(1.5));
    foil_array *ours, *expected;
    OK(foil_concatenate(FOIL_RESULT_AS(FOIL_F32, &ours), (foil_array *[]){self.out, self.more},
                        self.more ? 2 : 1, 0));
    OK(foil_array_load(bench_device(), path_of("out", 0), FOIL_F32, &expected));
    if (foil_array_count(ours) != foil_array_count(expected))
        bench_fail("the results differ in length");
    bench_agree(on_host(ours), on_host(expected), foil_array_count(ours), 0);
}

static foil_status sum(operation *self) {
    return foil_reduce(self->out, FOIL_OP_SUM, self->in[0], FOIL_ALL_AXES);
}

BENCH(sum) {
    compare("floats", (operation){"sum", sum, {whole_numbers(elements())}, .out = floats(1)});
}

static foil_status scan(operation *self) {
    return foil_scan(self->out, FOIL_OP_SUM, self->in[0], FOIL_ALL_AXES);
}

BENCH(scan) {
    compare("floats",
            (operation){"scan", scan, {whole_numbers(elements())}, .out = floats(elements())});
}

static foil_status sort(operation *self) {
    return foil_sort(self->out, self->in[0], NULL);
}

BENCH(sort) {
    compare("floats",
            (operation){"sort", sort, {made_from("x", elements(), 0)}, .out = floats(elements())});
}

static foil_status scatter_add(operation *self) {
    OK(foil_fill(self->out, FOIL_VALUE(0)));
    return foil_scatter_reduce(self->out, FOIL_OP_SUM, 0, self->in[1], FOIL_VALUE(self->in[0]));
}

static void compare_scatters(int64_t size) {
    const operation self = {"scatter_add",
                            scatter_add,
                            {whole_numbers(elements()), indices_below(size)},
                            .out = floats(size)};
    compare(text_format("into %.0e", (double)size), self);
}

BENCH(scatter_add) {
    compare_scatters(1000);
}

BENCH(scatter_add_wide) {
    compare_scatters(1000000);
}

static foil_status histogram(operation *self) {
    return foil_histogram(self->out, self->in[0], 0, -1, 1);
}

BENCH(histogram) {
    compare(
        "floats, 1024 bins",
        (operation){"histogram", histogram, {made_from("x", elements(), 0)}, .out = floats(1024)});
}

/* Both sides allocate their results. */
static foil_status unique(operation *self) {
    foil_array_release(self->out);
    foil_array_release(self->more);
    return foil_unique(self->in[0], &self->out, &self->more);
}

BENCH(unique) {
    compare("floats", (operation){"unique", unique, .in = {made_from("x", elements(), 0)}});
}

BENCH(unique_labels) {
    compare("ints, 1000 distinct", (operation){"unique", unique, .in = {indices_below(1000)}});
}

static foil_status sparse_product(operation *self) {
    return foil_sparse_matmul(self->out, self->matrix, self->in[0]);
}

static void compare_products(const char *what, int64_t each_row, foil_array *columns) {
    const int64_t rows = elements() / each_row;
    operation self = {"sparse_product",
                      sparse_product,
                      {whole_numbers(rows), whole_numbers(elements()), columns,
                       made_from("int(n * size)", rows + 1, each_row)},
                      .out = floats(rows)};
    OK(foil_sparse_from_csr(FOIL_SHAPE(rows, rows), self.in[3], columns, self.in[1], &self.matrix));
    compare(what, self);
}

BENCH(sparse_product) {
    compare_products("entries, 5 in a band", 5,
                     made_from("int((n / 5 + n % 5 * 1000) % size)", elements(), elements() / 5));
}

BENCH(sparse_product_scattered) {
    compare_products("entries, 100 in a row", 100, indices_below(elements() / 100));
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
