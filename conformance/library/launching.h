/* What the suites of the MSL library share. Everything made here lasts until the case ends. */
#ifndef FOIL_CONFORMANCE_LIBRARY_LAUNCHING_H
#define FOIL_CONFORMANCE_LIBRARY_LAUNCHING_H

#include "conformance/host/fixtures.h"

/* Compiles the kernel named `test`. Safe math also selects the precise functions. */
foil_pipeline *library_kernel(const char *source, foil_math_mode mode);

/* Launches with `in` in slot 1 and zeros in slot 0, and gives what slot 0 then holds. */
void *library_run(foil_pipeline *kernel, int64_t threads, int64_t group_size, const void *in,
                  int64_t in_length, int64_t out_length);

/* The emulator compiles a kernel in two ways, which must agree. This selects each in turn, and runs
 * its body once on any other back end. */
#define FOR_EACH_SCHEDULE for (int schedule = 0; library_select_schedule(schedule); schedule++)
bool library_select_schedule(int schedule);

/* Checks that each MSL condition in a list, which ends with NULL, holds in one thread. V(x) is x:
 * once as a constant that the compiler may fold, and once as a value that it cannot know. near(a,
 * b) compares floats or vectors loosely. */
void library_check_facts(const char *declarations, const char *const *facts, foil_math_mode mode);
#define CHECK_FACTS(declarations, mode, ...)                                                       \
    library_check_facts(declarations, (const char *const[]){__VA_ARGS__, NULL}, mode)

/* The next of a fixed sequence of well-mixed bits. */
uint64_t library_random(uint64_t *state);

#endif
