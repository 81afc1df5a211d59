/* Autorelease pools, and the shortcut by which ARC returns an object without using one. */
#include "emulator/framework/objc/entry_points.h"
#include "emulator/framework/objc/validation.h"

#include <stdlib.h>

typedef struct autorelease_pool {
    ns_object base;
    struct autorelease_pool *outer;
    const void **objects;
    size_t count;
} autorelease_pool;

extern class_spec ns_autorelease_pool_class;

static _Thread_local autorelease_pool *innermost;

/* The object that a function has just autoreleased and returned, and where it returned to. */
static _Thread_local struct {
    id object;
    uintptr_t address;
} returned;

static void add(autorelease_pool *pool, const void *object) {
    pool->objects = (const void **)grow_by_one((void *)pool->objects, pool->count, sizeof object);
    pool->objects[pool->count++] = object;
}

/* With no pool the reference leaks, as on a Mac. tinygrad counts on it, and releases it itself. */
void *object_autorelease(const void *object) {
    if (object != NULL && innermost != NULL)
        add(innermost, object);
    return (void *)object;
}

void *pool_push(void) {
    return object_new(&ns_autorelease_pool_class);
}

void *objc_autoreleasePoolPush(void) {
    return pool_push();
}

void objc_autoreleasePoolPop(void *pool) {
    object_release(pool);
}

id autorelease_return_to(const void *address, id object) {
    returned.object = object;
    returned.address = (uintptr_t)address;
    return object_autorelease(object);
}

/* A function jumps here as its last act, so the return address is in its caller. */
id objc_autoreleaseReturnValue(id object) {
    return autorelease_return_to(__builtin_return_address(0), object);
}

id objc_retainAutoreleaseReturnValue(id object) {
    return autorelease_return_to(__builtin_return_address(0), object_retain(object));
}

/* Takes the pool's reference back, but only for the call that directly follows the return: any
 * other caller may be counting on the pool. So under ARC an object dies when it does on a Mac. */
static bool claim(const void *address, id object) {
    enum { MOVE_AND_CALL_SIZE = 12 };
    const bool is_claimed = object != nil && returned.object == object &&
                            (uintptr_t)address - returned.address <= MOVE_AND_CALL_SIZE;
    returned.object = nil;
    if (is_claimed && innermost != NULL)
        innermost->count--;
    return is_claimed;
}

id objc_retainAutoreleasedReturnValue(id object) {
    return claim(__builtin_return_address(0), object) ? object : object_retain(object);
}

id objc_unsafeClaimAutoreleasedReturnValue(id object) {
    if (claim(__builtin_return_address(0), object))
        object_release(object);
    return object;
}

static void push(void *object) {
    autorelease_pool *self = object;
    self->outer = innermost;
    innermost = self;
}

static void pop(void *object) {
    autorelease_pool *self = object;
    const autorelease_pool *open = innermost;
    while (open != NULL && open != self)
        open = open->outer;
    if (open == NULL)
        fatal("an NSAutoreleasePool must be drained on the thread that created it");
    /* Releasing an object can autorelease others, or leave a pool open. */
    while (innermost != self || self->count > 0)
        object_release(innermost != self ? innermost : self->objects[--self->count]);
    innermost = self->outer;
    free((void *)self->objects);
}

static void drain(RECEIVER(autorelease_pool)) {
    object_release(self);
}

static void add_object(RECEIVER(autorelease_pool), const void *object) {
    add(self, object);
}

static void *refuse_to_keep(RECEIVER(autorelease_pool)) {
    fail_assertion(self, cmd, "a pool cannot be retained or autoreleased");
}

class_spec ns_autorelease_pool_class = {
    .name = "NSAutoreleasePool",
    .size = sizeof(autorelease_pool),
    .set_defaults = push,
    .destroy = pop,
};

#include "methods/objc/autorelease.inc"
