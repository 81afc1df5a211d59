#include "emulator/framework/objc/property.h"

#include "emulator/framework/objc/validation.h"

#include <pthread.h>
#include <string.h>

/* Object properties are atomic: any thread may read a label while another sets it. */
static pthread_mutex_t object_lock = PTHREAD_MUTEX_INITIALIZER;

static const property_spec *find_property(const ns_object *self, SEL cmd) {
    const char *name = sel_getName(cmd);
    for (const class_spec *spec = self->spec; spec != NULL; spec = spec->super) {
        for (const property_spec *p = spec->properties; p != NULL && p->getter != NULL; p++)
            if (strcmp(p->getter, name) == 0 || (p->setter && strcmp(p->setter, name) == 0))
                return p;
    }
    fail_unrecognized(self, cmd);
}

static void *field(ns_object *self, SEL cmd) {
    return (char *)self + find_property(self, cmd)->offset;
}

static void *load_object(const void *object, const property_spec *property) {
    void *value = NULL;
    memcpy((void *)&value, (const char *)object + property->offset, sizeof value);
    return value;
}

static void store_object(void *object, const property_spec *property, void *value) {
    memcpy((char *)object + property->offset, (void *)&value, sizeof value);
}

static uint64_t get_integer(RECEIVER(ns_object)) {
    return *(uint64_t *)field(self, cmd);
}

static void set_integer(RECEIVER(ns_object), uint64_t value) {
    *(uint64_t *)field(self, cmd) = value;
}

static bool get_bool(RECEIVER(ns_object)) {
    return *(bool *)field(self, cmd);
}

/* BOOL is a char on Intel Macs, so any value but zero is true. */
static void set_bool(RECEIVER(ns_object), unsigned char value) {
    *(bool *)field(self, cmd) = value != 0;
}

static double get_double(RECEIVER(ns_object)) {
    return *(double *)field(self, cmd);
}

void *property_load(const void *field) {
    pthread_mutex_lock(&object_lock);
    void *value = object_lend(*(void *const *)field);
    pthread_mutex_unlock(&object_lock);
    return value;
}

void property_store(void *field, void *value) {
    pthread_mutex_lock(&object_lock);
    void *previous = *(void **)field;
    *(void **)field = value;
    pthread_mutex_unlock(&object_lock);
    object_release(previous);
}

static void *get_object(RECEIVER(ns_object)) {
    const property_spec *property = find_property(self, cmd);
    pthread_mutex_lock(&object_lock);
    void *value = object_lend(load_object(self, property));
    pthread_mutex_unlock(&object_lock);
    return value;
}

static void set_object(RECEIVER(ns_object), const void *value) {
    const property_spec *property = find_property(self, cmd);
    REQUIRE_KIND_OR_NIL(value, *property->kind);
    void *stored = object_clone(value);
    pthread_mutex_lock(&object_lock);
    void *previous = load_object(self, property);
    store_object(self, property, stored);
    pthread_mutex_unlock(&object_lock);
    object_release(previous);
}

static const struct {
    method_spec getter, setter;
} accessors[] = {
    {METHOD(NULL, "Q@:", get_integer), METHOD(NULL, "v@:Q", set_integer)},
    {METHOD(NULL, "q@:", get_integer), METHOD(NULL, "v@:q", set_integer)},
    {METHOD(NULL, "B@:", get_bool), METHOD(NULL, "v@:B", set_bool)},
    {METHOD(NULL, "@@:", get_object), METHOD(NULL, "v@:@", set_object)},
    {METHOD(NULL, "d@:", get_double), {0}},
};

static void add_accessor(Class cls, const char *selector, const method_spec *accessor) {
    if (selector != NULL) {
        class_addMethod(cls, sel_registerName(selector), (IMP)accessor->function,
                        accessor->encoding);
    }
}

void properties_register(const class_spec *spec, Class cls) {
    for (const property_spec *p = spec->properties; p != NULL && p->getter != NULL; p++) {
        for (size_t i = 0; i < sizeof accessors / sizeof *accessors; i++) {
            if (accessors[i].getter.encoding[0] == p->encoding) {
                add_accessor(cls, p->getter, &accessors[i].getter);
                add_accessor(cls, p->setter, &accessors[i].setter);
            }
        }
    }
}

void properties_clone(const class_spec *spec, void *object) {
    for (size_t i = 0; i < spec->owned_field_count; i++) {
        void **field = (void **)((char *)object + spec->owned_fields[i]);
        *field = object_clone(*field);
    }
    for (const property_spec *p = spec->properties; p != NULL && p->getter != NULL; p++)
        if (p->encoding == '@')
            store_object(object, p, object_clone(load_object(object, p)));
}

void properties_release(const class_spec *spec, void *object) {
    for (size_t i = 0; i < spec->owned_field_count; i++)
        object_release(*(void **)((char *)object + spec->owned_fields[i]));
    for (const property_spec *p = spec->properties; p != NULL && p->getter != NULL; p++)
        if (p->encoding == '@')
            object_release(load_object(object, p));
}
