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
    size_t *checkpoints; /* values of `acquired_count` */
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

/* Finds the calling thread's pool for the call's device, and keeps it in the call. */
foil_status call_pool(array_call *call);

#endif
