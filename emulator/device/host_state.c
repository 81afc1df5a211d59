#include "emulator/device/host_state.h"

#include "core/error.h"
#include "core/thread.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STANDARD_SIGNALS = 32 };

char **host_environment_with(const char *variable) {
    char **current = environ;
    size_t count = 0;
    while (current && current[count])
        count++;
    char **extended = (char **)calloc(count + 2, sizeof *extended);
    if (!extended)
        return NULL;
    const size_t prefix = strcspn(variable, "=") + 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (strncmp(current[i], variable, prefix) != 0)
            extended[kept++] = current[i];
    extended[kept] = (char *)variable;
    return extended;
}

/* setenv may free the list while another thread's getenv reads it, so this swaps whole lists. */
static foil_status run_with_variable(foil_status (*function)(void), const char *variable) {
    static char **extended; /* outlives the call, for the sake of such a reader */
    free((void *)extended);
    extended = host_environment_with(variable);
    if (!extended)
        return core_out_of_memory();
    char **original = environ;
    environ = extended;
    const foil_status status = function();
    if (environ == extended) {
        environ = original;
    } else {
        char *name = strndup(variable, strcspn(variable, "="));
        if (name)
            unsetenv(name);
        free(name);
    }
    return status;
}

foil_status host_run_shielded(foil_status (*function)(void), const char *variable) {
    struct sigaction handlers[STANDARD_SIGNALS] = {0};
    sigset_t mask;
    fenv_t mode;
    core_block_asynchronous_signals(&mask);
    for (int number = 1; number < STANDARD_SIGNALS; number++)
        sigaction(number, NULL, &handlers[number]);
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);

    const foil_status status = run_with_variable(function, variable);

    fesetenv(&mode);
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && now.sa_handler != handlers[number].sa_handler)
            sigaction(number, &handlers[number], NULL);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return status;
}

size_t host_stack_left(void) {
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    /* A coroutine has a stack elsewhere. */
    const size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return left < size ? left : 0;
}

int host_core_count(void) {
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (int)count : 1;
}
