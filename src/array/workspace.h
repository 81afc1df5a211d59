/* What the array layer keeps for each device, and for each thread that uses it. */
#ifndef FOIL_ARRAY_WORKSPACE_H
#define FOIL_ARRAY_WORKSPACE_H

#include "array/handle.h"
#include "array/pipelines.h"

#include <pthread.h>

typedef struct {
    foil_buffer *buffer;
    int64_t used; /* bytes, while it is active */
    array_lease *lease;
    foil_array *handles[FOIL_MAX_RANK + 1];
} pool_slot;

/* The first `active` slots are in use. */
typedef struct {
    foil_type type;
    pool_slot *slots;
    size_t active, count, capacity;
} slot_stack;

/* Activates the next slot, with a private or shared buffer of at least `length` bytes. */
foil_status stack_push(slot_stack *stack, foil_device *device, foil_storage storage, int64_t length,
                       pool_slot **slot);

/* Frees the buffers of inactive slots that are longer than `longest`, and gives their bytes. */
int64_t stack_trim(slot_stack *stack, int64_t longest);

typedef struct {
    size_t acquired_count, view_count;
    bool owns_views;
} pool_checkpoint;

struct foil_pool {
    _Atomic(foil_device *) device; /* NULL once that has closed */
    pthread_t owner;
    pipeline_cache *pipelines;
    slot_stack scratch, readback;     /* for the temporaries of array operations */
    slot_stack numbers[FOIL_C64 + 1]; /* by type */
    slot_stack *others;               /* in order of type */
    size_t other_count, other_capacity;
    foil_type *acquired; /* the type of each active array, oldest first */
    size_t acquired_count, acquired_capacity;
    foil_array **views; /* the handles of scopes' views, of which `view_count` are in use */
    size_t view_count, views_made, view_capacity;
    pool_checkpoint *checkpoints;
    size_t checkpoint_count, checkpoint_capacity;
    /* Host memory that calls reuse: the user's inputs, and a launch's operands and arguments. */
    struct array_operand *inputs, *operands;
    size_t input_capacity, operand_capacity;
    int64_t *table;
    size_t table_capacity;
    foil_buffer **declared;
    size_t declared_capacity;
    text_buffer layouts;
    foil_pool *next_of_thread, *next_of_device;
    struct device_workspace *home;
};

/* The stacks of acquired arrays, for n from 0 until it gives NULL. */
slot_stack *pool_nth_stack(foil_pool *pool, size_t n);

/* NULL unless the calling thread has one for this device already. */
foil_pool *pool_of_thread(const foil_device *device);

/* Finds the calling thread's pool for the call's device, and keeps it in the call. */
foil_status call_pool(array_call *call);

/* In pool.c. */

foil_status pool_acquire(array_call *call, foil_pool *pool, array_type type,
                         const array_shape *shape, foil_array **array);

/* These two give a handle that the innermost scope owns if it is a FOIL_ARRAY_SCOPE, and else a new
 * one.
 */
foil_status scope_view(array_call *call, const array_span *span, const foil_array *parent,
                       foil_array **view);
foil_status scope_allocate(array_call *call, array_type type, const array_shape *shape,
                           foil_storage storage, foil_array **array);

#endif
