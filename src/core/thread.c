#include "core/thread.h"

#include <foil/base.h>

static unsigned fork_depth;

void core_block_asynchronous_signals(sigset_t *previous) {
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (int i = 0; i < FOIL_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, previous);
}

bool core_start_thread(pthread_t *thread, void *(*function)(void *argument), void *argument) {
    sigset_t previous;
    core_block_asynchronous_signals(&previous);
    const int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error == 0;
}

static void count_fork(void) {
    fork_depth++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned core_fork_depth(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return fork_depth;
}
