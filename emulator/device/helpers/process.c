#include "emulator/device/helpers/process.h"

#include "core/error.h"
#include "emulator/device/helpers/workdir.h"
#include "support/clock.h"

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

enum {
    TIME_LIMIT_MINUTES = 15,
    LAST_WORDS_SIZE = 2048,
    CHUNK_SIZE = 16384,
    LIFELINE_FILENO = 3,
    GLANCE_MILLISECONDS = 10
};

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
static int spawn(process *self, int far_end, int lifeline, const char *const *arguments,
                 char **environment) {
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
        posix_spawn_file_actions_adddup2(&actions, self->errors, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, lifeline, LIFELINE_FILENO) == 0) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
        posix_spawn_file_actions_addclosefrom_np(&actions, LIFELINE_FILENO + 1);
#endif
        error = posix_spawn(&self->pid, arguments[0], &actions, &attributes,
                            (char *const *)arguments, environment);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void close_file(int descriptor) {
    if (descriptor >= 0)
        close(descriptor);
}

static void close_files(process *self) {
    close_file(self->channel);
    close_file(self->errors);
    close_file(self->lifeline);
    *self = (process){0};
}

/* The helper holds the reading end of a pipe that nobody writes to. When the other end closes, the
 * kernel signals that end's owner. Unlike PR_SET_PDEATHSIG, this follows the whole process and not
 * the thread that started the helper, and it reaches the helper's own children. */
static void arm_lifeline(int reading_end, pid_t group) {
    fcntl(reading_end, F_SETOWN, -group);
    fcntl(reading_end, F_SETSIG, SIGKILL);
    fcntl(reading_end, F_SETFL, O_ASYNC);
}

static int connect_and_spawn(process *self, const char *const *arguments, char **environment) {
    /* Unlike a pipe, a socket can be written to with no risk of SIGPIPE. */
    int ends[2] = {-1, -1};
    int lifeline[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        (void)!pipe2(lifeline, O_CLOEXEC);
    const int far_end = above_standard_streams(ends[1]);
    const int far_lifeline = above_standard_streams(lifeline[0]);
    self->channel = above_standard_streams(ends[0]);
    self->lifeline = above_standard_streams(lifeline[1]);
    self->errors = above_standard_streams(memfd_create("foil-errors", MFD_CLOEXEC));
    const int error = far_end < 0 || far_lifeline < 0 || self->channel < 0 || self->lifeline < 0 ||
                              self->errors < 0
                          ? errno
                          : spawn(self, far_end, far_lifeline, arguments, environment);
    if (!error)
        arm_lifeline(far_lifeline, self->pid);
    close_file(far_end);
    close_file(far_lifeline);
    if (error)
        close_files(self);
    return error;
}

/* For free(). The strings are borrowed. */
static char **environment_with(const char *temporary, const char *variable) {
    char **current = environ;
    size_t count = 0;
    while (current && current[count])
        count++;
    char **extended = (char **)calloc(count + 3, sizeof *extended);
    if (!extended)
        return NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!text_starts_with(current[i], "TMPDIR="))
            extended[kept++] = current[i];
    extended[kept++] = (char *)temporary;
    extended[kept] = (char *)variable;
    return extended;
}

foil_status process_start(process *self, const char *const *arguments, const char *variable) {
    const char *directory = NULL;
    TRY(workdir_get(&directory));
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", directory);
    char **environment = environment_with(temporary, variable);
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

void process_forget(process *self) {
    if (self->pid > 0)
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

static foil_status await_output(int channel, const atomic_bool *cancelled, double deadline) {
    struct pollfd readable = {.fd = channel, .events = POLLIN};
    while (poll(&readable, 1, cancelled ? GLANCE_MILLISECONDS : 1000) <= 0) {
        if (cancelled && *cancelled)
            return FOIL_ERROR_CANCELLED;
        if (clock_seconds() > deadline)
            return FOIL_ERROR_TIMEOUT;
    }
    return FOIL_OK;
}

static foil_status receive_line(int channel, const atomic_bool *cancelled, text_buffer *line) {
    const double deadline = clock_seconds() + TIME_LIMIT_MINUTES * 60;
    for (;;) {
        TRY(await_output(channel, cancelled, deadline));
        char chunk[CHUNK_SIZE];
        const ssize_t got = read(channel, chunk, sizeof chunk);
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

foil_status process_exchange(const process *self, const char *request, const atomic_bool *cancelled,
                             text_buffer *reply) {
    if (!send_all(self->channel, request, strlen(request)) || !send_all(self->channel, "\n", 1))
        return FOIL_ERROR_DEVICE;
    return receive_line(self->channel, cancelled, reply);
}

foil_status process_stop_after(process *self, const char *name, foil_status failure) {
    if (failure == FOIL_ERROR_DEVICE)
        return explain_death(self, name);
    process_stop(self);
    if (failure == FOIL_ERROR_MEMORY)
        return core_out_of_memory();
    if (failure == FOIL_ERROR_CANCELLED)
        return core_fail(failure, "the work was cancelled");
    return core_fail(failure, "%s was stopped after %d minutes, the limit for one step", name,
                     TIME_LIMIT_MINUTES);
}

void process_read_all(const process *self, text_buffer *output) {
    shutdown(self->channel, SHUT_WR);
    while (receive_line(self->channel, NULL, output) == FOIL_OK)
        continue;
}
