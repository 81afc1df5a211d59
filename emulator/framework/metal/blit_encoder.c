/* MTLBlitCommandEncoder, for buffers. Apple silicon needs no alignment of offsets or sizes. */
#include "emulator/framework/metal/commands.h"

static void copy(RECEIVER(mtl_encoder), mtl_buffer *source, uint64_t source_offset,
                 mtl_buffer *destination, uint64_t destination_offset, uint64_t size) {
    REQUIRE_OPEN();
    REQUIRE_KIND(source, mtl_buffer_class);
    REQUIRE_KIND(destination, mtl_buffer_class);
    REQUIRE_WITHIN(source, source_offset, size);
    REQUIRE_WITHIN(destination, destination_offset, size);
    REQUIRE(source != destination || source_offset + size <= destination_offset ||
                destination_offset + size <= source_offset,
            "the source and destination ranges overlap");
    command_buffer_use(self->commands, source);
    command_buffer_use(self->commands, destination);
    command_buffer_add(self->commands, &(command){.kind = COMMAND_COPY,
                                                  .blit = {.to = destination->memory,
                                                           .from = source->memory,
                                                           .to_offset = (int64_t)destination_offset,
                                                           .from_offset = (int64_t)source_offset,
                                                           .length = (int64_t)size}});
}

static void fill(RECEIVER(mtl_encoder), mtl_buffer *buffer, ns_range range, uint8_t value) {
    REQUIRE_OPEN();
    REQUIRE_KIND(buffer, mtl_buffer_class);
    REQUIRE(range.length > 0, "the range must not be empty");
    REQUIRE_WITHIN(buffer, range.location, range.length);
    command_buffer_use(self->commands, buffer);
    command_buffer_add(self->commands, &(command){.kind = COMMAND_FILL,
                                                  .blit = {.to = buffer->memory,
                                                           .to_offset = (int64_t)range.location,
                                                           .length = (int64_t)range.length,
                                                           .value = value}});
}

static void synchronize(RECEIVER(mtl_encoder), mtl_buffer *resource) {
    REQUIRE_OPEN();
    REQUIRE_KIND(resource, mtl_buffer_class);
    REQUIRE(resource->storage_mode == MTL_STORAGE_MANAGED, "the storage mode must be managed");
    command_buffer_use(self->commands, resource);
}

static mtl_encoder *open_blit(RECEIVER(mtl_command_buffer)) {
    return encoder_open(self, cmd, &mtl_blit_encoder_class);
}

static mtl_encoder *open_described(RECEIVER(mtl_command_buffer), const ns_object *descriptor) {
    REQUIRE_KIND(descriptor, mtl_blit_pass_class);
    return open_blit(self, cmd);
}

static void *autoreleased_pass(CLASS_RECEIVER) {
    return object_autorelease(object_new(&mtl_blit_pass_class));
}

const method_spec command_buffer_blit_methods[] = {
    METHOD("blitCommandEncoder", "@@:", open_blit),
    METHOD("blitCommandEncoderWithDescriptor:", "@@:@", open_described),
    {0},
};

class_spec mtl_blit_encoder_class = {
    .name = "MTLBlitCommandEncoder",
    .super = &mtl_encoder_class,
    .is_protocol = true,
    .size = sizeof(mtl_encoder),
    .methods =
        (const method_spec[]){
            METHOD("copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", "v@:@Q@QQ",
                   copy),
            METHOD("fillBuffer:range:value:", "v@:@" RANGE_ENCODING "C", fill),
            METHOD("synchronizeResource:", "v@:@", synchronize),
            {0},
        },
};

class_spec mtl_blit_pass_class = {
    .name = "MTLBlitPassDescriptor",
    .is_mutable = true,
    .size = sizeof(ns_object),
    .class_methods =
        (const method_spec[]){METHOD("blitPassDescriptor", "@#:", autoreleased_pass), {0}},
};
