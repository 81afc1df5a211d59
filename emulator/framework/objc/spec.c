/* Turns Foil's class descriptions, and the tables that methods.awk makes, into classes. */
#include "emulator/framework/objc/class.h"
#include "emulator/framework/objc/validation.h"

#include <dlfcn.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void class_add_methods(Class cls, const method_spec *methods) {
    for (const method_spec *m = methods; m->selector != NULL; m++)
        class_define(cls, sel_registerName(m->selector), m->function, m->encoding);
}

static void *copy_with_zone(RECEIVER(void), IGNORED void *zone) {
    return object_copy_fields(self);
}

static Class register_locked(class_spec *spec) {
    if (spec->registered != Nil)
        return spec->registered;
    if (spec->super == NULL && spec != &ns_object_class)
        spec->super = &ns_object_class;
    char name[96];
    (void)snprintf(name, sizeof name, "%s%s", spec->is_protocol ? "Foil" : "", spec->name);
    Class cls = spec->storage != NULL ? spec->storage : allocate(1, sizeof *cls);
    class_set_up(cls, spec->super != NULL ? register_locked(spec->super) : Nil, name);
    cls->state->spec = spec;
    cls->state->is_built_in = true;
    cls->state->instance_size = spec->size;
    cls->state->counting = spec->is_static ? NOT_COUNTED : COUNTED_IN_HEADER;
    if (spec->is_mutable)
        class_define(cls, SELECTOR("copyWithZone:"), (IMP)copy_with_zone, "@@:^v");
    if (!class_publish(cls))
        fatal("the class %s is defined twice", name);
    spec->registered = cls;
    return cls;
}

Class class_register(const class_spec *spec) {
    Class cls = spec->registered;
    if (cls == Nil) {
        pthread_mutex_lock(&lock);
        cls = register_locked((class_spec *)spec);
        pthread_mutex_unlock(&lock);
    }
    return cls;
}

void class_export(class_spec *spec, void *storage, void *metaclass_storage) {
    spec->storage = storage;
    ((Class)storage)->isa = metaclass_storage;
}

static void own_field(class_spec *spec, size_t offset) {
    for (size_t i = 0; i < spec->owned_field_count; i++)
        if (spec->owned_fields[i] == offset)
            return;
    spec->owned_fields = grow_by_one(spec->owned_fields, spec->owned_field_count, sizeof offset);
    spec->owned_fields[spec->owned_field_count++] = offset;
}

void class_extend(class_spec *spec, const class_extension *extension) {
    Class cls = class_register(spec);
    class_add_methods(cls, extension->methods);
    class_add_methods(cls->isa, extension->class_methods);
    for (const size_t *offset = extension->owned_fields; *offset != 0; offset++)
        own_field(spec, *offset);
    for (const char *const *name = extension->protocols; *name != NULL; name++)
        class_adopt(cls, *name);
}

static void warn_if_hidden(const char *function) {
    Dl_info theirs;
    Dl_info ours;
    const void *first = dlsym(RTLD_DEFAULT, function);
    if (first != NULL && dladdr(first, &theirs) && dladdr(&lock, &ours) &&
        theirs.dli_fbase != ours.dli_fbase)
        (void)fprintf(stderr,
                      "foil: warning: %s hides Foil's %s; link -lfoil-metal first, or run with "
                      "LD_PRELOAD=%s\n",
                      theirs.dli_fname, function, ours.dli_fname);
}

/* A program that is linked with GNU libobjc or libBlocksRuntime works if this library comes first,
 * as foil-metal.pc has always had it. Otherwise it would find no class, or crash on a block. */
__attribute__((constructor)) static void warn_of_other_runtimes(void) {
    warn_if_hidden("objc_getClass");
    warn_if_hidden("_Block_copy");
}
