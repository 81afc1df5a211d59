/* The kernels in bench/kernels, each written in MSL and in OpenCL C, ready to run on either. All
 * take (a, b, out, n): two inputs, an output and a size. */
#ifndef FOIL_BENCH_WORKLOAD_H
#define FOIL_BENCH_WORKLOAD_H

#include "bench/harness/opencl.h"

typedef struct {
    const char *file;   /* without .metal or .cl */
    const char *kernel; /* in MSL; the OpenCL C one is named after the file */
    const char *size;   /* for people */
    uint32_t n;
    int64_t input_count, output_count;
    foil_extent threads, group_size; /* with no group size, each side chooses its own */
    bool in_half;                    /* the MSL kernel's buffers hold halves */
    bool has_long_indices;           /* the macro INDEX is ulong, and not uint */
    double tolerance;
} workload;

/* `scale` multiplies the work. The name is the MSL kernel's. */
workload workload_named(const char *kernel, double scale);

/* An input's values, which halves hold exactly. */
float *workload_input(const workload *work, int index);

/* Sides for bench_compare, and their results so far. Foil's runs as machine code where it can. */
bench_side workload_on_foil(const workload *work, const char *name);
bench_side workload_on_opencl(const workload *work);
float *workload_foil_result(bench_side side);
float *workload_opencl_result(bench_side side);

/* A side of Foil's that sets an option of the device before each run. */
typedef struct {
    bench_side side;
    const char *name, *value;
} optioned_run;

double workload_run_with_option(void *context);

#endif
