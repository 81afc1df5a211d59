/* MTLComputeCommandEncoder: bindings, and the rules that a dispatch must keep. */
#include "emulator/framework/metal/commands.h"

enum { SLOTS = 31, DISPATCH_SERIAL = 0, DISPATCH_CONCURRENT = 1, SCOPE_BUFFERS = 1 };
enum { INDIRECT_ARGUMENTS_SIZE = 3 * sizeof(uint32_t) };

typedef struct mtl_compute_pass {
    ns_object base;
    uint64_t dispatch_type;
} mtl_compute_pass;

/* A buffer, bytes or nothing. The command buffer keeps either alive. */
typedef struct {
    const mtl_buffer *buffer;
    uint64_t offset;
    const dispatch_data *bytes;
} binding;

typedef struct mtl_compute_encoder {
    mtl_encoder encoder;
    uint64_t dispatch_type;
    const mtl_pipeline *pipeline;
    binding bindings[SLOTS];
    uint64_t threadgroup_lengths[SLOTS];
    size_t first_declared; /* where its useResource calls start in the command buffer's list */
} mtl_compute_encoder;

#define LIMITS (self->encoder.object.device->limits)
#define REQUIRE_SLOT(index)                                                                        \
    REQUIRE((index) < SLOTS, "index (%" PRIu64 ") must be less than %d", (index), SLOTS)

/* Bindings */

static void set_pipeline(RECEIVER(mtl_compute_encoder), const mtl_pipeline *state) {
    REQUIRE_OPEN();
    REQUIRE_KIND(state, mtl_pipeline_class);
    self->pipeline = command_buffer_adopt(self->encoder.commands, object_retain(state));
}

static void set_offset(RECEIVER(mtl_compute_encoder), uint64_t offset, uint64_t index) {
    REQUIRE_OPEN();
    REQUIRE_SLOT(index);
    const mtl_buffer *buffer = self->bindings[index].buffer;
    REQUIRE(buffer != NULL, "no buffer is bound at index %" PRIu64, index);
    REQUIRE(offset < buffer->length,
            "offset (%" PRIu64 ") must be less than the buffer's length (%" PRIu64 ")", offset,
            buffer->length);
    self->bindings[index].offset = offset;
}

static void set_buffer(RECEIVER(mtl_compute_encoder), mtl_buffer *buffer, uint64_t offset,
                       uint64_t index) {
    REQUIRE_OPEN();
    REQUIRE_SLOT(index);
    self->bindings[index] = (binding){.buffer = buffer};
    if (buffer == NULL) {
        REQUIRE(offset == 0, "offset (%" PRIu64 ") must be 0 when the buffer is nil", offset);
        return;
    }
    REQUIRE_KIND(buffer, mtl_buffer_class);
    set_offset(self, cmd, offset, index);
    command_buffer_use(self->encoder.commands, buffer);
}

static void set_buffers(RECEIVER(mtl_compute_encoder), mtl_buffer *const *buffers,
                        const uint64_t *offsets, ns_range range) {
    REQUIRE_ARRAY(buffers, range.length);
    REQUIRE_ARRAY(offsets, range.length);
    for (uint64_t i = 0; i < range.length; i++)
        set_buffer(self, cmd, buffers[i], offsets[i], range.location + i);
}

static void set_bytes(RECEIVER(mtl_compute_encoder), const void *bytes, uint64_t length,
                      uint64_t index) {
    REQUIRE_OPEN();
    REQUIRE_SLOT(index);
    REQUIRE_ARRAY(bytes, length);
    REQUIRE(length <= (uint64_t)LIMITS->max_inline_bytes,
            "length (%" PRIu64 ") must be at most %" PRId64, length, LIMITS->max_inline_bytes);
    const dispatch_data *copy = dispatch_data_create(bytes, length, NULL, NULL);
    self->bindings[index] = (binding){.bytes = command_buffer_adopt(self->encoder.commands, copy)};
}

static void set_threadgroup_length(RECEIVER(mtl_compute_encoder), uint64_t length, uint64_t index) {
    REQUIRE_OPEN();
    REQUIRE_SLOT(index);
    REQUIRE(length % (uint64_t)LIMITS->threadgroup_length_multiple == 0,
            "length (%" PRIu64 ") must be a multiple of %" PRId64, length,
            LIMITS->threadgroup_length_multiple);
    REQUIRE(length <= (uint64_t)LIMITS->max_threadgroup_memory,
            "length (%" PRIu64 ") must be at most %" PRId64, length,
            LIMITS->max_threadgroup_memory);
    self->threadgroup_lengths[index] = length;
}

static void use_resource(RECEIVER(mtl_compute_encoder), mtl_buffer *resource,
                         IGNORED uint64_t usage) {
    REQUIRE_OPEN();
    REQUIRE_KIND(resource, mtl_buffer_class);
    mtl_command_buffer *commands = self->encoder.commands;
    for (size_t i = self->first_declared; i < commands->declared.count; i++)
        if (commands->declared.items[i] == resource)
            return;
    command_buffer_use(commands, resource);
    buffer_list_add(&commands->declared, resource);
}

static void use_resources(RECEIVER(mtl_compute_encoder), mtl_buffer *const *resources,
                          uint64_t count, uint64_t usage) {
    REQUIRE_ARRAY(resources, count);
    for (uint64_t i = 0; i < count; i++)
        use_resource(self, cmd, resources[i], usage);
}

/* Barriers */

static void add_barrier(mtl_compute_encoder *self) {
    if (self->dispatch_type == DISPATCH_CONCURRENT)
        command_buffer_add(self->encoder.commands, &(command){.kind = COMMAND_BARRIER});
}

static void barrier_with_scope(RECEIVER(mtl_compute_encoder), uint64_t scope) {
    REQUIRE_OPEN();
    if (scope & SCOPE_BUFFERS)
        add_barrier(self);
}

static void barrier_with_resources(RECEIVER(mtl_compute_encoder),
                                   const mtl_buffer *const *resources, uint64_t count) {
    REQUIRE_OPEN();
    REQUIRE_ARRAY(resources, count);
    for (uint64_t i = 0; i < count; i++)
        REQUIRE_KIND(resources[i], mtl_buffer_class);
    add_barrier(self);
}

/* Dispatches */

static foil_argument buffer_argument(const binding *bound, int slot) {
    if (bound->buffer != NULL) {
        return (foil_argument){
            .slot = slot, .buffer = bound->buffer->memory, .offset = (int64_t)bound->offset};
    }
    if (bound->bytes != NULL && bound->bytes->size > 0) {
        return (foil_argument){
            .slot = slot, .bytes = bound->bytes->bytes, .length = (int64_t)bound->bytes->size};
    }
    return (foil_argument){.slot = slot};
}

static void validate_argument(RECEIVER(const mtl_compute_encoder), const foil_parameter *parameter,
                              const foil_argument *argument) {
    const char *kernel = self->pipeline->info->kernel;
    const char *kind = parameter->space == FOIL_SPACE_THREADGROUP ? "threadgroup memory" : "buffer";
    const int64_t room = argument->buffer != NULL
                             ? foil_buffer_length(argument->buffer) - argument->offset
                             : argument->length + argument->threadgroup_length;
    REQUIRE(room > 0, "%s: missing %s binding at index %d for %s", kernel, kind, parameter->slot,
            parameter->name);
    REQUIRE(room >= parameter->type->size,
            "%s: the %s binding at index %d has space for %" PRId64 " bytes, but %s needs %" PRId64,
            kernel, kind, parameter->slot, room, parameter->name, parameter->type->size);
    REQUIRE(parameter->space != FOIL_SPACE_CONSTANT ||
                argument->offset % LIMITS->constant_offset_alignment == 0,
            "%s: the offset (%" PRId64 ") of the constant buffer %s must be a multiple of %" PRId64,
            kernel, argument->offset, parameter->name, LIMITS->constant_offset_alignment);
}

static void gather_arguments(RECEIVER(mtl_compute_encoder), foil_launch_desc *desc) {
    const foil_pipeline_info *info = self->pipeline->info;
    foil_argument arguments[2 * SLOTS];
    int64_t threadgroup_memory = info->static_threadgroup_memory;
    size_t count = 0;
    for (int64_t i = 0; i < info->parameter_count; i++) {
        const foil_parameter *parameter = &info->parameters[i];
        const int slot = parameter->slot;
        if (!parameter->is_used)
            continue;
        REQUIRE(count < sizeof arguments / sizeof *arguments, "the kernel has too many parameters");
        arguments[count] =
            parameter->space == FOIL_SPACE_THREADGROUP
                ? (foil_argument){.slot = slot,
                                  .threadgroup_length = (int64_t)self->threadgroup_lengths[slot]}
                : buffer_argument(&self->bindings[slot], slot);
        validate_argument(self, cmd, parameter, &arguments[count]);
        threadgroup_memory += arguments[count++].threadgroup_length;
    }
    REQUIRE(threadgroup_memory <= LIMITS->max_threadgroup_memory,
            "%s: threadgroup memory (%" PRId64 " bytes) must be at most %" PRId64, info->kernel,
            threadgroup_memory, LIMITS->max_threadgroup_memory);
    const dispatch_data *kept = command_buffer_adopt(
        self->encoder.commands,
        dispatch_data_create(arguments, count * sizeof *arguments, NULL, NULL));
    desc->arguments = kept->bytes;
    desc->argument_count = (int64_t)count;
}

static foil_extent extent_of(RECEIVER(const mtl_compute_encoder), const char *name, mtl_size size,
                             const int64_t largest[3]) {
    const uint64_t sizes[] = {size.width, size.height, size.depth};
    static const char *const axes[] = {"width", "height", "depth"};
    for (int i = 0; i < 3; i++) {
        REQUIRE(sizes[i] > 0, "%s.%s must not be 0", name, axes[i]);
        REQUIRE(sizes[i] <= (uint64_t)largest[i], "%s.%s (%" PRIu64 ") must be at most %" PRId64,
                name, axes[i], sizes[i], largest[i]);
    }
    return foil_3d((int64_t)size.width, (int64_t)size.height, (int64_t)size.depth);
}

static foil_extent grid_of(RECEIVER(const mtl_compute_encoder), const char *name, mtl_size size) {
    const int64_t largest = LIMITS->max_threads_per_axis;
    return extent_of(self, cmd, name, size, (const int64_t[]){largest, largest, largest});
}

static void dispatch(RECEIVER(mtl_compute_encoder), foil_launch_desc desc, mtl_size group_size) {
    REQUIRE_OPEN();
    REQUIRE(self->pipeline != NULL, "no compute pipeline state is set");
    const foil_pipeline_info *info = self->pipeline->info;
    desc.group_size =
        extent_of(self, cmd, "threadsPerThreadgroup", group_size, LIMITS->max_group_size);
    const int64_t threads = (int64_t)(group_size.width * group_size.height * group_size.depth);
    REQUIRE(threads <= info->max_threads_per_group,
            "%s: the threads in a threadgroup (%" PRId64 ") must be at most %" PRId64, info->kernel,
            threads, info->max_threads_per_group);
    REQUIRE(!self->pipeline->needs_whole_simd_groups || threads % info->sub_group_size == 0,
            "%s: the threads in a threadgroup (%" PRId64 ") must be a multiple of %" PRId64
            ", as the pipeline's descriptor promised",
            info->kernel, threads, info->sub_group_size);
    gather_arguments(self, cmd, &desc);
    desc.pipeline = self->pipeline->code;
    desc.concurrent = self->dispatch_type == DISPATCH_CONCURRENT;
    const ns_string *label = self->encoder.object.label;
    if (label != NULL) {
        desc.label =
            string_utf8(command_buffer_adopt(self->encoder.commands, object_retain(label)));
    }
    command_buffer_add(self->encoder.commands,
                       &(command){.kind = COMMAND_DISPATCH,
                                  .dispatch = {desc, self->first_declared,
                                               self->encoder.commands->declared.count}});
}

static void dispatch_threads(RECEIVER(mtl_compute_encoder), mtl_size threads, mtl_size group_size) {
    dispatch(self, cmd,
             (foil_launch_desc){.threads = grid_of(self, cmd, "threadsPerGrid", threads)},
             group_size);
}

static void dispatch_groups(RECEIVER(mtl_compute_encoder), mtl_size groups, mtl_size group_size) {
    dispatch(self, cmd,
             (foil_launch_desc){.groups = grid_of(self, cmd, "threadgroupsPerGrid", groups)},
             group_size);
}

static void dispatch_indirect(RECEIVER(mtl_compute_encoder), mtl_buffer *buffer, uint64_t offset,
                              mtl_size group_size) {
    REQUIRE_KIND(buffer, mtl_buffer_class);
    REQUIRE(offset % sizeof(uint32_t) == 0, "offset (%" PRIu64 ") must be a multiple of 4", offset);
    REQUIRE_WITHIN(buffer, offset, INDIRECT_ARGUMENTS_SIZE);
    dispatch(self, cmd,
             (foil_launch_desc){.indirect = buffer->memory, .indirect_offset = (int64_t)offset},
             group_size);
    command_buffer_use(self->encoder.commands, buffer);
}

/* Opening one */

static mtl_compute_encoder *open_with_type(RECEIVER(mtl_command_buffer), uint64_t type) {
    REQUIRE(type <= DISPATCH_CONCURRENT, "%" PRIu64 " is not an MTLDispatchType", type);
    mtl_compute_encoder *encoder = encoder_open(self, cmd, &mtl_compute_encoder_class);
    encoder->dispatch_type = type;
    encoder->first_declared = self->declared.count;
    /* Its dispatches may overlap each other, but not those of the pass before. */
    add_barrier(encoder);
    return encoder;
}

static mtl_compute_encoder *open_serial(RECEIVER(mtl_command_buffer)) {
    return open_with_type(self, cmd, DISPATCH_SERIAL);
}

static mtl_compute_encoder *open_described(RECEIVER(mtl_command_buffer),
                                           const mtl_compute_pass *descriptor) {
    REQUIRE_KIND(descriptor, mtl_compute_pass_class);
    return open_with_type(self, cmd, descriptor->dispatch_type);
}

static void *autoreleased_pass(CLASS_RECEIVER) {
    return object_autorelease(object_new(&mtl_compute_pass_class));
}

const method_spec command_buffer_compute_methods[] = {
    METHOD("computeCommandEncoder", "@@:", open_serial),
    METHOD("computeCommandEncoderWithDispatchType:", "@@:Q", open_with_type),
    METHOD("computeCommandEncoderWithDescriptor:", "@@:@", open_described),
    {0},
};

class_spec mtl_compute_encoder_class = {
    .name = "MTLComputeCommandEncoder",
    .super = &mtl_encoder_class,
    .is_protocol = true,
    .size = sizeof(mtl_compute_encoder),
    .methods =
        (const method_spec[]){
            METHOD("setComputePipelineState:", "v@:@", set_pipeline),
            METHOD("setBuffer:offset:atIndex:", "v@:@QQ", set_buffer),
            METHOD("setBufferOffset:atIndex:", "v@:QQ", set_offset),
            METHOD("setBuffers:offsets:withRange:", "v@:^@^Q" RANGE_ENCODING, set_buffers),
            METHOD("setBytes:length:atIndex:", "v@:^vQQ", set_bytes),
            METHOD("setThreadgroupMemoryLength:atIndex:", "v@:QQ", set_threadgroup_length),
            METHOD("useResource:usage:", "v@:@Q", use_resource),
            METHOD("useResources:count:usage:", "v@:^@QQ", use_resources),
            METHOD("memoryBarrierWithScope:", "v@:Q", barrier_with_scope),
            METHOD("memoryBarrierWithResources:count:", "v@:^@Q", barrier_with_resources),
            METHOD("dispatchThreads:threadsPerThreadgroup:", "v@:" SIZE_ENCODING SIZE_ENCODING,
                   dispatch_threads),
            METHOD("dispatchThreadgroups:threadsPerThreadgroup:", "v@:" SIZE_ENCODING SIZE_ENCODING,
                   dispatch_groups),
            METHOD("dispatchThreadgroupsWithIndirectBuffer:indirectBufferOffset:"
                   "threadsPerThreadgroup:",
                   "v@:@Q" SIZE_ENCODING, dispatch_indirect),
            {0},
        },
    .properties =
        (const property_spec[]){READONLY("dispatchType", mtl_compute_encoder, dispatch_type), {0}},
};

class_spec mtl_compute_pass_class = {
    .name = "MTLComputePassDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_compute_pass),
    .class_methods =
        (const method_spec[]){METHOD("computePassDescriptor", "@#:", autoreleased_pass), {0}},
    .properties =
        (const property_spec[]){
            PROPERTY("dispatchType", "setDispatchType:", mtl_compute_pass, dispatch_type),
            {0},
        },
};
