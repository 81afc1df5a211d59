/* Objective-C classes written in C: how one is described, and the life of its instances. */
#ifndef FOIL_FRAMEWORK_OBJECT_H
#define FOIL_FRAMEWORK_OBJECT_H

#include <Foundation/NSObjCRuntime.h>
#include <objc/runtime.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct class_spec class_spec;

/* The start of every instance but a constant string, whose layout is the compiler's. */
typedef struct ns_object {
    Class isa;
    const class_spec *spec;
    atomic_int_fast64_t references;
} ns_object;

typedef NSRange ns_range;

/* The two hidden parameters of a method. REQUIRE and its relatives refer to them by name. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type. */
#define RECEIVER(type) __attribute__((unused)) type *self, __attribute__((unused)) SEL cmd
#define CLASS_RECEIVER __attribute__((unused)) Class self, __attribute__((unused)) SEL cmd
#define IGNORED __attribute__((unused))

typedef struct method_spec {
    const char *selector;
    const char *encoding;
    void (*function)(void);
} method_spec;

#define METHOD(selector, encoding, function) {selector, encoding, (void (*)(void))(function)}
#define SIZE_ENCODING "{MTLSize=QQQ}"
#define RANGE_ENCODING "{NSRange=QQ}"

/* A field with generated accessors. An object field is a reference that the instance owns: it is
 * released with the instance, so list each one once. */
typedef struct property_spec {
    const char *getter;
    const char *setter; /* NULL when read-only */
    char encoding;
    size_t offset;
    const class_spec *kind; /* what an object setter accepts */
} property_spec;

#define FIELD_ENCODING(field)                                                                      \
    _Generic(field, bool: 'B', uint64_t: 'Q', int64_t: 'q', double: 'd', default: '@')
#define OBJECT_PROPERTY(getter, setter, type, field, kind)                                         \
    {getter, setter, FIELD_ENCODING(((type *)0)->field), offsetof(type, field), kind}
#define PROPERTY(getter, setter, type, field) OBJECT_PROPERTY(getter, setter, type, field, NULL)
#define READONLY(getter, type, field) PROPERTY(getter, NULL, type, field)

struct class_spec {
    const char *name;  /* Apple's name for the class or protocol */
    class_spec *super; /* NULL means NSObject */
    /* Metal hands out instances of protocols and has no class by their names, so these register
     * as "Foil" + name, and refuse alloc. */
    bool is_protocol;
    bool is_mutable; /* copy makes a new instance, and setters store such a copy */
    size_t size;
    void (*set_defaults)(void *self);
    void (*finish_copy)(void *copy); /* deepens a copy whose properties are already copied */
    void (*destroy)(void *self);
    const method_spec *methods, *class_methods; /* each ends with a zeroed entry */
    const property_spec *properties;
    Class registered;
    size_t *owned_fields, owned_field_count;
};

/* What one FOIL_IN section of a .def file adds to a class. Each list ends with a zeroed entry. */
typedef struct class_extension {
    const method_spec *methods, *class_methods;
    const size_t *owned_fields;
    const char *const *protocols;
} class_extension;

/* What the files that methods.awk writes are made of. */
#define EXPORT_CLASS(name, spec)
#define EXTEND_CLASS(spec, number, ...)                                                            \
    static const class_extension extension_##number = {__VA_ARGS__};                               \
    __attribute__((constructor(102))) static void extend_##number(void) {                          \
        class_extend(&(spec), &extension_##number);                                                \
    }
void class_extend(class_spec *spec, const class_extension *extension);
void *object_alloc(Class cls);
void *property_load(const void *field);
/* Takes over the caller's reference to `value`. */
void property_store(void *field, void *value);

extern class_spec ns_object_class;

/* Registers the class, and its superclasses first, with the runtime. */
void class_register(class_spec *spec);
void class_add_methods(Class cls, const method_spec *methods);
/* The description behind a registered class, or behind its nearest registered superclass. */
const class_spec *class_find(Class cls);
/* Makes instances whose isa is `alias` behave as immortal instances of `spec`. */
void class_register_constant(const class_spec *spec, void *alias, size_t alias_size);
/* Apple's name for the class of an instance or a class, for messages. */
const char *class_name_of(const void *object);

/* Ownership follows Cocoa: object_new and object_clone return a reference that the caller owns.
 * All of these accept NULL. */
void *object_new(const class_spec *spec);
void *object_retain(const void *object);
void object_release(const void *object);
void *object_autorelease(const void *object);
void *object_clone(const void *object);
/* Returns an object that stays valid until the caller's pool drains, whatever its owner does. */
void *object_lend(const void *object);
void object_make_immortal(void *object);
bool object_is(const void *object, const class_spec *spec);
bool object_is_deallocated(const void *object);
bool object_equals(const void *object, const void *other);

/* A method with no parameters, no result and no effect. */
void do_nothing(RECEIVER(void));

/* Instances alive now, leaving out the immortal ones. */
int64_t object_count(void);

/* Like the Objective-C runtime, these end the process when small allocations fail. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Makes room for element `count` of an array whose capacity is implied by its count. */
void *grow_by_one(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
