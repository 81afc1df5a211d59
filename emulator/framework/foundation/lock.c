/* NSLock, NSRecursiveLock, NSCondition and NSConditionLock. Each is a mutex, so ThreadSanitizer
 * understands it, and one that checks its owner, so that a misuse gives a message and not a hang.
 */
#include "emulator/framework/dispatch/dispatch.h"
#include "emulator/framework/foundation/foundation.h"

#include <errno.h>

typedef struct {
    ns_object base;
    ns_string *name;
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    _Atomic(int64_t) state; /* the condition of an NSConditionLock */
} ns_lock;

static void lock(RECEIVER(ns_lock)) {
    REQUIRE(pthread_mutex_lock(&self->mutex) != EDEADLK, "deadlock: this thread holds the lock");
}

static void unlock(RECEIVER(ns_lock)) {
    REQUIRE(pthread_mutex_unlock(&self->mutex) == 0, "this thread does not hold the lock");
}

static bool try_lock(RECEIVER(ns_lock)) {
    return pthread_mutex_trylock(&self->mutex) == 0;
}

static bool lock_before(RECEIVER(ns_lock), const ns_date *date) {
    const struct timespec end = date_unix_time(date);
    return pthread_mutex_timedlock(&self->mutex, &end) == 0;
}

static bool wait_for_signal(RECEIVER(ns_lock), const ns_date *date) {
    return wait_until(&self->condition, &self->mutex, date_deadline(date));
}

static void wake(RECEIVER(ns_lock), int (*how)(pthread_cond_t *)) {
    (void)how(&self->condition);
}

static ns_lock *init_with_state(RECEIVER(ns_lock), int64_t state) {
    self->state = state;
    return self;
}

static int64_t state_of(RECEIVER(const ns_lock)) {
    return self->state;
}

static bool lock_in_state(RECEIVER(ns_lock), int64_t state, const ns_date *date) {
    if (date == NULL)
        lock(self, cmd);
    else if (!lock_before(self, cmd, date))
        return false;
    while (self->state != state && wait_for_signal(self, cmd, date)) {
    }
    const bool is_reached = self->state == state;
    if (!is_reached)
        unlock(self, cmd);
    return is_reached;
}

static void unlock_in_state(RECEIVER(ns_lock), int64_t state) {
    self->state = state;
    wake(self, cmd, pthread_cond_broadcast);
    unlock(self, cmd);
}

static void set_up(void *object) {
    ns_lock *self = object;
    self->mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    self->condition = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

static void set_up_recursive(void *object) {
    set_up(object);
    ((ns_lock *)object)->mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void destroy(void *object) {
    ns_lock *self = object;
    (void)pthread_cond_destroy(&self->condition);
    (void)pthread_mutex_destroy(&self->mutex);
}

class_spec ns_lock_class = {
    .name = "NSLock", .size = sizeof(ns_lock), .set_defaults = set_up, .destroy = destroy};
class_spec ns_condition_class = {
    .name = "NSCondition", .size = sizeof(ns_lock), .set_defaults = set_up, .destroy = destroy};
class_spec ns_condition_lock_class = {
    .name = "NSConditionLock", .size = sizeof(ns_lock), .set_defaults = set_up, .destroy = destroy};
class_spec ns_recursive_lock_class = {.name = "NSRecursiveLock",
                                      .size = sizeof(ns_lock),
                                      .set_defaults = set_up_recursive,
                                      .destroy = destroy};

#include "methods/foundation/lock.inc"
