/* Keeps PoCL and the emulator's threads from changing the host program's state, and from depending
 * on it. */
#ifndef FOIL_DEVICE_HOST_STATE_H
#define FOIL_DEVICE_HOST_STATE_H

#include <foil/base.h>
#include <pthread.h>

/* Runs `function` with `variable` ("NAME=value") in the environment, in the default
 * floating-point mode and with asynchronous signals blocked. Threads that it starts inherit the
 * last two. Afterwards all three are as before, and so is every signal handler. One call at a time.
 */
foil_status host_run_shielded(foil_status (*function)(void), const char *variable);

/* The environment with `variable` in place of any of that name, for free(). Strings are borrowed.
 */
char **host_environment_with(const char *variable);

/* The bytes of stack that the calling thread has left, or 0 if that is unknown. */
size_t host_stack_left(void);

/* The cores that this process may use. */
int host_core_count(void);

#endif
