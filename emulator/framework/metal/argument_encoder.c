/* MTLArgumentEncoder. As on Apple silicon, an argument buffer is a plain struct that holds
 * gpuAddress and gpuResourceID values, so an encoder only finds the member that has an index. */
#include "emulator/framework/metal/programs.h"
#include "emulator/framework/metal/textures.h"

#include <stdlib.h>
#include <string.h>

typedef struct mtl_argument_descriptor {
    ns_object base;
    MTLDataType data_type;
    uint64_t index, array_length, alignment;
    MTLBindingAccess access;
    MTLTextureType texture_type;
} mtl_argument_descriptor;

typedef struct mtl_argument_encoder {
    mtl_object object;
    mtl_type *layout;
    mtl_buffer *target;
    uint64_t offset;
} mtl_argument_encoder;

static void destroy(void *object) {
    mtl_argument_encoder *self = object;
    object_release(self->layout);
    object_release(self->target);
}

class_spec mtl_argument_encoder_class = {
    .name = "MTLArgumentEncoder",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_argument_encoder),
    .destroy = destroy,
};

class_spec mtl_argument_descriptor_class = {
    .name = "MTLArgumentDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_argument_descriptor),
};

/* Making one */

static mtl_argument_encoder *encoder_new(mtl_device *device, const mtl_type *layout) {
    mtl_argument_encoder *encoder = mtl_object_new(&mtl_argument_encoder_class, device);
    encoder->layout = object_retain(layout);
    return encoder;
}

static mtl_argument_encoder *new_for_binding(RECEIVER(mtl_device), const mtl_binding *binding) {
    return encoder_new(self, binding->pointer->element);
}

/* Only a pipeline has reflection, and its types are the same whatever the constants are. */
static mtl_argument_encoder *new_for_function(RECEIVER(mtl_function), uint64_t index,
                                              mtl_binding **reflection) {
    const foil_pipeline_desc desc = {.kernel = self->kernel->name,
                                     .constants = self->constants,
                                     .constant_count = self->constant_count,
                                     .lenient = true};
    foil_pipeline *code = NULL;
    if (foil_pipeline_create(self->library->code, &desc, &code) != FOIL_OK)
        return explain_nil(self, cmd, foil_last_error());
    const foil_pipeline_info *info = foil_pipeline_get_info(code);
    mtl_binding *binding = NULL;
    for (const foil_parameter *each = info->parameters;
         binding == NULL && each < info->parameters + info->parameter_count; each++)
        if (each->kind == FOIL_BINDING_BUFFER && (uint64_t)each->slot == index)
            binding = binding_new(each);
    foil_pipeline_release(code);
    REQUIRE(binding != NULL, "%s has no buffer at index %" PRIu64, self->kernel->name, index);
    mtl_argument_encoder *encoder = new_for_binding(self->object.device, cmd, binding);
    if (reflection != NULL)
        *reflection = object_lend(binding);
    object_release(binding);
    return encoder;
}

static int64_t aligned(int64_t offset, int64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

/* What an encoder tells apart. All constants are opaque to it. */
static foil_data_kind kind_of(MTLDataType type) {
    switch (type) {
    case MTLDataTypePointer: return FOIL_DATA_POINTER;
    case MTLDataTypeTexture: return FOIL_DATA_TEXTURE;
    case MTLDataTypeSampler: return FOIL_DATA_SAMPLER;
    default: return FOIL_DATA_OPAQUE;
    }
}

/* An array of the descriptor's type, even if it has one element. */
static void describe(RECEIVER(mtl_device), const mtl_argument_descriptor *descriptor,
                     foil_data_type types[2]) {
    REQUIRE_KIND(descriptor, mtl_argument_descriptor_class);
    const MTLSizeAndAlign layout = data_type_layout(descriptor->data_type);
    REQUIRE(layout.size > 0,
            "dataType (%" PRIu64 ") must be a number, vector, matrix, pointer, texture or sampler",
            descriptor->data_type);
    REQUIRE(descriptor->array_length <= INT32_MAX && descriptor->alignment <= INT32_MAX,
            "arrayLength or constantBlockAlignment is too large");
    const int64_t count = descriptor->array_length > 0 ? (int64_t)descriptor->array_length : 1;
    const uint64_t alignment =
        descriptor->alignment > layout.align ? descriptor->alignment : layout.align;
    types[1] =
        (foil_data_type){.kind = kind_of(descriptor->data_type), .size = (int64_t)layout.size};
    types[0] = (foil_data_type){.kind = FOIL_DATA_ARRAY,
                                .size = count * types[1].size,
                                .alignment = (int64_t)alignment,
                                .count = count,
                                .element = &types[1]};
}

static mtl_argument_encoder *new_described(RECEIVER(mtl_device), const ns_array *descriptors) {
    foil_member *members = allocate(descriptors->count, sizeof *members);
    foil_data_type *types = allocate(2 * descriptors->count, sizeof *types);
    foil_data_type whole = {.kind = FOIL_DATA_STRUCT, .alignment = 1, .members = members};
    for (size_t i = 0; i < descriptors->count; i++) {
        const mtl_argument_descriptor *descriptor = descriptors->items[i];
        const foil_data_type *type = &types[2 * i];
        describe(self, cmd, descriptor, &types[2 * i]);
        members[whole.count++] = (foil_member){.name = "",
                                               .offset = aligned(whole.size, type->alignment),
                                               .type = type,
                                               .has_id = true,
                                               .id = (int)descriptor->index};
        whole.size = members[i].offset + type->size;
        whole.alignment = type->alignment > whole.alignment ? type->alignment : whole.alignment;
    }
    whole.size = aligned(whole.size, whole.alignment);
    mtl_type *layout = type_new(&whole);
    mtl_argument_encoder *encoder = encoder_new(self, layout);
    object_release(layout);
    free(types);
    free(members);
    return encoder;
}

/* Encoding */

/* The innermost type that has the index, or NULL. Its offset is added to `*offset`. */
static const mtl_type *find(const mtl_type *type, uint64_t index, uint64_t *offset) {
    if (type->data_type == MTLDataTypeArray) {
        if (index >= type->index_count)
            return NULL;
        *offset += index / type->element->index_count * type->element->size;
        return find(type->element, index % type->element->index_count, offset);
    }
    if (type->data_type != MTLDataTypeStruct)
        return index == 0 ? type : NULL;
    for (size_t i = 0; i < type->members->count; i++) {
        const mtl_member *member = type->members->items[i];
        if (index - member->argument_index < member->type->index_count) {
            *offset += member->offset;
            return find(member->type, index - member->argument_index, offset);
        }
    }
    return NULL;
}

static const mtl_type *member_at(RECEIVER(mtl_argument_encoder), uint64_t index,
                                 foil_data_kind kind, uint64_t *offset) {
    static const char *const nouns[] = {[FOIL_DATA_OPAQUE] = "constant",
                                        [FOIL_DATA_POINTER] = "pointer",
                                        [FOIL_DATA_TEXTURE] = "texture",
                                        [FOIL_DATA_SAMPLER] = "sampler"};
    const mtl_type *type = find(self->layout, index, offset);
    REQUIRE(type != NULL && kind_of(type->data_type) == kind,
            "the argument buffer has no %s at index %" PRIu64, nouns[kind], index);
    return type;
}

static void *address_of(RECEIVER(mtl_argument_encoder), uint64_t index, foil_data_kind kind) {
    const mtl_buffer *target = self->target;
    REQUIRE(target != NULL, "no argument buffer is set");
    uint64_t offset = self->offset;
    const uint64_t size = member_at(self, cmd, index, kind, &offset)->size;
    REQUIRE(offset >= self->offset && is_within(target, offset, size),
            OVERRUN(target, offset, size));
    char *contents = foil_buffer_contents(target->storage->memory);
    REQUIRE(contents != NULL, "the host cannot write to a private argument buffer");
    return contents + offset;
}

static void set_target(RECEIVER(mtl_argument_encoder), const mtl_buffer *buffer, uint64_t offset,
                       uint64_t element) {
    mtl_buffer *previous = self->target;
    self->target = object_retain(buffer);
    self->offset = offset + (element * self->layout->size);
    object_release(previous);
}

static void set_buffer(RECEIVER(mtl_argument_encoder), const mtl_buffer *buffer, uint64_t offset,
                       uint64_t index) {
    const uint64_t address =
        buffer != NULL ? foil_buffer_address(buffer->storage->memory) + offset : 0;
    memcpy(address_of(self, cmd, index, FOIL_DATA_POINTER), &address, sizeof address);
}

static void set_buffers(RECEIVER(mtl_argument_encoder), const mtl_buffer *const *buffers,
                        const uint64_t *offsets, NSRange range) {
    REQUIRE_ARRAY(buffers, range.length);
    REQUIRE_ARRAY(offsets, range.length);
    for (uint64_t i = 0; i < range.length; i++) {
        REQUIRE_KIND_OR_NIL(buffers[i], mtl_buffer_class);
        set_buffer(self, cmd, buffers[i], offsets[i], range.location + i);
    }
}

static void set_texture(RECEIVER(mtl_argument_encoder), const mtl_texture *texture,
                        uint64_t index) {
    const uint64_t resource_id = texture != NULL ? texture->info->resource_id : 0;
    memcpy(address_of(self, cmd, index, FOIL_DATA_TEXTURE), &resource_id, sizeof resource_id);
}

static void set_sampler(RECEIVER(mtl_argument_encoder), const mtl_sampler *sampler,
                        uint64_t index) {
    const uint64_t resource_id = sampler != NULL ? sampler_stored_id(THIS_CALL, sampler) : 0;
    memcpy(address_of(self, cmd, index, FOIL_DATA_SAMPLER), &resource_id, sizeof resource_id);
}

static void set_textures(RECEIVER(mtl_argument_encoder), const mtl_texture *const *textures,
                         NSRange range) {
    REQUIRE_ARRAY(textures, range.length);
    for (uint64_t i = 0; i < range.length; i++) {
        REQUIRE_KIND_OR_NIL(textures[i], mtl_texture_class);
        set_texture(self, cmd, textures[i], range.location + i);
    }
}

static void set_samplers(RECEIVER(mtl_argument_encoder), const mtl_sampler *const *samplers,
                         NSRange range) {
    REQUIRE_ARRAY(samplers, range.length);
    for (uint64_t i = 0; i < range.length; i++) {
        REQUIRE_KIND_OR_NIL(samplers[i], mtl_sampler_class);
        set_sampler(self, cmd, samplers[i], range.location + i);
    }
}

static void *constant_data(RECEIVER(mtl_argument_encoder), uint64_t index) {
    return address_of(self, cmd, index, FOIL_DATA_OPAQUE);
}

static mtl_argument_encoder *new_nested(RECEIVER(mtl_argument_encoder), uint64_t index) {
    uint64_t offset = 0;
    const mtl_type *target = member_at(self, cmd, index, FOIL_DATA_POINTER, &offset)->element;
    return target->holds_resources ? encoder_new(self->object.device, target) : NULL;
}

#include "methods/metal/argument_encoder.inc"
