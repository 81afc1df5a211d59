/* MTLBuffer. As on Apple silicon, managed storage is shared storage by another name, and memory
 * that is wrapped need not be whole pages. */
#include "emulator/framework/metal/resources.h"

typedef struct mtl_deallocation {
    ns_object base;
    kept_block *deallocator;
    void *pointer;
    uint64_t length;
} mtl_deallocation;

bool buffer_request_is_valid(call_site site, uint64_t length, MTLResourceOptions options) {
    const resource_modes modes = modes_of(options, MTLHazardTrackingModeDefault);
    (void)EXPECT_AT(site,
                    modes.options == options && modes.cache <= MTLCPUCacheModeWriteCombined &&
                        modes.tracking <= MTLHazardTrackingModeTracked,
                    "options (%#" PRIx64 ") are not valid MTLResourceOptions", options);
    return EXPECT_AT(site, length > 0, "a buffer cannot have length 0") &&
           EXPECT_AT(site, modes.storage <= MTLStorageModePrivate,
                     "a buffer's storage mode must be shared, managed or private");
}

static bool is_private(MTLResourceOptions options) {
    return (options & MTLResourceStorageModeMask) == MTLResourceStorageModePrivate;
}

static void check_bytes(RECEIVER(const mtl_device), const void *pointer,
                        MTLResourceOptions options) {
    REQUIRE_POINTER(pointer);
    (void)EXPECT(!is_private(options), "a private buffer cannot be made from the host's bytes");
}

static mtl_buffer *adopt_memory(RECEIVER(mtl_device), foil_buffer *memory,
                                MTLResourceOptions options) {
    if (memory == NULL)
        return explain_nil(self, cmd, foil_last_error());
    const resource_modes modes = modes_of(options, MTLHazardTrackingModeTracked);
    return resource_new(&mtl_buffer_class, self,
                        storage_new(memory, modes.tracking != MTLHazardTrackingModeUntracked),
                        modes);
}

static mtl_buffer *create(RECEIVER(mtl_device), uint64_t length, MTLResourceOptions options,
                          const void *data) {
    if (!buffer_request_is_valid(THIS_CALL, length, options))
        return NULL;
    const bool is_shared = !is_private(options) || data != NULL;
    /* The emulator's memory starts as zeros unasked. Not asking lets the `poison` option act. */
    const foil_buffer_desc desc = {
        .length = signed_length(length),
        .storage = is_shared ? FOIL_STORAGE_SHARED : FOIL_STORAGE_PRIVATE,
        .data = data,
        .zeroed = !is_shared,
    };
    foil_buffer *memory = NULL;
    (void)foil_buffer_create(self->gpu, &desc, &memory);
    (void)foil_buffer_contents(memory); /* from here on, it counts as written */
    return adopt_memory(self, cmd, memory, options);
}

static mtl_buffer *new_with_bytes(RECEIVER(mtl_device), const void *pointer, uint64_t length,
                                  MTLResourceOptions options) {
    if (length > 0)
        check_bytes(self, cmd, pointer, options);
    return create(self, cmd, length, options, pointer);
}

static void call_deallocator(void *object) {
    const mtl_deallocation *pending = object;
    const block *deallocator = pending->deallocator->copy;
    BLOCK_FUNCTION(deallocator, void *, uint64_t)(deallocator, pending->pointer, pending->length);
}

static void deallocate(IGNORED void *data, void *pending) {
    job_run(call_deallocator, pending);
}

static void destroy_deallocation(void *object) {
    object_release(((mtl_deallocation *)object)->deallocator);
}

class_spec mtl_deallocation_class = {
    .name = "MTLBufferDeallocation",
    .is_protocol = true,
    .size = sizeof(mtl_deallocation),
    .destroy = destroy_deallocation,
};

static mtl_buffer *new_no_copy(RECEIVER(mtl_device), void *pointer, uint64_t length,
                               MTLResourceOptions options, const block *deallocator) {
    if (!buffer_request_is_valid(THIS_CALL, length, options))
        return NULL;
    check_bytes(self, cmd, pointer, options);
    foil_wrap_desc desc = {.data = pointer, .length = signed_length(length)};
    if (deallocator != NULL) {
        mtl_deallocation *pending = object_new(&mtl_deallocation_class);
        pending->deallocator = block_keep(deallocator);
        pending->pointer = pointer;
        pending->length = length;
        desc.finished = deallocate;
        desc.context = pending;
    }
    foil_buffer *memory = NULL;
    if (foil_buffer_wrap(self->gpu, &desc, &memory) != FOIL_OK)
        object_release(desc.context);
    return adopt_memory(self, cmd, memory, options);
}

static void *contents(RECEIVER(mtl_buffer)) {
    return is_private(self->modes.options) ? NULL : foil_buffer_contents(self->storage->memory);
}

static uint64_t gpu_address(RECEIVER(mtl_buffer)) {
    return foil_buffer_address(self->storage->memory);
}

static void did_modify(RECEIVER(mtl_buffer), NSRange range) {
    const mtl_buffer *buffer = self;
    (void)(EXPECT(self->modes.storage == MTLStorageModeManaged,
                  "the storage mode must be managed") &&
           EXPECT_WITHIN(buffer, range.location, range.length));
}

class_spec mtl_buffer_class = {
    .name = "MTLBuffer",
    .super = &mtl_resource_class,
    .is_protocol = true,
    .size = sizeof(mtl_buffer),
};

#include "methods/metal/buffer.inc"
