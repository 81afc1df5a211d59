/* NSCache: a dictionary that any thread may use, and that does not copy its keys. A cache may evict
 * what it likes, and this one evicts nothing. */
#include "emulator/framework/foundation/foundation.h"

typedef struct {
    ns_object base;
    ns_string *name;
    ns_dictionary *entries;
    uint64_t count_limit, cost_limit;
    pthread_mutex_t lock; /* recursive, since a value's dealloc may use the cache */
} ns_cache;

static void *get(RECEIVER(ns_cache), const void *key) {
    pthread_mutex_lock(&self->lock);
    void *object = object_lend(dictionary_get(self->entries, key));
    pthread_mutex_unlock(&self->lock);
    return object;
}

static void put(RECEIVER(ns_cache), const void *object, const void *key, IGNORED uint64_t cost) {
    pthread_mutex_lock(&self->lock);
    dictionary_set(self->entries, key, object);
    pthread_mutex_unlock(&self->lock);
}

/* For the methods that a mutable dictionary has by the same name. */
static void pass_on(RECEIVER(ns_cache), const void *argument) {
    pthread_mutex_lock(&self->lock);
    (void)message_send(self->entries, cmd, argument);
    pthread_mutex_unlock(&self->lock);
}

static void set_defaults(void *object) {
    ns_cache *self = object;
    self->entries = object_new(&ns_mutable_dictionary_class);
    self->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void destroy(void *object) {
    ns_cache *self = object;
    object_release(self->entries);
    pthread_mutex_destroy(&self->lock);
}

class_spec ns_cache_class = {
    .name = "NSCache", .size = sizeof(ns_cache), .set_defaults = set_defaults, .destroy = destroy};

#include "methods/foundation/cache.inc"
