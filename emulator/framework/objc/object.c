/* Reference counting, and NSObject. */
#include "emulator/framework/objc/object.h"

#include "emulator/framework/objc/property.h"
#include "emulator/framework/objc/validation.h"

#include <objc/message.h>
#include <stdlib.h>
#include <string.h>

#define IMMORTAL INT64_MAX

/* Freed instances wait here as zombies, so that a late message names its receiver. */
enum { QUARANTINE_SIZE = 8192 };
static _Atomic(ns_object *) quarantine[QUARANTINE_SIZE];
static atomic_size_t quarantine_cursor;
static Class zombie_class;

static atomic_int_fast64_t live_objects;

static struct {
    const void *isa;
    const class_spec *spec;
} constants;

int64_t object_count(void) {
    return atomic_load(&live_objects);
}

static void *must_have(void *memory) {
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

void class_register_constant(const class_spec *spec, void *alias, size_t alias_size) {
    /* The compiler stores a symbol's address as the isa, so the class itself has to be there. The
     * first look-up installs the dispatch table, which the copy then shares. */
    const size_t size = class_getInstanceSize(object_getClass((id)spec->registered));
    if (size > alias_size)
        fatal("this Objective-C runtime's classes are too large (%zu bytes)", size);
    (void)class_getMethodImplementation(spec->registered, sel_registerName("retain"));
    memcpy(alias, spec->registered, size);
    constants.isa = alias;
    constants.spec = spec;
}

static bool is_constant(const void *object) {
    return object_getClass((id)object) == constants.isa;
}

static const class_spec *spec_of(const void *object) {
    if (class_isMetaClass(object_getClass((id)object)))
        return class_find((Class)object);
    return is_constant(object) ? constants.spec : ((const ns_object *)object)->spec;
}

const char *class_name_of(const void *object) {
    const class_spec *spec = spec_of(object);
    return spec != NULL ? spec->name : object_getClassName((id)object);
}

bool object_is_deallocated(const void *object) {
    return zombie_class != Nil && object_getClass((id)object) == zombie_class;
}

bool object_is(const void *object, const class_spec *spec) {
    if (object == NULL || object_is_deallocated(object))
        return false;
    const class_spec *ancestor = spec_of(object);
    while (ancestor != NULL && ancestor != spec)
        ancestor = ancestor->super;
    return ancestor != NULL;
}

static ns_object *instantiate(const class_spec *spec) {
    ns_object *object = allocate(1, spec->size);
    object->isa = spec->registered;
    object->spec = spec;
    atomic_init(&object->references, 1);
    atomic_fetch_add(&live_objects, 1);
    return object;
}

void *object_new(const class_spec *spec) {
    ns_object *object = instantiate(spec);
    if (spec->set_defaults != NULL)
        spec->set_defaults(object);
    return object;
}

void object_make_immortal(void *object) {
    atomic_store(&((ns_object *)object)->references, IMMORTAL);
    atomic_fetch_sub(&live_objects, 1);
}

/* The instance whose count is to change, or NULL if it has none. */
static ns_object *counted(const void *object) {
    if (object == NULL || is_constant(object))
        return NULL;
    if (object_is_deallocated(object)) {
        fatal("a %s was deallocated while still in use: it was released once too often",
              class_name_of(object));
    }
    ns_object *instance = (ns_object *)object;
    return atomic_load(&instance->references) == IMMORTAL ? NULL : instance;
}

void *object_retain(const void *object) {
    ns_object *instance = counted(object);
    if (instance != NULL)
        atomic_fetch_add(&instance->references, 1);
    return (void *)object;
}

static void deallocate(ns_object *object) {
    for (const class_spec *spec = object->spec; spec != NULL; spec = spec->super) {
        if (spec->destroy != NULL)
            spec->destroy(object);
        properties_release(spec, object);
    }
    object->isa = zombie_class;
    free(atomic_exchange(&quarantine[atomic_fetch_add(&quarantine_cursor, 1) % QUARANTINE_SIZE],
                         object));
    atomic_fetch_sub(&live_objects, 1);
}

void object_release(const void *object) {
    ns_object *instance = counted(object);
    if (instance != NULL && atomic_fetch_sub(&instance->references, 1) == 1)
        deallocate(instance);
}

void *object_lend(const void *object) {
    return counted(object) != NULL ? object_autorelease(object_retain(object)) : (void *)object;
}

void *object_clone(const void *object) {
    if (counted(object) == NULL || !spec_of(object)->is_mutable)
        return object_retain(object);
    const class_spec *spec = spec_of(object);
    ns_object *copy = instantiate(spec);
    memcpy(copy + 1, (const ns_object *)object + 1, spec->size - sizeof *copy);
    properties_clone(spec, copy);
    if (spec->finish_copy != NULL)
        spec->finish_copy(copy);
    return copy;
}

bool object_equals(const void *object, const void *other) {
    if (object == NULL || other == NULL)
        return object == other;
    SEL is_equal = sel_registerName("isEqual:");
    void (*function)(void) = (void (*)(void))objc_msg_lookup((id)object, is_equal);
    return ((bool (*)(const void *, SEL, const void *))function)(object, is_equal, other);
}

void *object_alloc(Class cls) {
    ns_object *object = object_new(class_find(cls));
    object->isa = cls;
    return object;
}

static void *alloc(CLASS_RECEIVER) {
    REQUIRE(!class_find(self)->is_protocol, "instances come from a device, not from alloc");
    return object_alloc(self);
}

static void *same(RECEIVER(void)) {
    return self;
}

void do_nothing(RECEIVER(void)) {
}

static void *retain(RECEIVER(void)) {
    return object_retain(self);
}

static void release(RECEIVER(void)) {
    object_release(self);
}

static void *autorelease(RECEIVER(void)) {
    return object_autorelease(self);
}

static uint64_t retain_count(RECEIVER(ns_object)) {
    return counted(self) != NULL ? (uint64_t)atomic_load(&self->references) : UINT64_MAX;
}

static void *copy(RECEIVER(ns_object)) {
    REQUIRE(!spec_of(self)->is_protocol, "this object cannot be copied");
    return object_clone(self);
}

static Class class_of(RECEIVER(void)) {
    return is_constant(self) ? constants.spec->registered : object_getClass(self);
}

static bool responds_to_selector(RECEIVER(void), SEL selector) {
    return class_respondsToSelector(object_getClass(self), selector);
}

static bool instances_respond_to_selector(CLASS_RECEIVER, SEL selector) {
    return class_respondsToSelector(self, selector);
}

static bool is_kind_of_class(RECEIVER(void), Class cls) {
    Class ancestor = class_of(self, cmd);
    while (ancestor != Nil && ancestor != cls)
        ancestor = class_getSuperclass(ancestor);
    return ancestor != Nil;
}

/* Bindings ask this to learn whether a selector is forwarded, and none is. */
static void *method_signature(RECEIVER(void), IGNORED SEL selector) {
    return NULL;
}

static uint64_t hash(RECEIVER(void)) {
    return (uintptr_t)self;
}

static bool is_equal(RECEIVER(void), const void *other) {
    return self == other;
}

__attribute__((constructor)) static void register_zombie_class(void) {
    zombie_class = objc_allocateClassPair(Nil, "FoilZombie", 0);
    objc_registerClassPair(zombie_class);
}

class_spec ns_object_class = {
    .name = "NSObject",
    .size = sizeof(ns_object),
    .class_methods =
        (const method_spec[]){
            METHOD("alloc", "@#:", alloc),
            METHOD("new", "@#:", alloc),
            METHOD("class", "##:", same),
            METHOD("retain", "@#:", same),
            METHOD("autorelease", "@#:", same),
            METHOD("release", "v#:", do_nothing),
            METHOD("instancesRespondToSelector:", "B#::", instances_respond_to_selector),
            {0},
        },
    .methods =
        (const method_spec[]){
            METHOD("init", "@@:", same),
            METHOD("self", "@@:", same),
            METHOD("retain", "@@:", retain),
            METHOD("release", "v@:", release),
            METHOD("autorelease", "@@:", autorelease),
            METHOD("retainCount", "Q@:", retain_count),
            METHOD("copy", "@@:", copy),
            METHOD("class", "#@:", class_of),
            METHOD("respondsToSelector:", "B@::", responds_to_selector),
            METHOD("isKindOfClass:", "B@:#", is_kind_of_class),
            METHOD("methodSignatureForSelector:", "@@::", method_signature),
            METHOD("hash", "Q@:", hash),
            METHOD("isEqual:", "B@:@", is_equal),
            {0},
        },
};
