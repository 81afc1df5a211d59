#include "emulator/device/process.h"

#include "core/error.h"
#include "emulator/device/host_state.h"
#include "emulator/device/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT_MINUTES = 15, LAST_WORDS_SIZE = 2048, CHUNK_SIZE = 16384 };

/* A program that closed its standard streams must not find its output going to a helper. */
static int above_standard_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

/* The helper gets a process group of its own, which Ctrl-C spares and one kill ends, and none of
 * the program's signal settings or open files. */
static int spawn(process *self, int far_end, const char *const *arguments, char **environment) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    int error = ENOMEM;
    if (posix_spawn_file_actions_adddup2(&actions, far_end, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, far_end, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, self->errors, STDERR_FILENO) == 0) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
        posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
        error = posix_spawn(&self->pid, arguments[0], &actions, &attributes,
                            (char *const *)arguments, environment);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void close_files(process *self) {
    if (self->channel >= 0)
        close(self->channel);
    if (self->errors >= 0)
        close(self->errors);
    *self = (process){0};
}

static int connect_and_spawn(process *self, const char *const *arguments, char **environment) {
    /* Unlike a pipe, a socket can be written to with no risk of SIGPIPE. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    const int far_end = above_standard_streams(ends[1]);
    self->channel = above_standard_streams(ends[0]);
    self->errors = above_standard_streams(memfd_create("foil-errors", MFD_CLOEXEC));
    const int error = far_end < 0 || self->channel < 0 || self->errors < 0
                          ? errno
                          : spawn(self, far_end, arguments, environment);
    if (far_end >= 0)
        close(far_end);
    if (error)
        close_files(self);
    return error;
}

foil_status process_start(process *self, const char *const *arguments) {
    const char *directory = NULL;
    const foil_status status = workdir_get(&directory);
    if (status != FOIL_OK)
        return status;
    char setting[PATH_MAX];
    snprintf(setting, sizeof setting, "TMPDIR=%s", directory);
    char **environment = host_environment_with(setting);
    const int error = environment ? connect_and_spawn(self, arguments, environment) : ENOMEM;
    free((void *)environment);
    if (error == ENOMEM)
        return core_out_of_memory();
    if (error)
        return core_fail(FOIL_ERROR_UNAVAILABLE, "cannot start '%s': %s", arguments[0],
                         strerror(error));
    return FOIL_OK;
}

void process_kill(const process *self) {
    if (self->pid > 0)
        kill(-self->pid, SIGKILL);
}

/* Gives the wait status, or -1 if the program reaps children itself. */
static int kill_and_reap(const process *self) {
    int outcome = -1;
    process_kill(self);
    while (waitpid(self->pid, &outcome, 0) < 0 && errno == EINTR) {
    }
    return outcome;
}

void process_stop(process *self) {
    if (self->pid <= 0)
        return;
    kill_and_reap(self);
    close_files(self);
}

static foil_status explain_death(process *self, const char *name) {
    const int outcome = kill_and_reap(self);
    char last_words[LAST_WORDS_SIZE];
    const ssize_t got = pread(self->errors, last_words, sizeof last_words - 1, 0);
    size_t length = got > 0 ? (size_t)got : 0;
    while (length > 0 && last_words[length - 1] == '\n')
        length--;
    last_words[length] = '\0';
    close_files(self);
    const char *separator = length ? ": " : "";
    if (outcome != -1 && WIFSIGNALED(outcome))
        return core_fail(FOIL_ERROR_DEVICE, "%s was ended by signal %d (%s)%s%s%s", name,
                         WTERMSIG(outcome), strsignal(WTERMSIG(outcome)),
                         WTERMSIG(outcome) == SIGKILL ? ", perhaps for lack of memory" : "",
                         separator, last_words);
    return core_fail(FOIL_ERROR_DEVICE, "%s ended unexpectedly%s%s", name, separator, last_words);
}

static bool send_all(int channel, const char *bytes, size_t size) {
    while (size > 0) {
        const ssize_t sent = send(channel, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static foil_status receive_line(int channel, text_buffer *line) {
    for (;;) {
        struct pollfd readable = {.fd = channel, .events = POLLIN};
        char chunk[CHUNK_SIZE];
        const int ready = poll(&readable, 1, TIME_LIMIT_MINUTES * 60 * 1000);
        if (ready == 0)
            return FOIL_ERROR_TIMEOUT;
        const ssize_t got = ready > 0 ? read(channel, chunk, sizeof chunk) : -1;
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return FOIL_ERROR_DEVICE;
        text_append(line, chunk, (size_t)got);
        if (line->failed)
            return FOIL_ERROR_MEMORY;
        if (chunk[got - 1] == '\n')
            return FOIL_OK;
    }
}

foil_status process_exchange(process *self, const char *name, const char *request,
                             text_buffer *reply) {
    const bool sent =
        send_all(self->channel, request, strlen(request)) && send_all(self->channel, "\n", 1);
    const foil_status status = sent ? receive_line(self->channel, reply) : FOIL_ERROR_DEVICE;
    if (status == FOIL_OK)
        return FOIL_OK;
    if (status == FOIL_ERROR_DEVICE)
        return explain_death(self, name);
    process_stop(self);
    if (status == FOIL_ERROR_MEMORY)
        return core_out_of_memory();
    return core_fail(status, "%s was stopped after %d minutes, the limit for one step", name,
                     TIME_LIMIT_MINUTES);
}
