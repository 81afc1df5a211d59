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

/* The start of every instance but a class, a block or a constant string. NSObject.def declares
 * the same size. */
typedef struct ns_object {
    Class isa;
    Class former_class; /* once it is deallocated */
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

struct class_spec {
    const char *name;  /* Apple's name for the class or protocol */
    class_spec *super; /* NULL means NSObject */
    /* Metal hands out instances of protocols and has no class by their names, so these register
     * as "Foil" + name, and refuse alloc. */
    bool is_protocol;
    bool is_mutable; /* copy makes a new instance, and setters store such a copy */
    bool is_static;  /* instances are the compiler's, and have no ns_object */
    size_t size;
    void (*set_defaults)(void *self);
    void (*finish_copy)(void *copy); /* deepens a copy whose properties are already copied */
    void (*destroy)(void *self);
    void *storage; /* the symbol by which programs refer to the class, if they do */
    _Atomic(Class) registered;
    /* The offsets of the FOIL_IVAR objects, which are released with an instance. */
    size_t *owned_fields, owned_field_count;
};

/* What one FOIL_IN section of a .def file adds to a class. Each list ends with a zeroed entry. */
typedef struct class_extension {
    const method_spec *methods, *class_methods;
    const size_t *owned_fields;
    const char *const *protocols;
} class_extension;

/* What the files that methods.awk writes are made of. A class is five words. */
#define EXPORT_CLASS(name, spec)                                                                   \
    void *class_##name[5] __asm__("OBJC_CLASS_$_" #name);                                          \
    void *metaclass_##name[5] __asm__("OBJC_METACLASS_$_" #name);                                  \
    __attribute__((constructor(101))) static void export_##name(void) {                            \
        class_export(&(spec), class_##name, metaclass_##name);                                     \
    }
#define EXTEND_CLASS(spec, number, ...)                                                            \
    static const class_extension extension_##number = {__VA_ARGS__};                               \
    __attribute__((constructor(102))) static void extend_##number(void) {                          \
        class_extend(&(spec), &extension_##number);                                                \
    }
void class_export(class_spec *spec, void *storage, void *metaclass_storage);
void class_extend(class_spec *spec, const class_extension *extension);
void *property_load(const void *field);
/* Takes over the caller's reference to `value`. */
void property_store(void *field, void *value);

extern class_spec ns_object_class;

/* Gives the runtime's class, which is made at the first call. */
Class class_register(const class_spec *spec);
/* Apple's name for the class of an instance or a class, for messages. */
const char *class_name_of(const void *object);

/* Ownership follows Cocoa: object_new and object_clone return a reference that the caller owns.
 * All of these accept NULL. */
void *object_new(const class_spec *spec);
void *object_alloc(Class cls);
void *object_retain(const void *object);
void object_release(const void *object);
void *object_autorelease(const void *object);
/* The object's copy, if it can make one, and otherwise the object. */
void *object_clone(const void *object);
void *object_copy_fields(const void *object);
/* Returns an object that stays valid until the caller's pool drains, whatever its owner does. */
void *object_lend(const void *object);
void object_make_immortal(void *object);
bool object_is(const void *object, const class_spec *spec);
bool object_is_deallocated(const void *object);
bool object_equals(const void *object, const void *other);
uint64_t object_hash(const void *object);

/* Opens an autorelease pool, which is the calling thread's innermost until it is released. */
void *pool_push(void);

/* The selector of a literal name, looked up once. */
#define SELECTOR(name)                                                                             \
    __extension__({                                                                                \
        static _Atomic(SEL) known;                                                                 \
        selector_once(&known, name);                                                               \
    })
SEL selector_once(_Atomic(SEL) *known, const char *name);
/* The method for a message. It is GNU libobjc's name, which older programs may call. */
IMP objc_msg_lookup(id self, SEL cmd);
/* For a method that takes an object or nothing, and gives an object or nothing. */
void *message_send(const void *object, SEL selector, const void *argument);

/* Instances alive now, leaving out the immortal ones. */
int64_t object_count(void);

/* Like the Objective-C runtime, these end the process when small allocations fail. */
void *must_have(void *memory) __attribute__((returns_nonnull));
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* Makes room for element `count` of an array whose capacity is implied by its count. */
void *grow_by_one(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
