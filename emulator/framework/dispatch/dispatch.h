/* The little of libdispatch that goes with Metal, and the threads on which handlers run. The
 * functions with libdispatch's names are declared for programs in include/dispatch/dispatch.h. */
#ifndef FOIL_FRAMEWORK_DISPATCH_H
#define FOIL_FRAMEWORK_DISPATCH_H

#include "emulator/framework/objc/block.h"
#include "emulator/framework/objc/validation.h"

#include <pthread.h>

extern class_spec dispatch_data_class, dispatch_queue_class, dispatch_semaphore_class;

void dispatch_retain(void *object);
void dispatch_release(void *object);

typedef struct dispatch_data {
    ns_object base;
    void *bytes;
    size_t size;
} dispatch_data;

dispatch_data *dispatch_data_create(const void *bytes, size_t size, void *queue,
                                    const block *destructor);
size_t dispatch_data_get_size(const dispatch_data *data);

typedef struct dispatch_queue dispatch_queue;

dispatch_queue *dispatch_queue_create(const char *label, const void *attributes);
void dispatch_async(dispatch_queue *queue, const block *work);

/* A job runs inside an autorelease pool, and takes over the caller's reference to its object. */
typedef void job_function(void *object);

/* Runs a job on another thread, after the queue's earlier ones. */
void job_enqueue(dispatch_queue *queue, job_function *function, void *object);
/* Runs a job on a thread of its own. */
void job_spawn(job_function *function, void *object);
/* Runs a job on this thread. */
void job_run(job_function *function, void *object);
bool jobs_pending(dispatch_queue *queue);
/* Waits until no job of the process is running. */
void jobs_settle(void);
bool job_is_running_here(void);

/* Deadlines are nanoseconds on the monotonic clock. */
#define DEADLINE_NEVER UINT64_MAX
uint64_t dispatch_time(uint64_t from, int64_t nanoseconds);
/* As pthread_cond_wait, but gives false once the deadline has passed. */
bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t deadline);

typedef struct dispatch_semaphore dispatch_semaphore;

dispatch_semaphore *dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(dispatch_semaphore *semaphore, uint64_t deadline);
intptr_t dispatch_semaphore_signal(dispatch_semaphore *semaphore);

#endif
