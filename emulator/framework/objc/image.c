/* Loads what clang emits for a program or shared library. The constructor in <objc/objc.h> hands
 * over its lists. Selectors are replaced by the runtime's own, in place; then classes are set up,
 * superclasses first; then categories are added; then the +load methods run. */
#include "emulator/framework/objc/class.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t entry_size, count;
    struct {
        const char *name, *types;
        IMP function;
    } methods[];
} compiled_methods;

typedef struct compiled_protocols compiled_protocols;

typedef struct {
    Class isa;
    const char *name;
    const compiled_protocols *inherited;
} compiled_protocol;

struct compiled_protocols {
    uint64_t count;
    const compiled_protocol *protocols[];
};

typedef struct {
    uint32_t entry_size, count;
    struct {
        uint32_t *offset; /* on x86-64, the low half of a 64-bit variable */
        const char *name, *type;
        uint32_t log2_alignment, size;
    } variables[];
} compiled_variables;

typedef struct compiled_class {
    uint32_t flags, instance_start, instance_size;
    const void *variable_layout;
    const char *name;
    const compiled_methods *methods;
    const compiled_protocols *protocols;
    const compiled_variables *variables;
} compiled_class;

typedef struct {
    const char *name;
    Class cls;
    const compiled_methods *methods, *class_methods;
    const compiled_protocols *protocols;
} compiled_category;

static void add_methods(Class cls, const compiled_methods *list) {
    for (uint32_t i = 0; list != NULL && i < list->count; i++)
        class_define(cls, sel_registerName(list->methods[i].name), list->methods[i].function,
                     list->methods[i].types);
}

static void add_protocols(Class cls, const compiled_protocols *list) {
    for (uint64_t i = 0; list != NULL && i < list->count; i++) {
        class_adopt(cls, list->protocols[i]->name);
        add_protocols(cls, list->protocols[i]->inherited);
    }
}

/* The compiler saw only the superclass's declared variables, so a class's own may have to move up.
 * Gives the size of an instance. */
static size_t place_variables(const compiled_class *compiled, size_t superclass_size) {
    if (superclass_size <= compiled->instance_start)
        return compiled->instance_size;
    const compiled_variables *list = compiled->variables;
    uint32_t alignment = 1;
    for (uint32_t i = 0; list != NULL && i < list->count; i++)
        if (1U << list->variables[i].log2_alignment > alignment)
            alignment = 1U << list->variables[i].log2_alignment;
    const uint32_t shift =
        ((uint32_t)superclass_size - compiled->instance_start + alignment - 1) & ~(alignment - 1);
    for (uint32_t i = 0; list != NULL && i < list->count; i++)
        if (list->variables[i].offset != NULL)
            *list->variables[i].offset += shift;
    return compiled->instance_size + shift;
}

static void set_up(Class cls) {
    if (cls == Nil || cls->state != NULL)
        return;
    const compiled_class *compiled = cls->compiled;
    set_up(cls->superclass);
    class_set_up(cls, cls->superclass, compiled->name);
    cls->state->instance_size = place_variables(compiled, class_getInstanceSize(cls->superclass));
    add_methods(cls, compiled->methods);
    add_methods(cls->isa, cls->isa->compiled->methods);
    add_protocols(cls, compiled->protocols);
    if (!class_publish(cls))
        (void)fprintf(stderr, "foil: warning: the class %s is defined twice\n", compiled->name);
}

static void add_category(const compiled_category *category) {
    set_up(category->cls);
    add_methods(category->cls, category->methods);
    add_methods(category->cls->isa, category->class_methods);
    add_protocols(category->cls, category->protocols);
}

static void call_load(Class cls, const compiled_methods *list) {
    for (uint32_t i = 0; list != NULL && i < list->count; i++)
        if (strcmp(list->methods[i].name, "load") == 0)
            ((void (*)(Class, SEL))list->methods[i].function)(cls, SELECTOR("load"));
}

static void load_class(Class cls) {
    if (cls == Nil || cls->compiled == NULL || cls->state->is_loaded)
        return;
    cls->state->is_loaded = true;
    load_class(cls->superclass);
    call_load(cls, cls->isa->compiled->methods);
}

/* The runtime cannot forget a class or a constant string, so their library stays loaded. */
static void pin_library(const void *address) {
    Dl_info library;
    if (dladdr(address, &library) != 0)
        (void)dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void foil_objc_load_image(const foil_objc_image *image) {
    if (*image->is_loaded)
        return;
    *image->is_loaded = true;
    pin_library(image->is_loaded);
    for (void **at = image->selectors.start; at < image->selectors.stop; at++)
        *at = (void *)sel_registerName(*at);
    for (void **at = image->protocols.start; at < image->protocols.stop; at++) {
        compiled_protocol *protocol = *at;
        protocol->isa = class_register(&protocol_class);
        protocol_publish(protocol->name, protocol);
    }
    for (void **at = image->classes.start; at < image->classes.stop; at++)
        set_up(*at);
    for (void **at = image->categories.start; at < image->categories.stop; at++)
        add_category(*at);
    void *pool = pool_push();
    for (void **at = image->classes.start; at < image->classes.stop; at++)
        load_class(*at);
    for (void **at = image->categories.start; at < image->categories.stop; at++)
        call_load(((compiled_category *)*at)->cls, ((compiled_category *)*at)->class_methods);
    object_release(pool);
}
