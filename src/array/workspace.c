#include "array/workspace.h"
#include "core/extension.h"
#include "core/process.h"
#include "support/grow.h"

#include <stdlib.h>

typedef struct device_workspace {
    pipeline_cache *pipelines;
    foil_pool *pools;
} device_workspace;

/* A pool is emptied by whichever ends first, its device or its thread, and freed by its thread. */
static core_shared lifetime_lock = {CORE_SHARED};
static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t thread_pools;
static bool has_key;

foil_status stack_push(slot_stack *stack, foil_device *device, foil_storage storage, int64_t length,
                       pool_slot **slot) {
    if (stack->active == stack->count) {
        if (!GROW(stack->slots, stack->capacity, stack->count + 1))
            return core_out_of_memory();
        stack->slots[stack->count++] = (pool_slot){0};
    }
    pool_slot *next = &stack->slots[stack->active];
    const int64_t held =
        foil_buffer_storage(next->buffer) == storage ? foil_buffer_length(next->buffer) : 0;
    if (held < length) {
        foil_buffer_release(next->buffer);
        /* Growing by half keeps a slowly rising demand from allocating every time. */
        foil_buffer_desc desc = {
            .length = larger(length, held + (held / 2)), .storage = storage, .label = "pool"};
        if (foil_buffer_create(device, &desc, &next->buffer) != FOIL_OK) {
            desc.length = length;
            TRY(foil_buffer_create(device, &desc, &next->buffer));
        }
    }
    next->used = length;
    stack->active++;
    *slot = next;
    return FOIL_OK;
}

int64_t stack_trim(slot_stack *stack, int64_t longest) {
    int64_t freed = 0;
    for (size_t i = stack->active; i < stack->count; i++) {
        const int64_t length = foil_buffer_length(stack->slots[i].buffer);
        if (length > longest) {
            foil_buffer_release(stack->slots[i].buffer);
            stack->slots[i].buffer = NULL;
            freed += length;
        }
    }
    return freed;
}

static void stack_destroy(slot_stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        pool_slot *slot = &stack->slots[i];
        if (slot->lease)
            atomic_fetch_add(&slot->lease->generation, 1);
        lease_release(slot->lease);
        foil_buffer_release(slot->buffer);
        for (int rank = 0; rank <= FOIL_MAX_RANK; rank++)
            free(slot->handles[rank]);
    }
    free(stack->slots);
}

slot_stack *pool_nth_stack(foil_pool *pool, size_t n) {
    const size_t fixed = FOIL_COUNT(pool->numbers);
    if (n < fixed)
        return &pool->numbers[n];
    return n - fixed < pool->other_count ? &pool->others[n - fixed] : NULL;
}

/* Needs the lifetime lock. */
static void pool_empty(foil_pool *pool) {
    foil_pool **link = &pool->home->pools;
    while (*link != pool)
        link = &(*link)->next_of_device;
    *link = pool->next_of_device;
    for (size_t n = 0; pool_nth_stack(pool, n); n++)
        stack_destroy(pool_nth_stack(pool, n));
    stack_destroy(&pool->scratch);
    stack_destroy(&pool->readback);
    for (size_t n = 0; n < pool->views_made; n++) {
        array_end(pool->views[n]);
        free(pool->views[n]);
    }
    void *lists[] = {pool->others,   pool->acquired, pool->checkpoints, pool->inputs,
                     pool->operands, pool->table,    pool->declared,    pool->views};
    for (int64_t i = 0; i < FOIL_COUNT(lists); i++)
        free(lists[i]);
    text_free(&pool->layouts);
    atomic_store(&pool->device, NULL);
}

static void end_thread(void *pools) {
    core_shared_lock(&lifetime_lock);
    for (foil_pool *pool = pools, *next; pool; pool = next) {
        next = pool->next_of_thread;
        if (atomic_load(&pool->device))
            pool_empty(pool);
        free(pool);
    }
    core_shared_unlock(&lifetime_lock);
}

static void make_key(void) {
    has_key = pthread_key_create(&thread_pools, end_thread) == 0;
}

static foil_status create_workspace(foil_device *device, void **state) {
    (void)device;
    device_workspace *workspace = calloc(1, sizeof *workspace);
    if (!workspace || !(workspace->pipelines = pipelines_create())) {
        free(workspace);
        return core_out_of_memory();
    }
    *state = workspace;
    return FOIL_OK;
}

static void destroy_workspace(void *state) {
    device_workspace *workspace = state;
    core_shared_lock(&lifetime_lock);
    while (workspace->pools)
        pool_empty(workspace->pools);
    core_shared_unlock(&lifetime_lock);
    pipelines_destroy(workspace->pipelines);
    free(workspace);
}

static const core_extension workspace_extension = {create_workspace, destroy_workspace};

/* Takes over a pool whose device has closed, if the thread has one. */
static foil_status add_pool(foil_device *device, foil_pool *vacant, foil_pool **added) {
    void *state;
    TRY(core_device_extension(device, &workspace_extension, &state));
    device_workspace *workspace = state;
    foil_pool *next = vacant ? vacant->next_of_thread : pthread_getspecific(thread_pools);
    foil_pool *pool = vacant ? vacant : malloc(sizeof *pool);
    if (!pool || (!vacant && pthread_setspecific(thread_pools, pool) != 0)) {
        free(pool);
        return core_out_of_memory();
    }
    core_shared_lock(&lifetime_lock);
    *pool = (foil_pool){.device = device,
                        .owner = pthread_self(),
                        .pipelines = workspace->pipelines,
                        .next_of_thread = next,
                        .next_of_device = workspace->pools,
                        .home = workspace};
    workspace->pools = *added = pool;
    core_shared_unlock(&lifetime_lock);
    return FOIL_OK;
}

foil_pool *pool_of_thread(const foil_device *device) {
    pthread_once(&key_once, make_key);
    foil_pool *pool = has_key ? pthread_getspecific(thread_pools) : NULL;
    while (pool && atomic_load(&pool->device) != device)
        pool = pool->next_of_thread;
    return pool;
}

foil_status call_pool(array_call *call) {
    if (call->pool)
        return FOIL_OK;
    foil_pool *pool = pool_of_thread(call->device);
    if (!has_key)
        return core_out_of_memory();
    if (!pool)
        TRY(add_pool(call->device, pool_of_thread(NULL), &pool));
    call->pool = pool;
    call->scratch_mark = pool->scratch.active;
    call->readback_mark = pool->readback.active;
    return FOIL_OK;
}
