/* A small launch from Python, against the same arithmetic in NumPy. */
#include "bench/harness/bench.h"

#include <stdlib.h>

static double run_side(void *side) {
    const char *python = getenv("PYTHON");
    if (!python || !*python)
        bench_skip("there is no Python with NumPy");
    const char *const words[] = {
        getenv("FOIL"), "exec", "--", python, bench_path("python_launch.py"), side, NULL};
    return strtod(bench_command(words).output, NULL);
}

BENCH(launch) {
    bench_compare("saxpy on 32 floats", (bench_side){"Foil", run_side, "foil"},
                  (bench_side){"NumPy", run_side, "numpy"}, AT_MOST(20));
}
