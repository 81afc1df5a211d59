/* Benchmarks. A file is a topic, and a row registers itself:
 *
 *     BENCH(sort) {
 *         bench_compare("10^7 floats", (bench_side){"Foil", sort_with_foil, &data},
 *                       (bench_side){"qsort", sort_with_libc, &data}, AT_MOST(1.5));
 *     }
 *
 * Each row has a process of its own, so it need release nothing, and any failure ends only it. */
#ifndef FOIL_BENCH_BENCH_H
#define FOIL_BENCH_BENCH_H

#include <foil/foil.h>

#define BENCH(name) BENCH_ENTRY(name, false)

/* Code for bench_child to start in a new process. */
#define BENCH_CHILD(name) BENCH_ENTRY(name, true)

#define OK(call) ((call) == FOIL_OK ? (void)0 : bench_fail("%s: %s", #call, foil_last_error()))
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void bench_skip(const char *why);

/* What --scale asks for: how many times the usual amount of work. */
double bench_scale(void);

/* Seconds from an arbitrary origin. */
double bench_now(void);

/* The row's device, with the default checks and the options of --option. */
foil_device *bench_device(void);

/* Makes later launches wait for machine code, unless --option names an executor. A row then times
 * what a hot kernel settles on. */
void bench_use_machine_code(void);

/* An empty directory that is removed after the row. */
const char *bench_directory(void);

/* The path of a file in the source tree's bench folder. */
const char *bench_path(const char *name);

/* A file that tests/downstream installs or builds. Without it the row is skipped, and names the
 * `make` target that it needs. */
const char *bench_downstream(const char *name, const char *target);

/* Zeroed memory, and floats in [-1, 1) that depend only on the seed. */
void *bench_alloc(int64_t bytes);
float *bench_random(int64_t count, uint32_t seed);

typedef struct {
    const char *name;
    double (*run)(void *context); /* does the work once, and gives the seconds that count */
    void *context;
} bench_side;

/* Targets, as a ratio of the first side's time to the second's. */
#define AT_MOST(ratio) (ratio)
#define FASTER_BY(factor) (1.0 / (factor))
#define NO_TARGET 0.0

/* Warms both sides up, runs them in turn, and prints their best times and the ratio. */
void bench_compare(const char *what, bench_side ours, bench_side peer, double target);

/* The same from one run of each, in order and with no warm-up, for work that is long or cold. */
void bench_compare_once(const char *what, bench_side ours, bench_side peer, double target);

/* Prints a figure that is no ratio of times. */
void bench_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails unless each |ours - peer| <= tolerance * (1 + |peer|), and the peer's are not all zero. */
void bench_agree(const float *ours, const float *peer, int64_t count, double tolerance);

typedef struct {
    double seconds;     /* from start to exit */
    int64_t peak_bytes; /* resident */
    char *output;
} bench_process;

/* Runs a command, whose words end with NULL. The row is skipped if the program is missing, and
 * fails if that does. */
bench_process bench_command(const char *const *words);

/* Runs a BENCH_CHILD under `wrapper`, such as {"oclgrind", NULL}, or directly if that is NULL. The
 * child gets `argument` from bench_argument. */
bench_process bench_child(const char *const *wrapper, const char *name, const char *argument);
const char *bench_argument(void);

/* What the macros expand to. */

typedef struct bench_entry {
    const char *file, *name;
    bool is_child;
    void (*run)(void);
    struct bench_entry *next;
} bench_entry;

#define BENCH_ENTRY(name, is_child)                                                                \
    static void row_##name(void);                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static bench_entry entry = {__FILE__, #name, is_child, row_##name, NULL};                  \
        bench_register(&entry);                                                                    \
    }                                                                                              \
    static void row_##name(void)

void bench_register(bench_entry *entry);

#endif
