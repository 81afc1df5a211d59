/* Threads of Foil's own, and what becomes of them at a fork. */
#ifndef FOIL_CORE_THREAD_H
#define FOIL_CORE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Blocks every signal but those that the thread's own faults raise. */
void core_block_asynchronous_signals(sigset_t *previous);

/* Starts a thread that takes none of the program's asynchronous signals. */
bool core_start_thread(pthread_t *thread, void *(*function)(void *argument), void *argument);

/* How many forks lie between this process and the one that first called this. */
unsigned core_fork_depth(void);

#endif
