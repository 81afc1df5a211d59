#include "emulator/framework/foundation/foundation.h"

#include "emulator/framework/objc/autorelease.h"

#include <objc/message.h>

static ns_string *describe(RECEIVER(void)) {
    return object_autorelease(string_new_format("<%s: %p>", class_name_of(self), self));
}

static ns_string *describe_for_debugging(RECEIVER(void)) {
    SEL description = sel_registerName("description");
    void (*function)(void) = (void (*)(void))objc_msg_lookup(self, description);
    return ((ns_string * (*)(void *, SEL)) function)(self, description);
}

void foundation_register(void) {
    static class_spec *const classes[] = {
        &ns_autorelease_pool_class, &ns_constant_string_class, &ns_number_class, &ns_array_class,
        &ns_enumerator_class,       &ns_dictionary_class,      &ns_url_class,    &ns_bundle_class,
    };
    /* NSObject's methods that need strings are added from here, as a category would. */
    class_register(&ns_object_class);
    class_add_methods(ns_object_class.registered,
                      (const method_spec[]){
                          METHOD("description", "@@:", describe),
                          METHOD("debugDescription", "@@:", describe_for_debugging),
                          {0},
                      });
    for (size_t i = 0; i < sizeof classes / sizeof(void *); i++)
        class_register(classes[i]);
    class_register_constant(&ns_constant_string_class, (void *)constant_string_isa,
                            sizeof constant_string_isa);
}
