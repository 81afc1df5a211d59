/* Groups, which count unfinished work, and dispatch_once. */
#include "emulator/framework/dispatch/dispatch.h"

#include <stdlib.h>

struct dispatch_group_s {
    ns_object base;
    size_t unfinished;
    uint64_t times_emptied;
    dispatch_work **notifications;
    size_t notification_count;
};

static class_spec dispatch_group_class = {
    .name = "dispatch_group_t", .is_protocol = true, .size = sizeof(struct dispatch_group_s)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

dispatch_group_t dispatch_group_create(void) {
    return object_new(&dispatch_group_class);
}

/* A group lives as long as it has unfinished work. */
void dispatch_group_enter(dispatch_group_t group) {
    DISPATCH_REQUIRE(group, dispatch_group_class);
    (void)object_retain(group);
    pthread_mutex_lock(&lock);
    group->unfinished++;
    pthread_mutex_unlock(&lock);
}

void dispatch_group_leave(dispatch_group_t group) {
    DISPATCH_REQUIRE(group, dispatch_group_class);
    pthread_mutex_lock(&lock);
    if (group->unfinished == 0)
        fatal("dispatch_group_leave: the group was left more often than it was entered");
    if (--group->unfinished == 0) {
        for (size_t i = 0; i < group->notification_count; i++)
            job_enqueue(group->notifications[i]->queue, work_run, group->notifications[i]);
        free(group->notifications);
        group->notifications = NULL;
        group->notification_count = 0;
        group->times_emptied++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    object_release(group);
}

static void notify(dispatch_group_t group, dispatch_work *notification) {
    dispatch_group_enter(group);
    pthread_mutex_lock(&lock);
    group->notifications =
        grow_by_one(group->notifications, group->notification_count, sizeof notification);
    group->notifications[group->notification_count++] = notification;
    pthread_mutex_unlock(&lock);
    dispatch_group_leave(group);
}

void dispatch_group_notify(dispatch_group_t group, dispatch_queue *queue, dispatch_block_t work) {
    REQUIRE_QUEUE_AND_WORK();
    notify(group, work_new_block(queue, work));
}

void dispatch_group_notify_f(dispatch_group_t group, dispatch_queue *queue, void *context,
                             dispatch_function_t work) {
    REQUIRE_QUEUE_AND_WORK();
    notify(group, work_new(queue, work, context));
}

static void enqueue_in_group(dispatch_group_t group, dispatch_work *work) {
    dispatch_group_enter(group);
    work->group = object_retain(group);
    job_enqueue(work->queue, work_run, work);
}

void dispatch_group_async(dispatch_group_t group, dispatch_queue *queue, dispatch_block_t work) {
    REQUIRE_QUEUE_AND_WORK();
    enqueue_in_group(group, work_new_block(queue, work));
}

void dispatch_group_async_f(dispatch_group_t group, dispatch_queue *queue, void *context,
                            dispatch_function_t work) {
    REQUIRE_QUEUE_AND_WORK();
    enqueue_in_group(group, work_new(queue, work, context));
}

intptr_t dispatch_group_wait(dispatch_group_t group, dispatch_time_t deadline) {
    DISPATCH_REQUIRE(group, dispatch_group_class);
    pthread_mutex_lock(&lock);
    const uint64_t before = group->times_emptied;
    bool is_done = group->unfinished == 0;
    for (bool in_time = true; !is_done && in_time;) {
        in_time = wait_until(&changed, &lock, deadline);
        is_done = group->times_emptied != before;
    }
    pthread_mutex_unlock(&lock);
    return !is_done;
}

/* A token is 0, then the id of the thread that runs the work, and then DONE. */
#define DONE (~(dispatch_once_t)0)

void dispatch_once_f(dispatch_once_t *token, void *context, dispatch_function_t work) {
    _Atomic(dispatch_once_t) *state = (_Atomic(dispatch_once_t) *)token;
    if (atomic_load_explicit(state, memory_order_acquire) == DONE)
        return;
    DISPATCH_REQUIRE_WORK(work);
    dispatch_once_t seen = 0;
    const bool is_first = atomic_compare_exchange_strong(state, &seen, gettid());
    if (is_first)
        work(context);
    else if (seen == gettid())
        fatal("deadlock: dispatch_once was called from inside its own block");
    pthread_mutex_lock(&lock);
    if (is_first) {
        *state = DONE;
        pthread_cond_broadcast(&changed);
    }
    while (*state != DONE)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

void dispatch_once(dispatch_once_t *token, dispatch_block_t work) {
    DISPATCH_REQUIRE_WORK(work);
    dispatch_once_f(token, (void *)work, call_block);
}
