/* A pool of threads, which start when they are first needed. A device has one whose threads join
 * launches, and one whose threads wait for builds. */
#ifndef FOIL_DEVICE_POOL_H
#define FOIL_DEVICE_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct thread_pool thread_pool;

/* The caller sets the first two fields. */
typedef struct pool_job {
    void (*work)(void *context);
    void *context;
    bool is_detached;
    int places;        /* for more threads */
    atomic_int active; /* threads inside `work` */
    TAILQ_ENTRY(pool_job) link;
} pool_job;

/* NULL when memory runs out. */
thread_pool *pool_create(int thread_limit);

/* Detached jobs that are left still run. Accepts NULL. */
void pool_destroy(thread_pool *pool);

/* Invites up to `places` threads to share a job. The invitation lapses once one of them returns,
 * which means that no work is left to take. False if the pool has no thread and can start none. */
bool pool_invite(thread_pool *pool, pool_job *job, int places);

/* One of these follows each invitation. The first withdraws it, and the second waits for it to
 * lapse. Both return once no thread is inside the job. */
void pool_withdraw(thread_pool *pool, pool_job *job);
void pool_await(thread_pool *pool, pool_job *job);

/* Has one thread run a job, which may free itself. */
void pool_detach(thread_pool *pool, pool_job *job);

#endif
