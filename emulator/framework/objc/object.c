/* The life of an instance: allocation, reference counting, copying and deallocation. A deallocated
 * instance stays for a while as a zombie, so that a late message or release names its class. */
#include "emulator/framework/objc/class.h"
#include "emulator/framework/objc/validation.h"

#include <Block.h>
#include <stdlib.h>
#include <string.h>

#define IMMORTAL INT64_MAX
/* Far from zero, so that a dealloc method may retain and release its object. */
#define DEALLOCATING (INT64_MIN / 2)

enum { QUARANTINE_SIZE = 8192 };
static _Atomic(ns_object *) quarantine[QUARANTINE_SIZE];
static atomic_size_t quarantine_cursor;
struct objc_class zombie_class;

static atomic_int_fast64_t live_objects;

int64_t object_count(void) {
    return atomic_load(&live_objects);
}

void *must_have(void *memory) {
    if (memory == NULL)
        fatal("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size) {
    return must_have(calloc(count > 0 ? count : 1, size > 0 ? size : 1));
}

void *duplicate(const void *bytes, size_t size) {
    void *copy = allocate(size, 1);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

void *grow_by_one(void *items, size_t count, size_t size) {
    const bool full = (count & (count - 1)) == 0;
    return full ? must_have(realloc(items, (count > 0 ? 2 * count : 1) * size)) : items;
}

bool object_is_deallocated(const void *object) {
    return object != NULL && isa_of(object) == &zombie_class;
}

const char *class_name_of(const void *object) {
    Class cls = object_is_deallocated(object) ? ((const ns_object *)object)->former_class
                                              : isa_of(object)->state->instance_class;
    return cls->state->is_built_in ? cls->state->spec->name : cls->state->name;
}

bool object_is(const void *object, const class_spec *spec) {
    const class_spec *ancestor = object != NULL ? isa_of(object)->state->spec : NULL;
    while (ancestor != NULL && ancestor != spec)
        ancestor = ancestor->super;
    return ancestor != NULL;
}

static ns_object *instantiate(Class cls) {
    ns_object *object = allocate(1, cls->state->instance_size);
    object->isa = cls;
    atomic_init(&object->references, 1);
    atomic_fetch_add(&live_objects, 1);
    return object;
}

/* Foil's own classes set their defaults in one step, at the lowest that has any. */
static void construct(ns_object *object, Class cls) {
    const class_state *state = cls->state;
    if (state->is_built_in && state->spec->set_defaults != NULL)
        state->spec->set_defaults(object);
    else if (cls->superclass != Nil)
        construct(object, cls->superclass);
    if (state->constructor != NULL)
        ((id(*)(void *, SEL))state->constructor->function)(object, state->constructor->selector);
}

void *object_alloc(Class cls) {
    ns_object *object = instantiate(cls);
    construct(object, cls);
    return object;
}

void *object_new(const class_spec *spec) {
    return object_alloc(class_register(spec));
}

static void **owned_field(ns_object *object, const class_spec *spec, size_t index) {
    return (void **)((char *)object + spec->owned_fields[index]);
}

void object_dispose_instance(ns_object *object) {
    Class cls = object->isa;
    for (; !cls->state->is_built_in; cls = cls->superclass) {
        Method destructor = cls->state->destructor;
        if (destructor != NULL)
            ((void (*)(void *, SEL))destructor->function)(object, destructor->selector);
    }
    for (const class_spec *spec = cls->state->spec; spec != NULL; spec = spec->super) {
        if (spec->destroy != NULL)
            spec->destroy(object);
        for (size_t i = 0; i < spec->owned_field_count; i++)
            object_release(*owned_field(object, spec, i));
    }
    objc_removeAssociatedObjects((id)object);
    weak_references_clear(object);
    object->former_class = object->isa;
    object->isa = &zombie_class;
    free(atomic_exchange(&quarantine[atomic_fetch_add(&quarantine_cursor, 1) % QUARANTINE_SIZE],
                         object));
    atomic_fetch_sub(&live_objects, 1);
}

void object_make_immortal(void *object) {
    if (isa_of(object)->state->counting == COUNTED_IN_HEADER &&
        atomic_exchange(&((ns_object *)object)->references, IMMORTAL) != IMMORTAL)
        atomic_fetch_sub(&live_objects, 1);
}

/* The count that is to change, or NULL if the object has none. */
static atomic_int_fast64_t *count_of(const void *object) {
    if (object_is_deallocated(object))
        fatal("a %s was deallocated while still in use: it was released once too often",
              class_name_of(object));
    if (isa_of(object)->state->counting == NOT_COUNTED)
        return NULL;
    atomic_int_fast64_t *count = &((ns_object *)object)->references;
    return atomic_load_explicit(count, memory_order_relaxed) == IMMORTAL ? NULL : count;
}

void header_retain(const void *object) {
    atomic_int_fast64_t *count = count_of(object);
    if (count != NULL)
        atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

void header_release(const void *object) {
    atomic_int_fast64_t *count = count_of(object);
    if (count == NULL || atomic_fetch_sub_explicit(count, 1, memory_order_acq_rel) != 1)
        return;
    atomic_store_explicit(count, DEALLOCATING, memory_order_relaxed);
    weak_references_clear(object);
    SEL dealloc = SELECTOR("dealloc");
    ((void (*)(const void *, SEL))objc_msg_lookup((id)object, dealloc))(object, dealloc);
}

uint64_t header_count(const void *object) {
    atomic_int_fast64_t *count = count_of(object);
    return count != NULL ? (uint64_t)atomic_load(count) : UINT64_MAX;
}

static counting counting_of(const void *object) {
    return object != NULL ? isa_of(object)->state->counting : NOT_COUNTED;
}

void *object_retain(const void *object) {
    switch (counting_of(object)) {
    case COUNTED_IN_HEADER: header_retain(object); break;
    case COUNTED_BY_MESSAGE: return message_send(object, SELECTOR("retain"), NULL);
    case COUNTED_AS_BLOCK: return _Block_copy(object);
    case NOT_COUNTED: break;
    }
    return (void *)object;
}

void object_release(const void *object) {
    switch (counting_of(object)) {
    case COUNTED_IN_HEADER: header_release(object); break;
    case COUNTED_BY_MESSAGE: (void)message_send(object, SELECTOR("release"), NULL); break;
    case COUNTED_AS_BLOCK: _Block_release(object); break;
    case NOT_COUNTED: break;
    }
}

bool object_try_retain(const void *object) {
    if (counting_of(object) == COUNTED_AS_BLOCK)
        return block_try_retain(object);
    atomic_int_fast64_t *count = object_is(object, &ns_object_class) ? count_of(object) : NULL;
    int_fast64_t seen = count != NULL ? atomic_load(count) : 0;
    while (seen > 0 && !atomic_compare_exchange_weak(count, &seen, seen + 1))
        continue;
    return count == NULL || seen > 0;
}

void object_undo_try_retain(const void *object) {
    if (counting_of(object) == COUNTED_AS_BLOCK)
        _Block_release(object);
    else if (object_is(object, &ns_object_class))
        header_release(object);
}

void *object_lend(const void *object) {
    if (counting_of(object) == NOT_COUNTED ||
        (counting_of(object) == COUNTED_IN_HEADER && count_of(object) == NULL))
        return (void *)object;
    return object_autorelease(object_retain(object));
}

void *object_copy_fields(const void *object) {
    const class_spec *spec = isa_of(object)->state->spec;
    ns_object *copy = instantiate(spec->registered);
    memcpy(copy + 1, (const ns_object *)object + 1, spec->size - sizeof *copy);
    for (const class_spec *level = spec; level != NULL; level = level->super)
        for (size_t i = 0; i < level->owned_field_count; i++)
            *owned_field(copy, level, i) = object_clone(*owned_field(copy, level, i));
    if (spec->finish_copy != NULL)
        spec->finish_copy(copy);
    return copy;
}

void *object_clone(const void *object) {
    SEL copy = SELECTOR("copyWithZone:");
    return class_respondsToSelector(object_getClass((id)object), copy)
               ? message_send(object, copy, NULL)
               : object_retain(object);
}

bool object_equals(const void *object, const void *other) {
    if (object == other || object == NULL || other == NULL)
        return object == other;
    typedef bool method_type(const void *, SEL, const void *);
    SEL is_equal = SELECTOR("isEqual:");
    return ((method_type *)objc_msg_lookup((id)object, is_equal))(object, is_equal, other);
}

uint64_t object_hash(const void *object) {
    SEL hash = SELECTOR("hash");
    return ((uint64_t (*)(const void *, SEL))objc_msg_lookup((id)object, hash))(object, hash);
}

/* With no methods, every message to a zombie is unrecognized. */
__attribute__((constructor(101))) static void set_up_zombie_class(void) {
    class_set_up(&zombie_class, Nil, "FoilZombie");
    zombie_class.state->is_built_in = true;
    zombie_class.state->counting = COUNTED_IN_HEADER;
}
