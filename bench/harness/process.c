/* Peers and children that are processes. */
#include "bench/harness/bench.h"
#include "bench/harness/settings.h"
#include "support/clock.h"
#include "support/text.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 32 };

static char *read_all(int from) {
    text_buffer output = {0};
    char block[4096];
    for (ssize_t got; (got = read(from, block, sizeof block)) > 0;)
        text_append(&output, block, got);
    close(from);
    return text_take(&output);
}

bench_process bench_command(const char *const *words) {
    int ends[2];
    posix_spawn_file_actions_t actions;
    if (pipe(ends) != 0 || posix_spawn_file_actions_init(&actions) != 0)
        bench_fail("cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_addclose(&actions, ends[1]);

    const double start = clock_seconds();
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        bench_skip(text_format("cannot run '%s': %s", words[0], strerror(error)));
    char *output = read_all(ends[0]);
    int status = 1;
    struct rusage used = {0};
    if (wait4(child, &status, 0, &used) < 0 || status != 0 || !output)
        bench_fail("'%s' failed: %s", words[0], output ? output : "");
    const bench_process result = {clock_seconds() - start, peak_bytes_of(&used), output};
    return result;
}

bench_process bench_child(const char *const *wrapper, const char *name, const char *argument) {
    const char *words[MAX_WORDS] = {0};
    int count = 0;
    for (; wrapper && wrapper[count]; count++)
        words[count] = wrapper[count];
    words[count++] = settings.program;
    words[count++] = text_format("--child=%s", name);
    words[count] = argument;
    return bench_command(words);
}
