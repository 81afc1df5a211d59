/* Classes as the runtime sees them. The first five words of one are Apple's ABI, which clang emits
 * for -fobjc-runtime=macosx. All that the runtime adds hangs from the fourth. */
#ifndef FOIL_FRAMEWORK_CLASS_H
#define FOIL_FRAMEWORK_CLASS_H

#include "emulator/framework/objc/object.h"

#include <pthread.h>

/* msg_send.S knows the layout of these two, and of a class's first three words. */
struct objc_method {
    SEL selector;
    const char *types;
    _Atomic(IMP) function;
};

/* An open-addressed table by selector, at most half full. It is read with no lock, so a full or
 * stale one is replaced and never freed. */
typedef struct method_cache {
    uint64_t mask; /* of a byte offset into `slots` */
    size_t count;
    struct method_cache *retired;
    _Atomic(Method) slots[];
} method_cache;

extern method_cache empty_cache __asm__("_objc_empty_cache");

/* How a class's instances are retained and released. */
typedef enum {
    COUNTED_IN_HEADER,  /* ns_object.references */
    COUNTED_BY_MESSAGE, /* the class overrides retain, release or autorelease */
    COUNTED_AS_BLOCK,
    NOT_COUNTED,
} counting;

typedef struct class_state {
    const char *name;
    const class_spec *spec; /* of the nearest class of Foil's at or above this one */
    Class instance_class;   /* this class, or the one whose metaclass it is */
    size_t instance_size;
    counting counting;
    bool is_built_in;               /* `spec` describes this very class */
    bool is_missing;                /* it stands in for a class that Foil lacks */
    Method constructor, destructor; /* the compiler's, for this class's own variables */
    /* The runtime's lock guards the rest. */
    Method *methods;
    const char **protocols;
    size_t method_count, protocol_count;
    method_cache *retired_caches;
    enum { NOT_INITIALIZED, INITIALIZING, INITIALIZED } initialization;
    pthread_t initializer;
    bool is_loaded, was_reported_missing;
} class_state;

struct objc_class {
    Class isa, superclass;
    _Atomic(method_cache *) cache;
    class_state *state;
    const struct compiled_class *compiled;
};

/* Guards the tables of classes and their methods. No code of the program's runs under it. */
extern pthread_mutex_t runtime_lock;

static inline Class isa_of(const void *object) {
    return ((const struct objc_object *)object)->isa;
}

/* Gives a class and its metaclass their state, below `superclass`. */
void class_set_up(Class cls, Class superclass, const char *name);
/* Makes a class known by name. False if the name is taken. */
bool class_publish(Class cls);
/* Adds a method that hides any earlier one for the selector. */
void class_define(Class cls, SEL selector, IMP function, const char *types);
/* Lets objc_getProtocol find the object, unless the name has one already. */
void protocol_publish(const char *name, void *object);
void class_adopt(Class cls, const char *protocol);
bool class_descends_from(Class cls, Class ancestor);

/* These two need the runtime's lock. */
Method class_find_method(Class cls, SEL selector);
void cache_forget(Class cls);

extern class_spec protocol_class;
/* Of deallocated instances. */
extern struct objc_class zombie_class;

/* What the last release does before it sends dealloc, and what NSObject's dealloc does. */
void weak_references_clear(const void *object);
void object_dispose_instance(ns_object *object);

/* Counting for COUNTED_IN_HEADER, whatever the class says. */
void header_retain(const void *object);
void header_release(const void *object);
uint64_t header_count(const void *object);

/* Each is false if the object is being deallocated. */
bool object_try_retain(const void *object);
bool block_try_retain(const void *heap_block);
/* Gives such a reference back, bypassing the class's own release as that bypassed its retain. */
void object_undo_try_retain(const void *object);

#endif
