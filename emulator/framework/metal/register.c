/* Registers the classes that programs never name. */
#include "emulator/framework/metal/commands.h"

extern class_spec mtl_storage_class, mtl_deallocation_class, mtl_pass_class, mtl_notification_class,
    mtl_constant_value_class;

static class_spec *const classes[] = {
    &kept_block_class,  &dispatch_data_class,      &dispatch_queue_class, &dispatch_semaphore_class,
    &mtl_storage_class, &mtl_deallocation_class,   &mtl_pass_class,       &mtl_notification_class,
    &compilation_class, &mtl_constant_value_class,
};

__attribute__((constructor)) static void register_classes(void) {
    foundation_register();
    for (size_t i = 0; i < sizeof classes / sizeof(void *); i++)
        class_register(classes[i]);
}
