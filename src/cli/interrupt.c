#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static _Atomic(foil_device *) running;
static atomic_bool was_interrupted;
static struct sigaction before;

static void cancel(int number) {
    (void)number;
    was_interrupted = true;
    foil_device_cancel(running); /* NOLINT(bugprone-signal-handler): it only sets a flag */
}

void interrupt_begin(foil_device *device) {
    running = device;
    const struct sigaction action = {.sa_handler = cancel, .sa_flags = SA_RESETHAND | SA_RESTART};
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &action, NULL);
}

void interrupt_end(void) {
    sigaction(SIGINT, &before, NULL);
    if (!was_interrupted)
        return;
    (void)fflush(stdout);
    (void)raise(SIGINT);
}
