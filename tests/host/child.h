/* Runs a function as a program of its own, in a child process with its own cache and environment.
 */
#ifndef FOIL_TESTS_CHILD_H
#define FOIL_TESTS_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    const char *output;
} child;

/* Each setting is NAME=value, or a NAME to unset; the list ends with NULL. */
child child_start(void (*program)(void), const char *const *settings);

/* Checks that it succeeds, and gives all that it wrote to either stream. */
const char *child_finish(child process);

#define RUN(program, ...)                                                                          \
    child_finish(child_start(program, (const char *const[]){__VA_ARGS__, NULL}))

/* Where the case's children have their cache. */
const char *child_own_cache(void);

/* For use in a child: whether its output has `text` so far. */
bool child_has_printed(const char *text);

/* A process of this name that `parent` started, or 0. */
pid_t child_find_helper(pid_t parent, const char *name);

#endif
