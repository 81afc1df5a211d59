/* Registers every class when the library is loaded, because metal-cpp looks them up in its static
 * initialisers. */
#include "emulator/framework/metal/commands.h"

static class_spec *const classes[] = {
    &kept_block_class,
    &dispatch_data_class,
    &dispatch_queue_class,
    &dispatch_semaphore_class,
    &mtl_device_class,
    &mtl_architecture_class,
    &mtl_log_state_class,
    &mtl_log_state_descriptor_class,
    &mtl_buffer_class,
    &mtl_deallocation_class,
    &mtl_residency_set_class,
    &mtl_residency_set_descriptor_class,
    &mtl_shared_event_class,
    &mtl_event_listener_class,
    &mtl_notification_class,
    &mtl_fence_class,
    &compilation_class,
    &mtl_library_class,
    &mtl_compile_options_class,
    &mtl_constant_values_class,
    &mtl_constant_value_class,
    &mtl_function_class,
    &mtl_function_descriptor_class,
    &mtl_function_constant_class,
    &mtl_pipeline_class,
    &mtl_pipeline_descriptor_class,
    &mtl_pipeline_buffer_descriptor_class,
    &mtl_pipeline_buffer_descriptors_class,
    &mtl_reflection_class,
    &mtl_binding_class,
    &mtl_type_class,
    &mtl_member_class,
    &mtl_command_queue_class,
    &mtl_command_queue_descriptor_class,
    &mtl_command_buffer_class,
    &mtl_command_buffer_descriptor_class,
    &mtl_blit_encoder_class,
    &mtl_blit_pass_class,
    &mtl_compute_encoder_class,
    &mtl_compute_pass_class,
};

static const struct {
    const class_spec *receiver;
    const method_spec *methods;
} categories[] = {
    {&mtl_device_class, device_buffer_methods},
    {&mtl_device_class, device_event_methods},
    {&mtl_device_class, device_library_methods},
    {&mtl_device_class, device_log_methods},
    {&mtl_device_class, device_pipeline_methods},
    {&mtl_device_class, device_queue_methods},
    {&mtl_device_class, device_residency_methods},
    {&mtl_library_class, library_function_methods},
    {&mtl_command_queue_class, queue_command_buffer_methods},
    {&mtl_command_buffer_class, command_buffer_blit_methods},
    {&mtl_command_buffer_class, command_buffer_compute_methods},
};

__attribute__((constructor)) static void register_classes(void) {
    foundation_register();
    for (size_t i = 0; i < sizeof classes / sizeof(void *); i++)
        class_register(classes[i]);
    for (int64_t i = 0; i < FOIL_COUNT(categories); i++)
        class_add_methods(categories[i].receiver->registered, categories[i].methods);
}
