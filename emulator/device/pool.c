/* Jobs wait in one queue until their places are taken. A thread with nothing to do spins briefly
 * before it sleeps, because launches come in runs and waking a thread costs more than a small one.
 */
#include "emulator/device/pool.h"

#include "core/thread.h"

#include <stdlib.h>

enum { IDLE_SPINS = 50000 }; /* about as long as it takes to wake a sleeping thread */

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t invited, left;
    TAILQ_HEAD(, pool_job) jobs;
    atomic_int places; /* of all jobs together */
    int idle, thread_count, thread_limit;
    bool is_stopping;
    pthread_t threads[];
};

thread_pool *pool_create(int thread_limit) {
    thread_pool *pool = calloc(1, sizeof *pool + (size_t)thread_limit * sizeof *pool->threads);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->invited, NULL);
    pthread_cond_init(&pool->left, NULL);
    TAILQ_INIT(&pool->jobs);
    pool->thread_limit = thread_limit;
    return pool;
}

/* The next three are called with the lock held. */

static void take_places(thread_pool *pool, pool_job *job, int count) {
    job->places -= count;
    pool->places -= count;
    if (count > 0 && job->places == 0)
        TAILQ_REMOVE(&pool->jobs, job, link);
}

static void run_first_job(thread_pool *pool) {
    pool_job *job = TAILQ_FIRST(&pool->jobs);
    const bool is_detached = job->is_detached;
    take_places(pool, job, 1);
    job->active++;
    pool->idle--;
    pthread_mutex_unlock(&pool->lock);
    job->work(job->context);
    pthread_mutex_lock(&pool->lock);
    pool->idle++;
    if (is_detached)
        return;
    take_places(pool, job, job->places);
    if (--job->active == 0)
        pthread_cond_broadcast(&pool->left);
}

static void spin_while(thread_pool *pool, const atomic_int *count, bool is_zero) {
    pthread_mutex_unlock(&pool->lock);
    int spins = IDLE_SPINS;
    while (spins > 0 && (atomic_load_explicit(count, memory_order_relaxed) == 0) == is_zero)
        spins--;
    pthread_mutex_lock(&pool->lock);
}

static void *serve(void *context) {
    thread_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (pool->places > 0 || !pool->is_stopping) {
        if (pool->places == 0)
            spin_while(pool, &pool->places, true);
        if (pool->places > 0)
            run_first_job(pool);
        else if (!pool->is_stopping)
            pthread_cond_wait(&pool->invited, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool post(thread_pool *pool, pool_job *job, int places) {
    pthread_mutex_lock(&pool->lock);
    job->places = places;
    pool->places += places;
    TAILQ_INSERT_TAIL(&pool->jobs, job, link);
    while (pool->idle < pool->places && pool->thread_count < pool->thread_limit &&
           core_start_thread(&pool->threads[pool->thread_count], serve, pool)) {
        pool->thread_count++;
        pool->idle++;
    }
    const bool has_threads = pool->thread_count > 0;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < places; i++)
        pthread_cond_signal(&pool->invited);
    return has_threads;
}

bool pool_invite(thread_pool *pool, pool_job *job, int places) {
    return post(pool, job, places);
}

void pool_detach(thread_pool *pool, pool_job *job) {
    job->is_detached = true;
    post(pool, job, 1);
}

static void finish(thread_pool *pool, pool_job *job, bool withdraws) {
    pthread_mutex_lock(&pool->lock);
    if (withdraws)
        take_places(pool, job, job->places);
    if (job->active > 0)
        spin_while(pool, &job->active, false);
    while (job->places > 0 || job->active > 0)
        pthread_cond_wait(&pool->left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_withdraw(thread_pool *pool, pool_job *job) {
    finish(pool, job, true);
}

void pool_await(thread_pool *pool, pool_job *job) {
    finish(pool, job, false);
}

void pool_destroy(thread_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->invited);
    pthread_mutex_unlock(&pool->lock);
    serve(pool); /* in case no thread could be started */
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->left);
    pthread_cond_destroy(&pool->invited);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
