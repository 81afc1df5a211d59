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

enum { INPUT = STDIN_FILENO, OUTPUT = STDOUT_FILENO, MESSAGES = STDERR_FILENO, STREAMS };

struct clang_process {
    job *work;
    pid_t pid;
    int pipes[STREAMS];
    int memory_mib;
};

const char *clang_program(void) {
    const char *chosen = getenv("FOIL_CLANG");
    return chosen && *chosen ? chosen : FOIL_CLANG;
}

static void close_pipe(clang_process *child, int stream) {
    if (child->pipes[stream] >= 0)
        close(child->pipes[stream]);
    child->pipes[stream] = -1;
}

static void stop(void *process) {
    clang_process *child = process;
    if (child->pid > 0 && kill(child->pid, SIGKILL) == 0)
        waitpid(child->pid, NULL, 0);
    for (int stream = 0; stream < STREAMS; stream++)
        close_pipe(child, stream);
}

/* Returns an errno value. */
static int spawn(clang_process *child, const char *directory, char *const *command) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    int far_ends[STREAMS] = {-1, -1, -1};
    for (int stream = 0; stream < STREAMS && !error; stream++) {
        int ends[2] = {-1, -1};
        error = pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
        child->pipes[stream] = ends[stream == INPUT];
        far_ends[stream] = ends[stream != INPUT];
        if (!error)
            error = posix_spawn_file_actions_adddup2(&actions, far_ends[stream], stream);
    }
    if (!error && fcntl(child->pipes[INPUT], F_SETFL, O_NONBLOCK) != 0)
        error = errno;
    if (!error && directory)
        error = posix_spawn_file_actions_addchdir_np(&actions, directory);
    if (!error)
        error = posix_spawnp(&child->pid, command[0], &actions, NULL, command, environ);
    for (int stream = 0; stream < STREAMS; stream++)
        if (far_ends[stream] >= 0)
            close(far_ends[stream]);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A clang that stops reading says why in its messages or its status. */
static void send_some(clang_process *child, bytes *rest) {
    const ssize_t size = rest->size ? write(child->pipes[INPUT], rest->data, rest->size) : 0;
    if (size > 0)
        *rest = (bytes){rest->data + size, rest->size - (size_t)size};
    if (!rest->size || (size < 0 && errno != EINTR && errno != EAGAIN))
        close_pipe(child, INPUT);
}

static void receive_some(clang_process *child, int stream, text_buffer *text) {
    char block[1 << 16];
    const ssize_t size = read(child->pipes[stream], block, sizeof block);
    if (size > 0)
        text_append(text, block, (size_t)size);
    else if (size == 0 || errno != EINTR)
        close_pipe(child, stream);
    if (text->length > LIMIT_SOURCE_BYTES)
        job_fail(child->work, "compile", "error: the source expands past the limit of %d MiB",
                 LIMIT_SOURCE_BYTES >> 20);
}

static void exchange(clang_process *child, bytes input, text_buffer *output,
                     text_buffer *messages) {
    job *work = child->work;
    while (child->pipes[OUTPUT] >= 0 || child->pipes[MESSAGES] >= 0) {
        struct pollfd watched[] = {[INPUT] = {child->pipes[INPUT], POLLOUT, 0},
                                   [OUTPUT] = {child->pipes[OUTPUT], POLLIN, 0},
                                   [MESSAGES] = {child->pipes[MESSAGES], POLLIN, 0},
                                   [STREAMS] = {work->setup->serving ? STDIN_FILENO : -1, 0, 0}};
        poll(watched, STREAMS + 1, (int)(job_time_left(work) * 1000) + 1);
        if (watched[STREAMS].revents & POLLHUP)
            job_fail(work, "request", "the client has gone");
        if (watched[INPUT].revents)
            send_some(child, &input);
        if (watched[OUTPUT].revents)
            receive_some(child, OUTPUT, output);
        if (watched[MESSAGES].revents)
            receive_some(child, MESSAGES, messages);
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

clang_process *clang_start(job *work, const char *directory, const string_list *arguments) {
    /* The driver would add nothing but its search for a CUDA installation. The target only fixes
     * the data layout: it is the one that has both 16-bit floats and address spaces. */
    string_list command = {0};
    string_list_add(work, &command, clang_program(), "-cc1", "-triple", "nvptx64",
                    "-nostdsysteminc", "-nobuiltininc", "-fno-caret-diagnostics",
                    "-fno-diagnostics-fixit-info", "-disable-free", NULL);
    for (size_t i = 0; i < arguments->count; i++)
        string_list_add(work, &command, arguments->items[i], NULL);
    JOB_PUSH(work, command.items, command.count, NULL);

    const int memory =
        string_list_has(arguments, "-E") ? LIMIT_PREPROCESSOR_MIB : LIMIT_COMPILER_MIB;
    clang_process *child = JOB_NEW(work, clang_process, 1);
    *child = (clang_process){.work = work, .pipes = {-1, -1, -1}, .memory_mib = memory};
    job_own(work, child, stop);
    const int error = spawn(child, directory, (char *const *)command.items);
    if (error)
        job_fail(work, "environment",
                 "cannot run clang as '%s': %s. Install it, or name it in FOIL_CLANG",
                 clang_program(), strerror(error));
    prlimit(child->pid, RLIMIT_DATA, &(struct rlimit){(rlim_t)memory << 20, (rlim_t)memory << 20},
            NULL);
    prlimit(child->pid, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
    return child;
}

clang_result clang_finish(clang_process *child, bytes input) {
    job *work = child->work;
    text_buffer *output = job_text(work), *messages = job_text(work);
    exchange(child, input, output, messages);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    if (status != 0 && strstr(text_string(messages), "LLVM ERROR: out of memory"))
        job_fail(work, "compile", "error: compiling needs more memory than the limit of %d MiB",
                 child->memory_mib);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV)
        explain_crash(work, text_string(messages));
    if (WIFSIGNALED(status))
        job_fail(work, "environment", "clang ('%s') ended with a signal: %s", clang_program(),
                 strsignal(WTERMSIG(status)));
    return (clang_result){WEXITSTATUS(status) == 0, job_text_bytes(work, output),
                          job_text_bytes(work, messages).data};
}

clang_result clang_run(job *work, const char *directory, const string_list *arguments) {
    return clang_finish(clang_start(work, directory, arguments), (bytes){0});
}
