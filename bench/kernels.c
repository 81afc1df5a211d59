/* Kernels in MSL on Foil, with the default checks, against the same ones in OpenCL C on PoCL. */
#include "bench/workload.h"

#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>

static void against_opencl(const char *kernel, double target) {
    const workload work = workload_named(kernel, bench_scale());
    const bench_side ours = workload_on_foil(&work, "Foil"), peer = workload_on_opencl(&work);
    bench_compare(text_format("%s, %s", kernel, work.size), ours, peer, target);
    bench_agree(workload_foil_result(ours), workload_opencl_result(peer), work.output_count,
                work.tolerance);
}

BENCH(add) {
    against_opencl("add", AT_MOST(1.2));
}

BENCH(stencil) {
    against_opencl("stencil", AT_MOST(1.2));
}

BENCH(gelu_float) {
    against_opencl("gelu_float", AT_MOST(1));
}

BENCH(gelu_half) {
    against_opencl("gelu_half", AT_MOST(1));
}

BENCH(reduce) {
    against_opencl("reduce", FASTER_BY(8));
}

BENCH(softmax) {
    against_opencl("softmax", FASTER_BY(6));
}

BENCH(matmul_naive) {
    against_opencl("matmul_naive", FASTER_BY(5));
}

BENCH(matmul_tiled) {
    against_opencl("matmul_tiled", FASTER_BY(3));
}

/* Lanes that scatter, gather, stride, count atomically and diverge. */
BENCH(irregular) {
    static const char *const kernels[] = {"transpose", "lookup", "row_dot", "histogram", "collatz"};
    for (int i = 0; i < FOIL_COUNT(kernels); i++)
        against_opencl(kernels[i], NO_TARGET);
}

BENCH(index_width) {
    static const char *const kernels[] = {"add", "stencil", "matmul_naive"};
    for (int i = 0; i < FOIL_COUNT(kernels); i++) {
        workload work = workload_named(kernels[i], bench_scale());
        const bench_side narrow = workload_on_foil(&work, "uint");
        work.has_long_indices = true;
        const bench_side wide = workload_on_foil(&work, "ulong");
        bench_compare(kernels[i], wide, narrow, NO_TARGET);
        bench_agree(workload_foil_result(wide), workload_foil_result(narrow), work.output_count, 0);
    }
}

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANSPOSE = 111 };

typedef struct {
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                  int c_stride);
    int n;
    float *a, *b, *c;
} blas_run;

static double run_blas(void *context) {
    const blas_run *run = context;
    const int n = run->n;
    const double start = bench_now();
    run->sgemm(CBLAS_ROW_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_NO_TRANSPOSE, n, n, n, 1, run->a, n,
               run->b, n, 0, run->c, n);
    return bench_now() - start;
}

/* OpenBLAS is loaded late, so that its threads take no part in the other rows. */
BENCH(matmul_simdgroup) {
    setenv("OPENBLAS_THREAD_TIMEOUT", "18", 1); /* or they spin through Foil's turn */
    void *blas = dlopen("libopenblas.so.0", RTLD_NOW);
    if (!blas)
        bench_skip("needs OpenBLAS (libopenblas0)");
    const workload work = workload_named("matmul_simdgroup", bench_scale());
    blas_run peer = {dlsym(blas, "cblas_sgemm"), (int)work.n, workload_input(&work, 0),
                     workload_input(&work, 1),
                     bench_alloc(work.output_count * (int64_t)sizeof(float))};
    const bench_side ours = workload_on_foil(&work, "Foil");
    bench_compare(work.size, ours, (bench_side){"OpenBLAS", run_blas, &peer}, AT_MOST(5));
    bench_agree(workload_foil_result(ours), peer.c, work.output_count, work.tolerance);
}

typedef struct {
    bench_side side;
    const char *workers;
} limited_run;

static double run_limited(void *context) {
    const limited_run *run = context;
    OK(foil_device_set_option(bench_device(), "workers", run->workers));
    return run->side.run(run->side.context);
}

BENCH(scaling) {
    static const char *const kernels[] = {"add", "gelu_float", "reduce", "softmax", "matmul_tiled"};
    const char *cores =
        text_format("%lld cores", (long long)foil_device_get_info(bench_device())->compute_units);
    for (int i = 0; i < FOIL_COUNT(kernels); i++) {
        const workload work = workload_named(kernels[i], bench_scale());
        limited_run all = {workload_on_foil(&work, "Foil"), "0"};
        limited_run one = {workload_on_foil(&work, "Foil"), "1"};
        bench_compare(kernels[i], (bench_side){cores, run_limited, &all},
                      (bench_side){"1 core", run_limited, &one}, NO_TARGET);
        bench_agree(workload_foil_result(all.side), workload_foil_result(one.side),
                    work.output_count, 0);
    }
}
