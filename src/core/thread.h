/* Threads of Foil's own. */
#ifndef FOIL_CORE_THREAD_H
#define FOIL_CORE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that takes none of the program's asynchronous signals. */
bool core_start_thread(pthread_t *thread, void *(*function)(void *argument), void *argument);

#endif
