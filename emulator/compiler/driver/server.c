/* A worker process answers the requests, and keeps clang and the latest libraries warm. This
 * process only watches it. If the worker crashes, or runs out of time or memory, the request gets
 * an error, and the next one a new worker. One that has grown large is replaced between requests.
 *
 *     client --request--> server --request--> worker --reply--> client
 *                                <---done----
 */
#include "emulator/compiler/driver/server.h"

#include "emulator/compiler/base/limits.h"
#include "emulator/compiler/clang/bridge.h"
#include "support/json.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3, RETIREMENT_MIB = 1536 };

/* What a worker sends after each reply. */
enum { STAYING = 's', RETIRING = 'r' };

typedef struct {
    pid_t pid; /* 0 when there is none */
    int channel;
} worker;

typedef json_t *answerer(job *work, const json_t *request);

static bool send_reply(json_t *reply) {
    char *line = reply ? json_to_line(reply, 0) : NULL;
    const bool written = line && puts(line) >= 0 && fflush(stdout) == 0;
    free(line);
    json_decref(reply);
    return written;
}

static _Noreturn void exit_out_of_memory(void) {
    _exit(EXIT_OUT_OF_MEMORY);
}

static void set_limits(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    clang_on_out_of_memory(exit_out_of_memory);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* their shadows count */
    const rlim_t most = (rlim_t)LIMIT_MEMORY_MIB << 20;
    setrlimit(RLIMIT_DATA, &(struct rlimit){most, most});
#endif
    signal(SIGSEGV, SIG_DFL);
}

static _Noreturn void work(job_setup *setup, answerer *answer, int channel) {
    set_limits();
    FILE *requests = fdopen(channel, "r");
    char *line = NULL, done = STAYING;
    size_t capacity = 0;
    for (ssize_t length; done == STAYING && (length = getline(&line, &capacity, requests)) > 0;) {
        json_t *request = json_loadb(line, (size_t)length, JSON_ALLOW_NUL, NULL);
        json_t *reply = job_run(setup, answer, request);
        if (!reply)
            exit_out_of_memory();
        struct rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        done = usage.ru_maxrss >> 10 > RETIREMENT_MIB ? RETIRING : STAYING;
        if (!send_reply(reply) || write(channel, &done, 1) != 1)
            _exit(EXIT_FAILURE);
        json_decref(request);
    }
    _exit(EXIT_SUCCESS);
}

static bool start(worker *self, job_setup *setup, answerer *answer) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    const pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        close(STDIN_FILENO);
        work(setup, answer, ends[1]);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    else
        *self = (worker){pid, ends[0]};
    return pid > 0;
}

/* Returns its wait status. */
static int stop(worker *self) {
    int status = 0;
    kill(self->pid, SIGKILL);
    while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(self->channel);
    *self = (worker){0};
    return status;
}

static json_t *failure(const char *kind, json_t *text) {
    return json_pack("{s:o, s:s}", "error", text, "kind", kind);
}

static json_t *explain_end(int status) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY)
        return failure("compile",
                       json_sprintf("error: compiling needs more memory than the limit of %d MiB",
                                    LIMIT_MEMORY_MIB));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV)
        return failure("compile", json_string("error: the compiler crashed; the usual cause is an "
                                              "expression, a statement or a macro that nests "
                                              "thousands deep"));
    if (WIFSIGNALED(status))
        return failure("environment", json_sprintf("the compiler ended with a signal: %s",
                                                   strsignal(WTERMSIG(status))));
    return failure("environment",
                   json_sprintf("the compiler ended with status %d", WEXITSTATUS(status)));
}

/* If this fails, the worker has ended, as the wait will find. */
static bool forward(const worker *self, const char *line, size_t length) {
    for (ssize_t sent; length > 0; line += sent, length -= (size_t)sent)
        if ((sent = write(self->channel, line, length)) < 0)
            return false;
    return line[-1] == '\n' || write(self->channel, "\n", 1) == 1;
}

/* False if the client has gone. */
static bool await(worker *self) {
    struct pollfd watched[] = {{self->channel, POLLIN, 0}, {STDOUT_FILENO, 0, 0}};
    int ready = 0;
    while ((ready = poll(watched, 2, LIMIT_SECONDS * 1000)) < 0 && errno == EINTR)
        continue;
    if (watched[1].revents)
        return false;
    char done = 0;
    if (ready > 0 && read(self->channel, &done, 1) == 1) {
        if (done == RETIRING)
            stop(self);
        return true;
    }
    const int status = stop(self);
    return send_reply(
        ready > 0
            ? explain_end(status)
            : failure("compile",
                      json_sprintf("error: compiling took longer than the limit of %d seconds",
                                   LIMIT_SECONDS)));
}

int server_run(job_setup *setup, answerer *answer) {
    worker self = {0};
    char *line = NULL;
    size_t capacity = 0;
    bool has_client = true;
    start(&self, setup, answer);
    for (ssize_t length; has_client && (length = getline(&line, &capacity, stdin)) > 0;) {
        /* A worker that was killed while it was idle is no fault of this request. */
        if (self.pid && poll(&(struct pollfd){self.channel, 0, 0}, 1, 0) > 0)
            stop(&self);
        if (self.pid || start(&self, setup, answer)) {
            forward(&self, line, (size_t)length);
            has_client = await(&self);
        } else {
            has_client = send_reply(failure(
                "environment", json_sprintf("cannot start the compiler: %s", strerror(errno))));
        }
    }
    if (self.pid)
        stop(&self);
    free(line);
    return has_client ? EXIT_SUCCESS : EXIT_FAILURE;
}
