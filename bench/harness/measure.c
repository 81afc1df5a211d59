/* Timing, comparing and printing, and what rows work with. */
#include "bench/harness/bench.h"
#include "bench/harness/settings.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/path.h"
#include "support/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 200, SECONDS_PER_COMPARISON = 2 };

__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments) {
    printf("%-28s %s", settings.row, prefix);
    vprintf(format, arguments);
    putchar('\n');
    (void)fflush(stdout);
}

void bench_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("FAILED: ", format, arguments);
    va_end(arguments);
    exit(1);
}

void bench_skip(const char *why) {
    bench_note("skipped: %s", why);
    exit(0);
}

double bench_scale(void) {
    return settings.scale;
}

const char *bench_directory(void) {
    return settings.directory;
}

const char *bench_argument(void) {
    return settings.argument;
}

const char *bench_path(const char *name) {
    return path_join(BENCH_SOURCES, name);
}

const char *bench_downstream(const char *name, const char *target) {
    const char *folder = getenv("DOWNSTREAM"), *path = folder ? path_join(folder, name) : NULL;
    if (!path || !file_exists(path))
        bench_skip(text_format("it needs `make %s`", target));
    return path;
}

double bench_now(void) {
    return settings.cpu_time ? (double)clock() / CLOCKS_PER_SEC : clock_seconds();
}

foil_device *bench_device(void) {
    static foil_device *device;
    const foil_device_desc desc = {.checks = "default",
                                   .record = "",
                                   .options = settings.options,
                                   .option_count = settings.option_count};
    if (!device)
        OK(foil_device_open(&desc, &device));
    return device;
}

void bench_use_machine_code(void) {
    for (int i = 0; i < settings.option_count; i++)
        if (strcmp(settings.options[i].name, "executor") == 0)
            return;
    OK(foil_device_set_option(bench_device(), "executor", "pocl"));
}

void *bench_alloc(int64_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory)
        bench_fail("out of memory");
    return memory;
}

float *bench_random(int64_t count, uint32_t seed) {
    float *values = bench_alloc(count * (int64_t)sizeof *values);
    uint64_t state = seed;
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)(state >> 40) * 0x1p-23F - 1;
    }
    return values;
}

void bench_agree(const float *ours, const float *peer, int64_t count, double tolerance) {
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        if (!(fabsf(ours[i] - peer[i]) <= tolerance * (1 + fabsf(peer[i]))))
            bench_fail("element %lld is %.9g, and the peer's is %.9g", (long long)i, ours[i],
                       peer[i]);
        any |= peer[i] != 0;
    }
    if (!any)
        bench_fail("every result is zero");
}

static void put_time(text_buffer *line, const char *name, double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 1 && unit + 1 < FOIL_COUNT(units); unit++)
        seconds *= 1000;
    text_printf(line, "%s %.3g %s", name, seconds, units[unit]);
}

static void put_ratio(text_buffer *line, double ratio) {
    if (ratio <= 0.5)
        text_printf(line, "%.*fx faster", ratio < 0.05 ? 0 : 1, 1 / ratio);
    else
        text_printf(line, "%.2fx the time", ratio);
}

static void report(const char *what, bench_side ours, double best_ours, bench_side peer,
                   double best_peer, double target) {
    text_buffer line = {0};
    put_time(&line, ours.name, best_ours);
    text_puts(&line, ", ");
    put_time(&line, peer.name, best_peer);
    text_puts(&line, ": ");
    put_ratio(&line, best_ours / best_peer);
    if (target != NO_TARGET) {
        text_printf(&line, "; %s ", best_ours <= target * best_peer ? "meets" : "MISSES");
        put_ratio(&line, target);
    }
    bench_note("%s: %s", what, text_string(&line));
    text_free(&line);
}

void bench_compare(const char *what, bench_side ours, bench_side peer, double target) {
    double best_ours = INFINITY, best_peer = INFINITY;
    ours.run(ours.context);
    peer.run(peer.context);
    const double end = clock_seconds() + SECONDS_PER_COMPARISON;
    for (int round = 0; round < LEAST_ROUNDS || (round < MOST_ROUNDS && clock_seconds() < end);
         round++) {
        best_ours = fmin(best_ours, ours.run(ours.context));
        best_peer = fmin(best_peer, peer.run(peer.context));
    }
    report(what, ours, best_ours, peer, best_peer, target);
}

void bench_compare_once(const char *what, bench_side ours, bench_side peer, double target) {
    const double our_time = ours.run(ours.context);
    report(what, ours, our_time, peer, peer.run(peer.context), target);
}
