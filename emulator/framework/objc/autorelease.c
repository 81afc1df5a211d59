#include "emulator/framework/objc/autorelease.h"

#include "emulator/framework/objc/validation.h"

#include <stdlib.h>

typedef struct autorelease_pool {
    ns_object base;
    struct autorelease_pool *outer;
    const void **objects;
    size_t count;
} autorelease_pool;

static _Thread_local autorelease_pool *innermost;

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
    REQUIRE_KIND(object, ns_object_class);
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
    .methods =
        (const method_spec[]){
            METHOD("drain", "v@:", drain),
            METHOD("addObject:", "v@:@", add_object),
            METHOD("retain", "@@:", refuse_to_keep),
            METHOD("autorelease", "@@:", refuse_to_keep),
            {0},
        },
};
