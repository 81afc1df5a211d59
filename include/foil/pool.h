/* Pools: temporary arrays that cost no allocation once warm.
 *
 * Each thread has one pool for each device, which only that thread may use. For each element type
 * it keeps a stack of slots, whose buffers grow as needed. */
#ifndef FOIL_POOL_H
#define FOIL_POOL_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

typedef struct foil_pool foil_pool;

/* The calling thread's pool. It is borrowed, and ends with the thread or the device. */
foil_status foil_pool_get(foil_device *device, foil_pool **pool);

/* A dense, uninitialised array, in the default storage mode. The pool owns the handle, which
 * cannot be resized. After its rewind, using it or a view of it is an error, until the pool hands
 * out the same handle again. */
foil_status foil_pool_acquire(foil_pool *pool, foil_type type, foil_shape shape,
                              foil_array **array);

/* These nest. A rewind takes back what was acquired since the latest checkpoint, or everything if
 * there is none, and poisons it while the device makes checks. */
foil_status foil_pool_checkpoint(foil_pool *pool);
foil_status foil_pool_rewind(foil_pool *pool);

/* Takes back everything and forgets the checkpoints, but keeps the buffers. */
foil_status foil_pool_reset(foil_pool *pool);

/* Frees the buffers that are not in use, and those that the thread's array operations keep for
 * their own temporaries. `bytes` may be NULL, or receives how much that was. */
foil_status foil_pool_trim(foil_pool *pool, int64_t *bytes);

typedef struct foil_pool_stats {
    int64_t slots;    /* that have a buffer */
    int64_t active;   /* acquired, and not yet taken back */
    int64_t elements; /* that the buffers could hold */
    int64_t bytes;
    int64_t reserved[4];
} foil_pool_stats;

/* For one type, or for all if `type` is 0. */
foil_status foil_pool_get_stats(const foil_pool *pool, foil_type type, foil_pool_stats *stats);

typedef struct foil_pool_scope {
    foil_pool *pool; /* NULL if there was an error, which acquiring then reports */
    int64_t depth;
} foil_pool_scope;

/* A checkpoint, and a rewind to it through any later ones. */
foil_pool_scope foil_pool_enter(foil_device *device);
void foil_pool_leave(const foil_pool_scope *scope);

/* Declares `foil_pool *name`, and rewinds when the enclosing block is left by its end, `return`,
 * `break`, `continue` or `goto`. */
#define FOIL_POOL_SCOPE(name, device)                                                              \
    __attribute__((cleanup(foil_pool_leave))) const foil_pool_scope name##_scope_ =                \
        foil_pool_enter(device);                                                                   \
    foil_pool *const name = name##_scope_.pool

/* A scope that also owns the views made directly in it, and the results of foil_findall and
 * foil_gather_mask. They are then handles like those that the pool hands out. */
foil_pool_scope foil_scope_enter(foil_device *device);

/* A declaration that holds such a scope until the enclosing block is left. */
#define FOIL_ARRAY_SCOPE(device)                                                                   \
    __attribute__((cleanup(foil_pool_leave), unused)) const foil_pool_scope FOIL_UNIQUE_(          \
        __LINE__) = foil_scope_enter(device)

FOIL_END_DECLS

#endif
