/* State that the whole process shares, and what becomes of it at a fork and at exit.
 *
 * Nearly all of Foil's state belongs to a device, and a forked child abandons its parent's devices.
 * The rest is guarded by a core_shared. No fork happens while one of those is locked, so a child
 * finds that state whole, and can open a device of its own. */
#ifndef FOIL_CORE_PROCESS_H
#define FOIL_CORE_PROCESS_H

#include <pthread.h>
#include <stdbool.h>

/* Define one as `{CORE_SHARED}`, with any hooks. Each hook runs with the lock held. */
typedef struct core_shared {
    pthread_mutex_t lock;
    void (*in_child)(void); /* drops what belongs to the parent, such as its threads */
    void (*at_exit)(void);
    _Atomic bool is_listed;
    struct core_shared *next;
} core_shared;

#define CORE_SHARED .lock = PTHREAD_MUTEX_INITIALIZER

void core_shared_lock(core_shared *shared);
void core_shared_unlock(core_shared *shared);

/* Differs in a forked child from any value that its ancestors saw. */
unsigned core_fork_depth(void);

#endif
