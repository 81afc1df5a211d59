#include "tests/host/child.h"

#include "conformance/harness/test.h"
#include "support/file.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_UNTIL_HUNG = 600 };

static const char *latest_output;

const char *child_own_cache(void) {
    return test_format("%s/cache", test_directory());
}

child child_start(void (*program)(void), const char *const *settings) {
    static int count;
    latest_output = test_format("%s/output-%d", test_directory(), count++);
    const char *cache = child_own_cache();
    fflush(NULL);
    const pid_t id = fork();
    REQUIRE(id >= 0);
    if (id > 0)
        return (child){id, latest_output};
    if (!freopen(latest_output, "w", stdout) || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    setvbuf(stdout, NULL, _IONBF, 0);
    alarm(test_is_full() ? 0 : SECONDS_UNTIL_HUNG);
    setenv("FOIL_CACHE_DIR", cache, 1);
    unsetenv("FOIL_EXECUTOR");
    for (; *settings; settings++)
        (void)(strchr(*settings, '=') ? putenv((char *)*settings) : unsetenv(*settings));
    program();
    exit(EXIT_SUCCESS);
}

const char *child_finish(child process) {
    int outcome = -1;
    waitpid(process.id, &outcome, 0);
    CHECK_INT(outcome, 0);
    const char *output = test_defer(free, file_read(process.output, NULL));
    return output ? output : "";
}

bool child_has_printed(const char *text) {
    char *output = file_read(latest_output, NULL);
    const bool has = output && strstr(output, text);
    free(output);
    return has;
}

/* A process's stat file starts "PID (NAME) STATE PARENT". */
pid_t child_find_helper(pid_t parent, const char *name) {
    char label[64];
    const int length = snprintf(label, sizeof label, " (%s) ", name);
    pid_t helper = 0;
    glob_t found = {0};
    glob("/proc/[0-9]*/stat", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !helper; i++) {
        char *facts = file_read(found.gl_pathv[i], NULL);
        const char *named = facts ? strstr(facts, label) : NULL;
        if (named && strtol(named + length + 1, NULL, 10) == parent)
            helper = (pid_t)strtol(facts, NULL, 10);
        free(facts);
    }
    globfree(&found);
    return helper;
}
