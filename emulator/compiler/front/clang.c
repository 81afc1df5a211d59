#include "emulator/compiler/front/clang.h"

#include "emulator/compiler/front/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, MESSAGES, STREAMS };

typedef struct {
    pid_t pid;
    int readers[STREAMS];
} child_process;

const char *clang_program(void) {
    const char *chosen = getenv("FOIL_CLANG");
    return chosen && *chosen ? chosen : FOIL_CLANG;
}

static void close_reader(child_process *child, int stream) {
    if (child->readers[stream] >= 0)
        close(child->readers[stream]);
    child->readers[stream] = -1;
}

static void stop(void *process) {
    child_process *child = process;
    if (child->pid > 0 && kill(child->pid, SIGKILL) == 0)
        waitpid(child->pid, NULL, 0);
    close_reader(child, OUTPUT);
    close_reader(child, MESSAGES);
}

/* Returns an errno value. */
static int start(child_process *child, const char *directory, char *const *command) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    int writers[STREAMS] = {-1, -1};
    for (int stream = 0; stream < STREAMS && !error; stream++) {
        int ends[2] = {-1, -1};
        error = pipe2(ends, O_CLOEXEC) != 0
                    ? errno
                    : posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO + stream);
        child->readers[stream] = ends[0];
        writers[stream] = ends[1];
    }
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error && directory)
        error = posix_spawn_file_actions_addchdir_np(&actions, directory);
    if (!error)
        error = posix_spawnp(&child->pid, command[0], &actions, NULL, command, environ);
    for (int stream = 0; stream < STREAMS; stream++)
        if (writers[stream] >= 0)
            close(writers[stream]);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void collect(job *work, child_process *child, text_buffer *const texts[STREAMS]) {
    while (child->readers[OUTPUT] >= 0 || child->readers[MESSAGES] >= 0) {
        struct pollfd watched[] = {{child->readers[OUTPUT], POLLIN, 0},
                                   {child->readers[MESSAGES], POLLIN, 0},
                                   {work->setup->serving ? STDIN_FILENO : -1, 0, 0}};
        poll(watched, STREAMS + 1, (int)(job_time_left(work) * 1000) + 1);
        if (watched[STREAMS].revents & POLLHUP)
            job_fail(work, "request", "the client has gone");
        for (int stream = 0; stream < STREAMS; stream++) {
            if (!watched[stream].revents)
                continue;
            char block[1 << 16];
            const ssize_t size = read(child->readers[stream], block, sizeof block);
            if (size > 0)
                text_append(texts[stream], block, (size_t)size);
            else if (size == 0 || errno != EINTR)
                close_reader(child, stream);
            if (texts[stream]->length > LIMIT_SOURCE_BYTES)
                job_fail(work, "compile", "error: the source expands past the limit of %d MiB",
                         LIMIT_SOURCE_BYTES >> 20);
        }
    }
}

/* clang lists what it was doing, as in "3.<tab>a.metal:2:25: Generating code for declaration 'f'".
 */
static _Noreturn void explain_crash(job *work, const char *dump) {
    static const char activity[] = ": Generating code for declaration ";
    const char *found = strstr(dump, activity);
    if (!found)
        job_fail(work, "compile",
                 "error: clang crashed; the usual cause is an expression, a statement or a macro "
                 "that nests thousands deep");
    const char *place = found;
    while (place > dump && !strchr("\t\n", place[-1]))
        place--;
    const char *name = found + strlen(activity);
    job_fail(work, "compile",
             "%.*s: error: clang crashed in %.*s; the usual cause is a cast to a reference whose "
             "`&` is not written out, as it is in `(thread T &)x`, or else code that nests "
             "thousands deep",
             (int)(found - place), place, (int)strcspn(name, "\n"), name);
}

clang_result clang_run(job *work, const char *directory, const string_list *arguments) {
    /* The driver would add nothing but its search for a CUDA installation. The target only fixes
     * the data layout: it is the one that has both 16-bit floats and address spaces. */
    string_list command = {0};
    string_list_add(work, &command, clang_program(), "-cc1", "-triple", "nvptx64",
                    "-nostdsysteminc", "-nobuiltininc", "-fno-caret-diagnostics",
                    "-fno-diagnostics-fixit-info", "-disable-free", NULL);
    for (size_t i = 0; i < arguments->count; i++)
        string_list_add(work, &command, arguments->items[i], NULL);
    JOB_PUSH(work, command.items, command.count, NULL);

    child_process *child = JOB_NEW(work, child_process, 1);
    *child = (child_process){.readers = {-1, -1}};
    job_own(work, child, stop);
    const int error = start(child, directory, (char *const *)command.items);
    if (error)
        job_fail(work, "environment",
                 "cannot run clang as '%s': %s. Install it, or name it in FOIL_CLANG",
                 clang_program(), strerror(error));
    const int memory =
        string_list_has(arguments, "-E") ? LIMIT_PREPROCESSOR_MIB : LIMIT_COMPILER_MIB;
    prlimit(child->pid, RLIMIT_DATA, &(struct rlimit){(rlim_t)memory << 20, (rlim_t)memory << 20},
            NULL);
    prlimit(child->pid, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
    text_buffer *const texts[STREAMS] = {job_text(work), job_text(work)};
    collect(work, child, texts);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    if (status != 0 && strstr(text_string(texts[MESSAGES]), "LLVM ERROR: out of memory"))
        job_fail(work, "compile", "error: compiling needs more memory than the limit of %d MiB",
                 memory);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV)
        explain_crash(work, text_string(texts[MESSAGES]));
    if (WIFSIGNALED(status))
        job_fail(work, "environment", "clang ('%s') ended with a signal: %s", clang_program(),
                 strsignal(WTERMSIG(status)));
    return (clang_result){WEXITSTATUS(status) == 0, job_text_bytes(work, texts[OUTPUT]),
                          job_text_bytes(work, texts[MESSAGES]).data};
}
