/* Serial queues of jobs. A queue has a thread only while it has work. */
#include "emulator/framework/dispatch/dispatch.h"
#include "emulator/framework/objc/autorelease.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct job {
    STAILQ_ENTRY(job) link;
    job_function *function;
    void *object;
} job;

struct dispatch_queue {
    ns_object base;
    STAILQ_HEAD(, job) jobs;
    bool has_thread;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t settled = PTHREAD_COND_INITIALIZER;
static int busy_threads;
static _Thread_local int depth;

static void count_busy(int change) {
    pthread_mutex_lock(&lock);
    busy_threads += change;
    if (busy_threads == 0)
        pthread_cond_broadcast(&settled);
    pthread_mutex_unlock(&lock);
}

void jobs_settle(void) {
    pthread_mutex_lock(&lock);
    while (busy_threads > 0)
        pthread_cond_wait(&settled, &lock);
    pthread_mutex_unlock(&lock);
}

bool job_is_running_here(void) {
    return depth > 0;
}

void job_run(job_function *function, void *object) {
    count_busy(+1);
    depth++;
    void *pool = object_new(&ns_autorelease_pool_class);
    function(object);
    object_release(object);
    object_release(pool);
    depth--;
    count_busy(-1);
}

static job *take_job(dispatch_queue *queue) {
    pthread_mutex_lock(&lock);
    job *next = STAILQ_FIRST(&queue->jobs);
    if (next != NULL)
        STAILQ_REMOVE_HEAD(&queue->jobs, link);
    queue->has_thread = next != NULL;
    pthread_mutex_unlock(&lock);
    return next;
}

static void *serve(void *queue) {
    for (job *next = take_job(queue); next != NULL; next = take_job(queue)) {
        job_run(next->function, next->object);
        free(next);
    }
    object_release(queue);
    count_busy(-1);
    return NULL;
}

static void start_thread(dispatch_queue *queue) {
    queue->has_thread = true;
    busy_threads++;
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, serve, object_retain(queue));
    if (error != 0)
        fatal("cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
}

void job_enqueue(dispatch_queue *queue, job_function *function, void *object) {
    job *added = allocate(1, sizeof *added);
    added->function = function;
    added->object = object;
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&queue->jobs, added, link);
    if (!queue->has_thread)
        start_thread(queue);
    pthread_mutex_unlock(&lock);
}

void job_spawn(job_function *function, void *object) {
    dispatch_queue *queue = dispatch_queue_create(NULL, NULL);
    job_enqueue(queue, function, object);
    object_release(queue);
}

bool jobs_pending(dispatch_queue *queue) {
    pthread_mutex_lock(&lock);
    const bool pending = queue->has_thread;
    pthread_mutex_unlock(&lock);
    return pending;
}

dispatch_queue *dispatch_queue_create(IGNORED const char *label, IGNORED const void *attributes) {
    dispatch_queue *queue = object_new(&dispatch_queue_class);
    STAILQ_INIT(&queue->jobs);
    return queue;
}

static void call_block(void *kept) {
    block_call(((kept_block *)kept)->copy);
}

void dispatch_async(dispatch_queue *queue, const block *work) {
    if (!object_is(queue, &dispatch_queue_class) || work == NULL)
        fatal("dispatch_async needs a block, and a queue from dispatch_queue_create");
    job_enqueue(queue, call_block, block_keep(work));
}

class_spec dispatch_queue_class = {
    .name = "dispatch_queue_t",
    .is_protocol = true,
    .size = sizeof(dispatch_queue),
};
