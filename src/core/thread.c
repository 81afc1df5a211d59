#include "core/thread.h"

#include <foil/base.h>
#include <signal.h>

/* Blocks every signal but those that the thread's own faults raise. */
static void block_asynchronous_signals(sigset_t *previous) {
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (int i = 0; i < FOIL_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, previous);
}

bool core_start_thread(pthread_t *thread, void *(*function)(void *argument), void *argument) {
    sigset_t previous;
    block_asynchronous_signals(&previous);
    const int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error == 0;
}
