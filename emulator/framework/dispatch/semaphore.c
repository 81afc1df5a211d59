/* Deadlines, and the semaphores with which programs wait for their completion handlers. */
#include "emulator/framework/dispatch/dispatch.h"

#include <errno.h>
#include <time.h>

#define NANOSECONDS UINT64_C(1000000000)

typedef struct dispatch_semaphore_s {
    ns_object base;
    pthread_mutex_t lock;
    pthread_cond_t raised;
    intptr_t value, waiters;
} dispatch_semaphore;

uint64_t dispatch_time(uint64_t from, int64_t nanoseconds) {
    if (from == 0) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        from = ((uint64_t)now.tv_sec * NANOSECONDS) + (uint64_t)now.tv_nsec;
    }
    uint64_t deadline = 0;
    if (from == DEADLINE_NEVER || __builtin_add_overflow(from, nanoseconds, &deadline))
        return from != DEADLINE_NEVER && nanoseconds < 0 ? 1 : DEADLINE_NEVER;
    return deadline;
}

uint64_t dispatch_walltime(const struct timespec *from, int64_t nanoseconds) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    from = from != NULL ? from : &now;
    const int64_t ahead =
        ((from->tv_sec - now.tv_sec) * (int64_t)NANOSECONDS) + (from->tv_nsec - now.tv_nsec);
    return dispatch_time(dispatch_time(DISPATCH_TIME_NOW, nanoseconds), ahead);
}

static struct timespec time_of(uint64_t deadline) {
    return (struct timespec){(time_t)(deadline / NANOSECONDS), (long)(deadline % NANOSECONDS)};
}

void sleep_until(uint64_t deadline) {
    const struct timespec end = time_of(deadline);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline) {
    if (deadline == DEADLINE_NEVER)
        return pthread_cond_wait(condition, lock) == 0;
    const struct timespec end = time_of(deadline);
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &end) != ETIMEDOUT;
}

dispatch_semaphore *dispatch_semaphore_create(intptr_t value) {
    if (value < 0)
        return NULL;
    dispatch_semaphore *semaphore = object_new(&dispatch_semaphore_class);
    pthread_mutex_init(&semaphore->lock, NULL);
    pthread_cond_init(&semaphore->raised, NULL);
    semaphore->value = value;
    return semaphore;
}

intptr_t dispatch_semaphore_wait(dispatch_semaphore *semaphore, uint64_t deadline) {
    DISPATCH_REQUIRE(semaphore, dispatch_semaphore_class);
    pthread_mutex_lock(&semaphore->lock);
    semaphore->waiters++;
    for (bool in_time = true; semaphore->value == 0 && in_time;)
        in_time = wait_until(&semaphore->raised, &semaphore->lock, deadline);
    semaphore->waiters--;
    const bool taken = semaphore->value > 0;
    semaphore->value -= taken;
    pthread_mutex_unlock(&semaphore->lock);
    return !taken;
}

intptr_t dispatch_semaphore_signal(dispatch_semaphore *semaphore) {
    DISPATCH_REQUIRE(semaphore, dispatch_semaphore_class);
    pthread_mutex_lock(&semaphore->lock);
    const bool wakes = semaphore->waiters > semaphore->value;
    semaphore->value++;
    pthread_cond_signal(&semaphore->raised);
    pthread_mutex_unlock(&semaphore->lock);
    return wakes;
}

static void destroy(void *object) {
    dispatch_semaphore *self = object;
    pthread_cond_destroy(&self->raised);
    pthread_mutex_destroy(&self->lock);
}

class_spec dispatch_semaphore_class = {
    .name = "dispatch_semaphore_t",
    .is_protocol = true,
    .size = sizeof(dispatch_semaphore),
    .destroy = destroy,
};
