/* Queues. Jobs start in order, each when the queue has room for it: a serial queue runs one at a
 * time, and a concurrent one many, unless one is a barrier. A job that starts gets a thread, which
 * goes on to the queue's next job or ends. A synchronous job runs on the thread that waits for it,
 * and the main queue's jobs on the thread that serves that queue. */
#include "emulator/framework/dispatch/dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* As many threads as libdispatch allows, since programs count on blocks that wait for others. */
enum { CONCURRENT_WIDTH = 64 };

typedef struct job {
    STAILQ_ENTRY(job) link;
    dispatch_queue *queue;
    job_function *function; /* NULL for a synchronous job */
    void *object;
    bool is_barrier, has_started;
} job;

typedef struct {
    const void *key;
    void *context;
    dispatch_function_t destructor;
} specific;

struct dispatch_queue_s {
    ns_object base;
    char *label;
    enum { SERIAL, CONCURRENT, GLOBAL, MAIN } kind;
    STAILQ_HEAD(, job) waiting;
    int running, suspensions;
    bool is_barrier_running;
    specific *specifics;
    size_t specific_count;
};

/* The jobs that this thread is inside, innermost first. */
typedef struct frame {
    const job *job;
    const struct frame *outer;
} frame;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int busy_threads;
static _Thread_local int depth;
static _Thread_local const frame *innermost;

static void count_busy(int change) {
    pthread_mutex_lock(&lock);
    busy_threads += change;
    if (busy_threads == 0)
        pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void jobs_settle(void) {
    pthread_mutex_lock(&lock);
    while (busy_threads > 0)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

bool job_is_running_here(void) {
    return depth > 0;
}

void job_run(job_function *function, void *object) {
    count_busy(+1);
    depth++;
    void *pool = pool_push();
    function(object);
    object_release(object);
    object_release(pool);
    depth--;
    count_busy(-1);
}

/* Scheduling, with the lock held */

bool queue_is_serial(const dispatch_queue *queue) {
    return queue->kind == SERIAL || queue->kind == MAIN;
}

/* Takes the first job, if it may start now. */
static job *take(dispatch_queue *queue) {
    job *first = STAILQ_FIRST(&queue->waiting);
    if (first == NULL || queue->suspensions > 0 || queue->is_barrier_running ||
        queue->running >= (first->is_barrier ? 1 : CONCURRENT_WIDTH))
        return NULL;
    STAILQ_REMOVE_HEAD(&queue->waiting, link);
    queue->running++;
    queue->is_barrier_running = first->is_barrier;
    first->has_started = true;
    return first;
}

static void *serve(void *first);

static void start_thread(job *first) {
    busy_threads++;
    pthread_t thread;
    (void)object_retain(first->queue);
    const int error = pthread_create(&thread, NULL, serve, first);
    if (error != 0)
        fatal("cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
}

/* Starts all that may start. A thread that is free gets one of those jobs in `*kept`. */
static void advance(dispatch_queue *queue, job **kept) {
    if (queue->kind == MAIN) {
        pthread_cond_broadcast(&changed);
        return;
    }
    for (job *next = take(queue); next != NULL; next = take(queue))
        if (next->function == NULL)
            pthread_cond_broadcast(&changed);
        else if (kept != NULL && *kept == NULL)
            *kept = next;
        else
            start_thread(next);
}

static void submit(job *added) {
    dispatch_queue *queue = added->queue;
    added->is_barrier = queue_is_serial(queue) || (added->is_barrier && queue->kind != GLOBAL);
    STAILQ_INSERT_TAIL(&queue->waiting, added, link);
    advance(queue, NULL);
}

/* Running, without the lock */

static void finish(dispatch_queue *queue, job **next) {
    pthread_mutex_lock(&lock);
    queue->running--;
    queue->is_barrier_running = false;
    advance(queue, next);
    pthread_mutex_unlock(&lock);
}

/* Gives this thread's next job, if there is one. */
static job *run(job *current) {
    const frame here = {current, innermost};
    innermost = &here;
    job_run(current->function, current->object);
    innermost = here.outer;
    job *next = NULL;
    finish(current->queue, &next);
    free(current);
    return next;
}

static void *serve(void *first) {
    dispatch_queue *queue = ((job *)first)->queue;
    for (job *next = first; next != NULL;)
        next = run(next);
    object_release(queue);
    count_busy(-1);
    return NULL;
}

static void enqueue(job added) {
    pthread_mutex_lock(&lock);
    submit(duplicate(&added, sizeof added));
    pthread_mutex_unlock(&lock);
}

void job_enqueue(dispatch_queue *queue, job_function *function, void *object) {
    enqueue((job){.queue = queue, .function = function, .object = object});
}

void job_enqueue_barrier(dispatch_queue *queue, job_function *function, void *object) {
    enqueue((job){.queue = queue, .function = function, .object = object, .is_barrier = true});
}

void job_spawn(job_function *function, void *object) {
    dispatch_queue *queue = dispatch_queue_create(NULL, NULL);
    job_enqueue(queue, function, object);
    object_release(queue);
}

bool jobs_pending(dispatch_queue *queue) {
    pthread_mutex_lock(&lock);
    const bool pending = queue->running > 0 || !STAILQ_EMPTY(&queue->waiting);
    pthread_mutex_unlock(&lock);
    return pending;
}

static void run_on_main_queue(dispatch_queue *queue, dispatch_function_t function, void *context) {
    dispatch_work *work = work_new(queue, function, context);
    dispatch_group_t done = dispatch_group_create();
    work->group = object_retain(done);
    dispatch_group_enter(done);
    job_enqueue(queue, work_run, work);
    (void)dispatch_group_wait(done, DEADLINE_NEVER);
    object_release(done);
}

/* Also when an exception passes: programs throw out of dispatch_sync. */
static void leave(const frame *here) {
    innermost = here->outer;
    finish(here->job->queue, NULL);
    object_release(here->job->queue);
}

void queue_run_here(dispatch_queue *queue, bool is_barrier, dispatch_function_t function,
                    void *context) {
    const frame *inside = innermost;
    while (inside != NULL && inside->job->queue != queue)
        inside = inside->outer;
    if ((inside != NULL && queue->kind != GLOBAL && (is_barrier || inside->job->is_barrier)) ||
        (queue->kind == MAIN && gettid() == getpid()))
        fatal("deadlock: this thread waits for a turn on the queue \"%s\", which it occupies",
              queue->label);
    if (queue->kind == MAIN) {
        run_on_main_queue(queue, function, context);
        return;
    }
    job turn = {.queue = object_retain(queue), .is_barrier = is_barrier};
    pthread_mutex_lock(&lock);
    /* These need no thread, so they never wait for a queue that is only full. */
    if (inside != NULL || queue->kind == GLOBAL) {
        queue->running++;
    } else {
        submit(&turn);
        while (!turn.has_started)
            pthread_cond_wait(&changed, &lock);
    }
    pthread_mutex_unlock(&lock);
    __attribute__((cleanup(leave))) const frame here = {&turn, innermost};
    innermost = &here;
    function(context);
}

bool main_queue_run_one(uint64_t deadline) {
    dispatch_queue *queue = dispatch_get_main_queue();
    pthread_mutex_lock(&lock);
    job *next = take(queue);
    while (next == NULL && wait_until(&changed, &lock, deadline))
        next = take(queue);
    pthread_mutex_unlock(&lock);
    if (next != NULL)
        (void)run(next);
    return next != NULL;
}

void dispatch_main(void) {
    for (;;)
        (void)main_queue_run_one(DEADLINE_NEVER);
}

/* Making queues, and their properties */

static class_spec attributes_class = {
    .name = "dispatch_queue_attr_t", .is_protocol = true, .size = sizeof(ns_object)};

static dispatch_queue *global_queue, *main_queue;
static dispatch_queue_attr_t concurrent;

static dispatch_queue *new_queue(const char *label, int kind) {
    dispatch_queue *queue = object_new(&dispatch_queue_class);
    queue->label = duplicate(label, strlen(label) + 1);
    queue->kind = kind;
    STAILQ_INIT(&queue->waiting);
    return queue;
}

__attribute__((constructor)) static void make_shared_objects(void) {
    object_make_immortal(global_queue = new_queue("com.apple.root.default-qos", GLOBAL));
    object_make_immortal(main_queue = new_queue("com.apple.main-thread", MAIN));
    object_make_immortal(concurrent = object_new(&attributes_class));
}

dispatch_queue_attr_t foil_dispatch_concurrent(void) {
    return concurrent;
}

dispatch_queue_attr_t dispatch_queue_attr_make_with_qos_class(dispatch_queue_attr_t attributes,
                                                              IGNORED dispatch_qos_class_t quality,
                                                              IGNORED int priority) {
    return attributes;
}

dispatch_queue *dispatch_queue_create(const char *label, dispatch_queue_attr_t attributes) {
    return new_queue(label != NULL ? label : "", attributes == concurrent ? CONCURRENT : SERIAL);
}

dispatch_queue *dispatch_get_global_queue(IGNORED intptr_t priority, IGNORED uintptr_t flags) {
    return global_queue;
}

dispatch_queue *dispatch_get_main_queue(void) {
    return main_queue;
}

const char *dispatch_queue_get_label(dispatch_queue *queue) {
    if (queue == NULL && innermost != NULL)
        queue = innermost->job->queue;
    else if (queue == NULL)
        queue = gettid() == getpid() ? main_queue : global_queue;
    return queue->label;
}

/* A suspended queue is kept alive, with its jobs. */
void dispatch_suspend(void *queue) {
    DISPATCH_REQUIRE(queue, dispatch_queue_class);
    pthread_mutex_lock(&lock);
    ((dispatch_queue *)object_retain(queue))->suspensions += queue != global_queue;
    pthread_mutex_unlock(&lock);
}

void dispatch_resume(void *queue) {
    DISPATCH_REQUIRE(queue, dispatch_queue_class);
    pthread_mutex_lock(&lock);
    if (queue != global_queue && ((dispatch_queue *)queue)->suspensions-- == 0)
        fatal("dispatch_resume: the queue is not suspended");
    advance(queue, NULL);
    pthread_mutex_unlock(&lock);
    object_release(queue);
}

static specific *find_specific(const dispatch_queue *queue, const void *key) {
    for (size_t i = 0; i < queue->specific_count; i++)
        if (queue->specifics[i].key == key)
            return &queue->specifics[i];
    return NULL;
}

static void destroy_specific(specific value) {
    if (value.destructor != NULL && value.context != NULL)
        value.destructor(value.context);
}

void dispatch_queue_set_specific(dispatch_queue *queue, const void *key, void *context,
                                 dispatch_function_t destructor) {
    DISPATCH_REQUIRE(queue, dispatch_queue_class);
    pthread_mutex_lock(&lock);
    specific *slot = find_specific(queue, key);
    const specific previous = slot != NULL ? *slot : (specific){0};
    if (slot == NULL) {
        queue->specifics = grow_by_one(queue->specifics, queue->specific_count, sizeof *slot);
        slot = &queue->specifics[queue->specific_count++];
    }
    *slot = (specific){key, context, destructor};
    pthread_mutex_unlock(&lock);
    destroy_specific(previous);
}

void *dispatch_queue_get_specific(dispatch_queue *queue, const void *key) {
    DISPATCH_REQUIRE(queue, dispatch_queue_class);
    pthread_mutex_lock(&lock);
    const specific *slot = find_specific(queue, key);
    void *context = slot != NULL ? slot->context : NULL;
    pthread_mutex_unlock(&lock);
    return context;
}

void *dispatch_get_specific(const void *key) {
    if (innermost != NULL)
        return dispatch_queue_get_specific(innermost->job->queue, key);
    return gettid() == getpid() ? dispatch_queue_get_specific(main_queue, key) : NULL;
}

static void destroy(void *object) {
    dispatch_queue *self = object;
    for (size_t i = 0; i < self->specific_count; i++)
        destroy_specific(self->specifics[i]);
    free(self->specifics);
    free(self->label);
}

class_spec dispatch_queue_class = {
    .name = "dispatch_queue_t",
    .is_protocol = true,
    .size = sizeof(dispatch_queue),
    .destroy = destroy,
};
