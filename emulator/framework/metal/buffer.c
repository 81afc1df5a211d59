/* MTLBuffer. Managed storage is shared storage by another name, as on Apple silicon. */
#include "emulator/framework/metal/resources.h"

#include <stdlib.h>
#include <unistd.h>

/* MTLResourceOptions has three fields of four bits. */
enum { CACHE_SHIFT = 0, STORAGE_SHIFT = 4, TRACKING_SHIFT = 8, OPTIONS_BITS = 12 };
enum { CACHE_WRITE_COMBINED = 1, TRACKING_DEFAULT = 0, TRACKING_TRACKED = 2 };
enum { PURGEABLE_KEEP_CURRENT = 1, PURGEABLE_NON_VOLATILE = 2, PURGEABLE_EMPTY = 4 };

typedef struct mtl_deallocation {
    ns_object base;
    kept_block *deallocator;
    void *pointer;
    uint64_t length;
} mtl_deallocation;

static uint64_t option_field(uint64_t options, int shift) {
    return options >> shift & 0xf;
}

static void validate(RECEIVER(const mtl_device), uint64_t length, uint64_t options) {
    REQUIRE(length > 0, "a buffer cannot have length 0");
    REQUIRE(options >> OPTIONS_BITS == 0 &&
                option_field(options, CACHE_SHIFT) <= CACHE_WRITE_COMBINED &&
                option_field(options, TRACKING_SHIFT) <= TRACKING_TRACKED,
            "options (%#" PRIx64 ") are not valid MTLResourceOptions", options);
    REQUIRE(option_field(options, STORAGE_SHIFT) <= MTL_STORAGE_PRIVATE,
            "a buffer's storage mode must be shared, managed or private");
}

static void validate_bytes(RECEIVER(const mtl_device), const void *pointer, uint64_t options) {
    REQUIRE_POINTER(pointer);
    REQUIRE(option_field(options, STORAGE_SHIFT) != MTL_STORAGE_PRIVATE,
            "a private buffer cannot be made from the host's bytes");
}

static int64_t signed_length(uint64_t length) {
    return length < INT64_MAX ? (int64_t)length : INT64_MAX;
}

static mtl_buffer *adopt_memory(RECEIVER(mtl_device), foil_buffer *memory, uint64_t options) {
    if (memory == NULL)
        return explain_nil(self, cmd, foil_last_error());
    mtl_buffer *buffer = mtl_object_new(&mtl_buffer_class, self);
    buffer->memory = memory;
    buffer->length = (uint64_t)foil_buffer_length(memory);
    buffer->options = options;
    if (option_field(options, TRACKING_SHIFT) == TRACKING_DEFAULT)
        buffer->options |= TRACKING_TRACKED << TRACKING_SHIFT;
    buffer->storage_mode = option_field(options, STORAGE_SHIFT);
    buffer->purgeable_state = PURGEABLE_NON_VOLATILE;
    return buffer;
}

static mtl_buffer *create(RECEIVER(mtl_device), const void *data, uint64_t length,
                          uint64_t options) {
    validate(self, cmd, length, options);
    const bool is_private = option_field(options, STORAGE_SHIFT) == MTL_STORAGE_PRIVATE;
    const foil_buffer_desc desc = {
        .length = signed_length(length),
        .storage = is_private ? FOIL_STORAGE_PRIVATE : FOIL_STORAGE_SHARED,
        .data = data,
        .zeroed = data == NULL,
    };
    foil_buffer *memory = NULL;
    (void)foil_buffer_create(self->gpu, &desc, &memory);
    return adopt_memory(self, cmd, memory, options);
}

static mtl_buffer *new_zeroed(RECEIVER(mtl_device), uint64_t length, uint64_t options) {
    return create(self, cmd, NULL, length, options);
}

static mtl_buffer *new_with_bytes(RECEIVER(mtl_device), const void *pointer, uint64_t length,
                                  uint64_t options) {
    validate_bytes(self, cmd, pointer, options);
    return create(self, cmd, pointer, length, options);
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

static mtl_buffer *new_no_copy(RECEIVER(mtl_device), void *pointer, uint64_t length,
                               uint64_t options, const block *deallocator) {
    validate(self, cmd, length, options);
    validate_bytes(self, cmd, pointer, options);
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    REQUIRE((uintptr_t)pointer % page == 0 && length % page == 0,
            "pointer (%p) and length (%" PRIu64 ") must be multiples of the page size, %" PRIu64,
            pointer, length, page);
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

static void destroy(void *object) {
    mtl_buffer *self = object;
    if (atomic_load(&self->unretained_uses) > 0) {
        const ns_string *label = self->object.label;
        fatal("an MTLBuffer (%s) was deallocated while a command buffer with unretained "
              "references still needs it",
              label != NULL ? string_utf8(label) : "no label");
    }
    foil_buffer_release(self->memory);
}

static void *contents(RECEIVER(mtl_buffer)) {
    return foil_buffer_contents(self->memory);
}

static uint64_t gpu_address(RECEIVER(mtl_buffer)) {
    return foil_buffer_address(self->memory);
}

static void did_modify(RECEIVER(mtl_buffer), ns_range range) {
    const mtl_buffer *buffer = self;
    REQUIRE(buffer->storage_mode == MTL_STORAGE_MANAGED, "the storage mode must be managed");
    REQUIRE_WITHIN(buffer, range.location, range.length);
}

static uint64_t cache_mode(RECEIVER(mtl_buffer)) {
    return option_field(self->options, CACHE_SHIFT);
}

static uint64_t tracking_mode(RECEIVER(mtl_buffer)) {
    return option_field(self->options, TRACKING_SHIFT);
}

static uint64_t set_purgeable_state(RECEIVER(mtl_buffer), uint64_t state) {
    REQUIRE(state >= PURGEABLE_KEEP_CURRENT && state <= PURGEABLE_EMPTY,
            "%" PRIu64 " is not an MTLPurgeableState", state);
    const uint64_t previous = self->purgeable_state;
    self->purgeable_state = state == PURGEABLE_KEEP_CURRENT ? previous : state;
    return previous;
}

static void *no_heap(RECEIVER(mtl_buffer)) {
    return NULL;
}

static void add_debug_marker(RECEIVER(mtl_buffer), const ns_string *marker, ns_range range) {
    const mtl_buffer *buffer = self;
    REQUIRE_KIND(marker, ns_string_class);
    REQUIRE_WITHIN(buffer, range.location, range.length);
}

const method_spec device_buffer_methods[] = {
    METHOD("newBufferWithLength:options:", "@@:QQ", new_zeroed),
    METHOD("newBufferWithBytes:length:options:", "@@:^vQQ", new_with_bytes),
    METHOD("newBufferWithBytesNoCopy:length:options:deallocator:", "@@:^vQQ@?", new_no_copy),
    {0},
};

class_spec mtl_buffer_class = {
    .name = "MTLBuffer",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_buffer),
    .destroy = destroy,
    .methods =
        (const method_spec[]){
            METHOD("contents", "^v@:", contents),
            METHOD("gpuAddress", "Q@:", gpu_address),
            METHOD("didModifyRange:", "v@:" RANGE_ENCODING, did_modify),
            METHOD("cpuCacheMode", "Q@:", cache_mode),
            METHOD("hazardTrackingMode", "Q@:", tracking_mode),
            METHOD("setPurgeableState:", "Q@:Q", set_purgeable_state),
            METHOD("heap", "@@:", no_heap),
            METHOD("addDebugMarker:range:", "v@:@" RANGE_ENCODING, add_debug_marker),
            METHOD("removeAllDebugMarkers", "v@:", do_nothing),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("length", mtl_buffer, length),
            READONLY("allocatedSize", mtl_buffer, length),
            READONLY("storageMode", mtl_buffer, storage_mode),
            READONLY("resourceOptions", mtl_buffer, options),
            {0},
        },
};

class_spec mtl_deallocation_class = {
    .name = "MTLBufferDeallocation",
    .is_protocol = true,
    .size = sizeof(mtl_deallocation),
    .destroy = destroy_deallocation,
};
