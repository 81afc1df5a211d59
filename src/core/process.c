/* The library's only fork and exit handlers. Each core_shared joins a list when it is first locked,
 * and the handlers go through that list. */
#include "core/process.h"

static struct {
    pthread_once_t once;
    pthread_mutex_t lock;
    core_shared *first;
    unsigned fork_depth;
} process = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void unlock_until(const core_shared *end) {
    for (core_shared *each = process.first; each != end; each = each->next)
        pthread_mutex_unlock(&each->lock);
    pthread_mutex_unlock(&process.lock);
}

/* Other threads nest these locks in orders of their own, so this never waits while it holds one. */
static void before_fork(void) {
    for (;;) {
        pthread_mutex_lock(&process.lock);
        core_shared *busy = process.first;
        while (busy && pthread_mutex_trylock(&busy->lock) == 0)
            busy = busy->next;
        if (!busy)
            return;
        unlock_until(busy);
        pthread_mutex_lock(&busy->lock);
        pthread_mutex_unlock(&busy->lock);
    }
}

static void in_parent(void) {
    unlock_until(NULL);
}

static void in_child(void) {
    process.fork_depth++;
    for (core_shared *each = process.first; each; each = each->next)
        if (each->in_child)
            each->in_child();
    unlock_until(NULL);
}

/* This follows the program's own exit handlers and static destructors, which may still use Foil. */
__attribute__((destructor)) static void at_exit(void) {
    pthread_mutex_lock(&process.lock);
    core_shared *first = process.first;
    pthread_mutex_unlock(&process.lock);
    for (core_shared *each = first; each; each = each->next) {
        if (!each->at_exit)
            continue;
        pthread_mutex_lock(&each->lock);
        each->at_exit();
        pthread_mutex_unlock(&each->lock);
    }
}

static void install_handlers(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

static void enlist(core_shared *shared) {
    pthread_once(&process.once, install_handlers);
    pthread_mutex_lock(&process.lock);
    if (!shared->is_listed) {
        shared->next = process.first;
        process.first = shared;
        shared->is_listed = true;
    }
    pthread_mutex_unlock(&process.lock);
}

void core_shared_lock(core_shared *shared) {
    if (!shared->is_listed)
        enlist(shared);
    pthread_mutex_lock(&shared->lock);
}

void core_shared_unlock(core_shared *shared) {
    pthread_mutex_unlock(&shared->lock);
}

unsigned core_fork_depth(void) {
    pthread_once(&process.once, install_handlers);
    return process.fork_depth;
}
