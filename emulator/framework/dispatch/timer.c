/* dispatch_after. While any work waits, one thread hands it to its queues, in order of time. */
#include "emulator/framework/dispatch/dispatch.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static dispatch_work *earliest;

static void serve(IGNORED void *object) {
    pthread_mutex_lock(&lock);
    while (earliest != NULL) {
        dispatch_work *work = earliest;
        if (wait_until(&changed, &lock, work->start) || work != earliest)
            continue;
        earliest = work->later;
        job_enqueue(work->queue, work_run, work);
    }
    pthread_mutex_unlock(&lock);
}

static void schedule(dispatch_time_t when, dispatch_work *work) {
    work->start = when;
    pthread_mutex_lock(&lock);
    if (earliest == NULL)
        job_spawn(serve, NULL);
    dispatch_work **place = &earliest;
    while (*place != NULL && (*place)->start <= when)
        place = &(*place)->later;
    work->later = *place;
    *place = work;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void dispatch_after(dispatch_time_t when, dispatch_queue *queue, dispatch_block_t work) {
    REQUIRE_QUEUE_AND_WORK();
    schedule(when, work_new_block(queue, work));
}

void dispatch_after_f(dispatch_time_t when, dispatch_queue *queue, void *context,
                      dispatch_function_t work) {
    REQUIRE_QUEUE_AND_WORK();
    schedule(when, work_new(queue, work, context));
}
