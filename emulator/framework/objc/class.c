/* Turns class descriptions into classes of the GNU runtime, and finds their methods. */
#include "emulator/framework/objc/object.h"

#include "emulator/framework/objc/property.h"
#include "emulator/framework/objc/validation.h"

#include <objc/message.h>
#include <stdio.h>

/* Written only while the library loads. */
static const class_spec **classes;
static size_t class_count;

void class_add_methods(Class cls, const method_spec *methods) {
    for (const method_spec *m = methods; m != NULL && m->selector != NULL; m++)
        class_addMethod(cls, sel_registerName(m->selector), (IMP)m->function, m->encoding);
}

static void unrecognized(RECEIVER(void)) {
    fail_unrecognized(self, cmd);
}

static IMP forward(IGNORED id self, IGNORED SEL cmd) {
    return (IMP)(void (*)(void))unrecognized;
}

void class_register(class_spec *spec) {
    if (spec->registered != Nil)
        return;
    if (spec == &ns_object_class) {
        __objc_msg_forward2 = forward;
    } else {
        spec->super = spec->super != NULL ? spec->super : &ns_object_class;
        class_register(spec->super);
    }
    char name[96];
    (void)snprintf(name, sizeof name, "%s%s", spec->is_protocol ? "Foil" : "", spec->name);
    Class cls = objc_allocateClassPair(spec->super ? spec->super->registered : Nil, name, 0);
    if (cls == Nil)
        fatal("the class %s already exists: this process has another Foundation or Metal", name);
    class_add_methods(cls, spec->methods);
    class_add_methods(object_getClass((id)cls), spec->class_methods);
    properties_register(spec, cls);
    objc_registerClassPair(cls);
    spec->registered = cls;
    classes = (const class_spec **)grow_by_one((void *)classes, class_count, sizeof(void *));
    classes[class_count++] = spec;
}

static void own_field(class_spec *spec, size_t offset) {
    for (size_t i = 0; i < spec->owned_field_count; i++)
        if (spec->owned_fields[i] == offset)
            return;
    spec->owned_fields = grow_by_one(spec->owned_fields, spec->owned_field_count, sizeof offset);
    spec->owned_fields[spec->owned_field_count++] = offset;
}

void class_extend(class_spec *spec, const class_extension *extension) {
    class_register(spec);
    class_add_methods(spec->registered, extension->methods);
    class_add_methods(object_getClass((id)spec->registered), extension->class_methods);
    for (const size_t *offset = extension->owned_fields; *offset != 0; offset++)
        own_field(spec, *offset);
}

const class_spec *class_find(Class cls) {
    for (; cls != Nil; cls = class_getSuperclass(cls)) {
        for (size_t i = 0; i < class_count; i++)
            if (classes[i]->registered == cls)
                return classes[i];
    }
    return NULL;
}

/* Called by objc_msgSend. It reports an unknown selector here, because a method that returns a
 * large struct finds its receiver in another register than `unrecognized` would look in. */
IMP find_implementation(id self, SEL cmd);
IMP find_implementation(id self, SEL cmd) {
    IMP implementation = objc_msg_lookup(self, cmd);
    if (implementation == forward(self, cmd))
        fail_unrecognized(self, cmd);
    return implementation;
}
