/* What the harness's main tells the rest of it. */
#ifndef FOIL_BENCH_SETTINGS_H
#define FOIL_BENCH_SETTINGS_H

#include <foil/base.h>
#include <sys/resource.h>

enum { BENCH_MAX_OPTIONS = 16 };

typedef struct {
    const char *program, *row, *directory, *argument;
    double scale;
    bool cpu_time;
    foil_option options[BENCH_MAX_OPTIONS];
    int option_count;
} bench_settings;

extern bench_settings settings;

/* Linux counts in KiB. */
static inline int64_t peak_bytes_of(const struct rusage *usage) {
    return (int64_t)usage->ru_maxrss * 1024;
}

#endif
