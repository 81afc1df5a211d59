/* MTLComputePipelineState and its descriptor. */
#include "emulator/framework/metal/programs.h"

enum { OPTION_BINDING_INFO = 1, OPTION_BUFFER_TYPE_INFO = 2, BUFFER_SLOTS = 31 };

/* Mutability is a promise that lets Metal optimise, so it is only kept. */
typedef struct mtl_pipeline_buffer_descriptor {
    ns_object base;
    uint64_t mutability;
} mtl_pipeline_buffer_descriptor;

typedef struct mtl_pipeline_buffer_descriptors {
    ns_object base;
    mtl_pipeline_buffer_descriptor *slots[BUFFER_SLOTS]; /* made on first use */
} mtl_pipeline_buffer_descriptors;

typedef struct mtl_pipeline_descriptor {
    ns_object base;
    ns_string *label;
    mtl_function *function;
    mtl_pipeline_buffer_descriptors *buffers;
    uint64_t max_threads, max_call_depth;
    bool whole_simd_groups, indirect_command_buffers;
} mtl_pipeline_descriptor;

static compilation_outputs compile_pipeline(const compilation_inputs *inputs) {
    const mtl_pipeline_descriptor *descriptor = inputs->subject;
    const mtl_function *function = descriptor->function;
    const foil_pipeline_desc desc = {.kernel = function->kernel,
                                     .constants = function->constants,
                                     .constant_count = function->constant_count,
                                     .max_threads_per_group = (int64_t)descriptor->max_threads};
    foil_pipeline *code = NULL;
    const foil_status status = foil_pipeline_create(function->library->code, &desc, &code);
    if (status != FOIL_OK)
        return compilation_failure(status);
    mtl_pipeline *pipeline = mtl_object_new(&mtl_pipeline_class, inputs->receiver);
    pipeline->object.label = object_retain(descriptor->label);
    pipeline->code = code;
    pipeline->info = foil_pipeline_get_info(code);
    pipeline->needs_whole_simd_groups = descriptor->whole_simd_groups;
    pipeline->supports_indirect_command_buffers = descriptor->indirect_command_buffers;
    return (compilation_outputs){
        .result = pipeline,
        .reflection = inputs->wants_reflection ? reflection_new(pipeline->info) : NULL};
}

static compilation_inputs descriptor_inputs(RECEIVER(mtl_device),
                                            const mtl_pipeline_descriptor *descriptor,
                                            uint64_t options) {
    REQUIRE_KIND(descriptor, mtl_pipeline_descriptor_class);
    REQUIRE(descriptor->function != NULL, "computeFunction must not be nil");
    REQUIRE(descriptor->max_threads <= (uint64_t)self->limits->max_threads_per_group,
            "maxTotalThreadsPerThreadgroup (%" PRIu64 ") must be at most %" PRId64,
            descriptor->max_threads, self->limits->max_threads_per_group);
    return (compilation_inputs){
        .receiver = self,
        .subject = descriptor,
        .wants_reflection = (options & (OPTION_BINDING_INFO | OPTION_BUFFER_TYPE_INFO)) != 0};
}

static mtl_pipeline_descriptor *new_descriptor(RECEIVER(mtl_device), const mtl_function *function) {
    REQUIRE_KIND(function, mtl_function_class);
    mtl_pipeline_descriptor *descriptor = object_new(&mtl_pipeline_descriptor_class);
    descriptor->function = object_retain(function);
    return descriptor;
}

static mtl_pipeline *new_described(RECEIVER(mtl_device), const mtl_pipeline_descriptor *descriptor,
                                   uint64_t options, void **reflection, ns_error **error) {
    const compilation_inputs inputs = descriptor_inputs(self, cmd, descriptor, options);
    return compilation_hand_over(compile_pipeline(&inputs), reflection, error);
}

static mtl_pipeline *new_with_options(RECEIVER(mtl_device), const mtl_function *function,
                                      uint64_t options, void **reflection, ns_error **error) {
    mtl_pipeline_descriptor *descriptor = new_descriptor(self, cmd, function);
    mtl_pipeline *pipeline = new_described(self, cmd, descriptor, options, reflection, error);
    object_release(descriptor);
    return pipeline;
}

static mtl_pipeline *new_plain(RECEIVER(mtl_device), const mtl_function *function,
                               ns_error **error) {
    return new_with_options(self, cmd, function, 0, NULL, error);
}

static void start(RECEIVER(mtl_device), const mtl_pipeline_descriptor *descriptor, uint64_t options,
                  const block *handler, handler_shape shape) {
    REQUIRE_POINTER(handler);
    const compilation_inputs inputs = descriptor_inputs(self, cmd, descriptor, options);
    compile_later(compile_pipeline, &inputs, handler, shape);
}

static void new_described_later(RECEIVER(mtl_device), const mtl_pipeline_descriptor *descriptor,
                                uint64_t options, const block *handler) {
    start(self, cmd, descriptor, options, handler, HANDLER_WITH_REFLECTION);
}

static void new_with_options_later(RECEIVER(mtl_device), const mtl_function *function,
                                   uint64_t options, const block *handler) {
    mtl_pipeline_descriptor *descriptor = new_descriptor(self, cmd, function);
    start(self, cmd, descriptor, options, handler, HANDLER_WITH_REFLECTION);
    object_release(descriptor);
}

static void new_plain_later(RECEIVER(mtl_device), const mtl_function *function,
                            const block *handler) {
    mtl_pipeline_descriptor *descriptor = new_descriptor(self, cmd, function);
    start(self, cmd, descriptor, 0, handler, HANDLER_PLAIN);
    object_release(descriptor);
}

static int64_t max_threads(RECEIVER(mtl_pipeline)) {
    return self->info->max_threads_per_group;
}

static int64_t execution_width(RECEIVER(mtl_pipeline)) {
    return self->info->sub_group_size;
}

static int64_t static_threadgroup_memory(RECEIVER(mtl_pipeline)) {
    return self->info->static_threadgroup_memory;
}

static void destroy(void *object) {
    foil_pipeline_release(((mtl_pipeline *)object)->code);
}

static void set_descriptor_defaults(void *object) {
    mtl_pipeline_descriptor *self = object;
    self->buffers = object_new(&mtl_pipeline_buffer_descriptors_class);
    self->max_call_depth = 1;
}

static void reset_descriptor(RECEIVER(mtl_pipeline_descriptor)) {
    object_release(self->label);
    object_release(self->function);
    object_release(self->buffers);
    self->label = NULL;
    self->function = NULL;
    self->max_threads = 0;
    self->whole_simd_groups = false;
    self->indirect_command_buffers = false;
    set_descriptor_defaults(self);
}

static mtl_pipeline_buffer_descriptor *get_slot(RECEIVER(mtl_pipeline_buffer_descriptors),
                                                uint64_t index) {
    REQUIRE(index < BUFFER_SLOTS, "index (%" PRIu64 ") must be less than %d", index, BUFFER_SLOTS);
    if (self->slots[index] == NULL)
        self->slots[index] = object_new(&mtl_pipeline_buffer_descriptor_class);
    return self->slots[index];
}

static void set_slot(RECEIVER(mtl_pipeline_buffer_descriptors),
                     const mtl_pipeline_buffer_descriptor *buffer, uint64_t index) {
    REQUIRE_KIND_OR_NIL(buffer, mtl_pipeline_buffer_descriptor_class);
    get_slot(self, cmd, index)->mutability = buffer != NULL ? buffer->mutability : 0;
}

static void copy_slots(void *object) {
    mtl_pipeline_buffer_descriptors *copy = object;
    for (int i = 0; i < BUFFER_SLOTS; i++)
        copy->slots[i] = object_clone(copy->slots[i]);
}

static void destroy_slots(void *object) {
    for (int i = 0; i < BUFFER_SLOTS; i++)
        object_release(((mtl_pipeline_buffer_descriptors *)object)->slots[i]);
}

const method_spec device_pipeline_methods[] = {
    METHOD("newComputePipelineStateWithFunction:error:", "@@:@^@", new_plain),
    METHOD("newComputePipelineStateWithFunction:options:reflection:error:", "@@:@Q^@^@",
           new_with_options),
    METHOD("newComputePipelineStateWithDescriptor:options:reflection:error:", "@@:@Q^@^@",
           new_described),
    METHOD("newComputePipelineStateWithFunction:completionHandler:", "v@:@@?", new_plain_later),
    METHOD("newComputePipelineStateWithFunction:options:completionHandler:", "v@:@Q@?",
           new_with_options_later),
    METHOD("newComputePipelineStateWithDescriptor:options:completionHandler:", "v@:@Q@?",
           new_described_later),
    {0},
};

class_spec mtl_pipeline_class = {
    .name = "MTLComputePipelineState",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_pipeline),
    .destroy = destroy,
    .methods =
        (const method_spec[]){
            METHOD("maxTotalThreadsPerThreadgroup", "Q@:", max_threads),
            METHOD("threadExecutionWidth", "Q@:", execution_width),
            METHOD("staticThreadgroupMemoryLength", "Q@:", static_threadgroup_memory),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("supportIndirectCommandBuffers", mtl_pipeline,
                     supports_indirect_command_buffers),
            {0},
        },
};

class_spec mtl_pipeline_descriptor_class = {
    .name = "MTLComputePipelineDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_pipeline_descriptor),
    .set_defaults = set_descriptor_defaults,
    .methods = (const method_spec[]){METHOD("reset", "v@:", reset_descriptor), {0}},
    .properties =
        (const property_spec[]){
            OBJECT_PROPERTY("label", "setLabel:", mtl_pipeline_descriptor, label, &ns_string_class),
            OBJECT_PROPERTY("computeFunction", "setComputeFunction:", mtl_pipeline_descriptor,
                            function, &mtl_function_class),
            READONLY("buffers", mtl_pipeline_descriptor, buffers),
            PROPERTY("maxTotalThreadsPerThreadgroup",
                     "setMaxTotalThreadsPerThreadgroup:", mtl_pipeline_descriptor, max_threads),
            PROPERTY("maxCallStackDepth", "setMaxCallStackDepth:", mtl_pipeline_descriptor,
                     max_call_depth),
            PROPERTY("threadGroupSizeIsMultipleOfThreadExecutionWidth",
                     "setThreadGroupSizeIsMultipleOfThreadExecutionWidth:", mtl_pipeline_descriptor,
                     whole_simd_groups),
            PROPERTY("supportIndirectCommandBuffers", "setSupportIndirectCommandBuffers:",
                     mtl_pipeline_descriptor, indirect_command_buffers),
            {0},
        },
};

class_spec mtl_pipeline_buffer_descriptors_class = {
    .name = "MTLPipelineBufferDescriptorArray",
    .is_mutable = true,
    .size = sizeof(mtl_pipeline_buffer_descriptors),
    .finish_copy = copy_slots,
    .destroy = destroy_slots,
    .methods =
        (const method_spec[]){
            METHOD("objectAtIndexedSubscript:", "@@:Q", get_slot),
            METHOD("setObject:atIndexedSubscript:", "v@:@Q", set_slot),
            {0},
        },
};

class_spec mtl_pipeline_buffer_descriptor_class = {
    .name = "MTLPipelineBufferDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_pipeline_buffer_descriptor),
    .properties =
        (const property_spec[]){
            PROPERTY("mutability", "setMutability:", mtl_pipeline_buffer_descriptor, mutability),
            {0},
        },
};
