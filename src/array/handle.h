/* The handle behind foil_array. */
#ifndef FOIL_ARRAY_HANDLE_H
#define FOIL_ARRAY_HANDLE_H

#include "array/call.h"

#include <stdatomic.h>

/* Shared by a pool's slot and the views of its arrays. Each rewind starts a new generation. */
typedef struct {
    atomic_int_fast64_t references;
    atomic_uint_fast64_t generation;
} array_lease;

void lease_release(array_lease *lease);

struct foil_array {
    atomic_int_fast64_t references;
    array_span span; /* holds a reference to the buffer, unless it is a pool's slot */
    array_lease *lease;
    uint64_t generation;
    bool is_pool_handle;
    int64_t
        capacity; /* the elements that it may grow to in place; 0 if the memory is not its own */
};

/* In place of `references`, it marks a destination, which has none of the other members. */
enum { NOT_AN_ARRAY = -1 };

static inline bool array_is_destination(const foil_array *array) {
    return atomic_load((const atomic_int_fast64_t *)array) == NOT_AN_ARRAY;
}

/* A scope's view loses its buffer when the scope ends. */
static inline bool array_is_stale(const foil_array *array) {
    return !array->span.buffer ||
           (array->lease && atomic_load(&array->lease->generation) != array->generation);
}

/* Fills in a handle, with references to the buffer and to the lease of `parent`, if that has one.
 */
void array_begin(foil_array *array, const array_span *span, const foil_array *parent);
void array_end(foil_array *array);

/* A new handle. `parent` is the array that it is a view of, or NULL. */
foil_status array_from_span(const array_span *span, const foil_array *parent, foil_array **array);

/* A dense, uninitialised array on the call's device. */
foil_status array_allocate(array_call *call, array_type type, const array_shape *shape,
                           foil_storage storage, const char *label, foil_array **array);

/* Passes `status` on, and releases and clears `*array` if it is a failure. */
foil_status array_keep_if(foil_status status, foil_array **array);

#endif
