/* NSObject's methods. A receiver may be a class, a block or a constant string, so none of them
 * assumes an ns_object. */
#include "emulator/framework/objc/class.h"
#include "emulator/framework/objc/validation.h"

static void *alloc_with_zone(CLASS_RECEIVER, IGNORED void *zone) {
    const class_spec *spec = self->state->spec;
    REQUIRE(!spec->is_protocol && !spec->is_static, "instances come from a device, not from alloc");
    return object_alloc(self);
}

static void *alloc(CLASS_RECEIVER) {
    return message_send(self, SELECTOR("allocWithZone:"), NULL);
}

static void *new_instance(CLASS_RECEIVER) {
    return message_send(message_send(self, SELECTOR("alloc"), NULL), SELECTOR("init"), NULL);
}

static void dealloc(RECEIVER(ns_object)) {
    object_dispose_instance(self);
}

static bool counts_itself(const void *object) {
    return isa_of(object)->state->counting != COUNTED_AS_BLOCK;
}

static void *retain(RECEIVER(void)) {
    if (!counts_itself(self))
        return object_retain(self);
    header_retain(self);
    return self;
}

static void release(RECEIVER(void)) {
    if (counts_itself(self))
        header_release(self);
    else
        object_release(self);
}

static void *autorelease(RECEIVER(void)) {
    return object_autorelease(self);
}

static uint64_t retain_count(RECEIVER(void)) {
    return counts_itself(self) ? header_count(self) : 1;
}

/* A class of Foil's that has no copyWithZone: is immutable. */
static void *copy(RECEIVER(void)) {
    const class_state *state = isa_of(self)->state;
    if (!state->is_built_in || class_respondsToSelector(isa_of(self), SELECTOR("copyWithZone:")))
        return message_send(self, SELECTOR("copyWithZone:"), NULL);
    REQUIRE(!state->spec->is_protocol, "this object cannot be copied");
    return object_retain(self);
}

static void *mutable_copy(RECEIVER(void)) {
    return message_send(self, SELECTOR("mutableCopyWithZone:"), NULL);
}

static Class class_of(RECEIVER(void)) {
    return isa_of(self);
}

static Class superclass_of(RECEIVER(void)) {
    return isa_of(self)->superclass;
}

static bool is_same(RECEIVER(void), const void *other) {
    return self == other;
}

static bool is_kind_of_class(RECEIVER(void), Class cls) {
    return class_descends_from(isa_of(self), cls);
}

static bool is_member_of_class(RECEIVER(void), Class cls) {
    return isa_of(self) == cls;
}

static bool is_subclass_of_class(CLASS_RECEIVER, Class cls) {
    return class_descends_from(self, cls);
}

static bool conforms_to_protocol(RECEIVER(void), Protocol *protocol) {
    Class cls = isa_of(self)->state->instance_class;
    while (cls != Nil && !class_conformsToProtocol(cls, protocol))
        cls = cls->superclass;
    return cls != Nil;
}

static bool responds_to_selector(RECEIVER(void), SEL selector) {
    return class_respondsToSelector(isa_of(self), selector);
}

static bool instances_respond_to_selector(CLASS_RECEIVER, SEL selector) {
    return class_respondsToSelector(self, selector);
}

static IMP method_for_selector(RECEIVER(void), SEL selector) {
    return class_getMethodImplementation(isa_of(self), selector);
}

static void does_not_recognize(RECEIVER(void), SEL selector) {
    fail_unrecognized(self, selector);
}

static void *perform(RECEIVER(void), SEL selector, void *first, void *second) {
    typedef void *method_type(void *, SEL, void *, void *);
    return ((method_type *)objc_msg_lookup(self, selector))(self, selector, first, second);
}

class_spec ns_object_class = {.name = "NSObject", .size = sizeof(ns_object)};

#include "methods/objc/root.inc"
