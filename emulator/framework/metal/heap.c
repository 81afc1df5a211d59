/* MTLHeap. It is one block of memory, and each of its resources wraps a range of that. So they can
 * alias as they do on a Mac, and yet each has its own bounds. */
#include "emulator/framework/metal/textures.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 256 };

typedef struct mtl_heap_descriptor {
    ns_object base;
    uint64_t size;
    MTLHeapType type;
    resource_modes modes;
} mtl_heap_descriptor;

typedef struct {
    mtl_storage *storage; /* borrowed from the buffer, which leaves when it is deallocated */
    uint64_t offset, size;
    bool is_aliasable;
} occupant;

struct mtl_heap {
    mtl_object object;
    mtl_storage *storage;
    MTLHeapType type;
    resource_modes modes;
    MTLPurgeableState purgeable_state;
    pthread_mutex_t lock;
    occupant *occupants; /* by offset */
    size_t count;
};

static uint64_t rounded_up(uint64_t size, uint64_t alignment) {
    return size > UINT64_MAX - alignment ? UINT64_MAX
                                         : (size + alignment - 1) / alignment * alignment;
}

static MTLSizeAndAlign size_and_align(RECEIVER(mtl_device), uint64_t length,
                                      IGNORED MTLResourceOptions options) {
    return (MTLSizeAndAlign){rounded_up(length, ALIGNMENT), ALIGNMENT};
}

static MTLSizeAndAlign texture_size_and_align(RECEIVER(mtl_device),
                                              const mtl_texture_descriptor *descriptor) {
    foil_texture_desc desc;
    return size_and_align(self, cmd, describe_texture(self, cmd, descriptor, &desc), 0);
}

static mtl_heap *new_heap(RECEIVER(mtl_device), const mtl_heap_descriptor *descriptor) {
    if (!EXPECT(descriptor->size > 0, "a heap cannot have size 0") ||
        !EXPECT(descriptor->modes.storage <= MTLStorageModePrivate,
                "a heap's storage mode must be shared or private"))
        return NULL;
    if (descriptor->type != MTLHeapTypeAutomatic && descriptor->type != MTLHeapTypePlacement)
        return explain_nil(self, cmd, "this device has only automatic and placement heaps");
    const foil_buffer_desc desc = {.length = signed_length(rounded_up(descriptor->size, ALIGNMENT)),
                                   .storage = FOIL_STORAGE_SHARED,
                                   .zeroed = true};
    foil_buffer *memory = NULL;
    if (foil_buffer_create(self->gpu, &desc, &memory) != FOIL_OK)
        return explain_nil(self, cmd, foil_last_error());
    mtl_heap *heap = mtl_object_new(&mtl_heap_class, self);
    heap->type = descriptor->type;
    heap->modes = modes_of(options_of(descriptor->modes), MTLHazardTrackingModeUntracked);
    heap->storage = storage_new(memory, heap->modes.tracking == MTLHazardTrackingModeTracked);
    heap->object.allocated_size = heap->storage->length;
    heap->purgeable_state = MTLPurgeableStateNonVolatile;
    pthread_mutex_init(&heap->lock, NULL);
    return heap;
}

/* The first free range of `size` bytes or more, or else the largest. The caller holds the lock. */
static NSRange find_gap(const mtl_heap *self, uint64_t size, uint64_t alignment) {
    NSRange best = {0, 0};
    uint64_t start = 0;
    for (size_t i = 0; i <= self->count && best.length < size; i++) {
        const occupant *next = i < self->count ? &self->occupants[i] : NULL;
        if (next != NULL && next->is_aliasable)
            continue;
        const uint64_t end = next != NULL ? next->offset : self->storage->length;
        if (end > start && end - start > best.length)
            best = (NSRange){start, end - start};
        if (next != NULL)
            start = rounded_up(next->offset + next->size, alignment);
    }
    return best;
}

static void release_block(IGNORED void *data, void *memory) {
    foil_buffer_release(memory);
}

/* The caller holds the lock. */
static mtl_buffer *place(RECEIVER(mtl_heap), uint64_t length, uint64_t offset) {
    foil_buffer *whole = self->storage->memory;
    const foil_wrap_desc desc = {.data = (char *)foil_buffer_contents(whole) + offset,
                                 .length = (int64_t)length,
                                 .finished = release_block,
                                 .context = whole};
    foil_buffer *memory = NULL;
    if (foil_buffer_wrap(self->object.device->gpu, &desc, &memory) != FOIL_OK)
        return explain_nil(self, cmd, foil_last_error());
    foil_buffer_retain(whole);
    mtl_storage *storage = storage_new(memory, self->storage->is_tracked);
    storage->heap = object_retain(self->storage);
    mtl_buffer *buffer = resource_new(&mtl_buffer_class, self->object.device, storage, self->modes);
    buffer->object.allocated_size = rounded_up(length, ALIGNMENT);
    buffer->heap = object_retain(self);
    buffer->heap_offset = self->type == MTLHeapTypePlacement ? offset : 0;

    self->occupants = grow_by_one(self->occupants, self->count, sizeof *self->occupants);
    size_t at = self->count++;
    for (; at > 0 && self->occupants[at - 1].offset > offset; at--)
        self->occupants[at] = self->occupants[at - 1];
    self->occupants[at] = (occupant){storage, offset, buffer->object.allocated_size, false};
    return buffer;
}

static bool can_make(RECEIVER(mtl_heap), uint64_t length, MTLResourceOptions options,
                     MTLHeapType type) {
    const resource_modes asked = modes_of(options, self->modes.tracking);
    (void)EXPECT(asked.storage == self->modes.storage && asked.cache == self->modes.cache,
                 "the storage mode and the CPU cache mode must be the heap's");
    return buffer_request_is_valid(THIS_CALL, length, options) &&
           EXPECT(self->type == type, "the heap's type must be %s",
                  type == MTLHeapTypePlacement ? "placement" : "automatic");
}

static mtl_buffer *new_buffer(RECEIVER(mtl_heap), uint64_t length, MTLResourceOptions options) {
    if (!can_make(self, cmd, length, options, MTLHeapTypeAutomatic))
        return NULL;
    pthread_mutex_lock(&self->lock);
    const NSRange gap = find_gap(self, length, ALIGNMENT);
    mtl_buffer *buffer = gap.length >= length ? place(self, cmd, length, gap.location) : NULL;
    pthread_mutex_unlock(&self->lock);
    return buffer;
}

static mtl_buffer *new_placed_buffer(RECEIVER(mtl_heap), uint64_t length,
                                     MTLResourceOptions options, uint64_t offset) {
    const uint64_t size = self->storage->length;
    if (!can_make(self, cmd, length, options, MTLHeapTypePlacement) ||
        !EXPECT(offset <= size && length <= size - offset,
                "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in a heap of %" PRIu64, length,
                offset, size))
        return NULL;
    (void)EXPECT(offset % ALIGNMENT == 0, "offset (%" PRIu64 ") must be a multiple of %d", offset,
                 ALIGNMENT);
    pthread_mutex_lock(&self->lock);
    mtl_buffer *buffer = place(self, cmd, length, offset);
    pthread_mutex_unlock(&self->lock);
    return buffer;
}

/* A texture is placed as a buffer is, and then takes that buffer's place. */
static mtl_texture *new_texture(RECEIVER(mtl_heap), const mtl_texture_descriptor *descriptor,
                                uint64_t offset, MTLHeapType type) {
    foil_texture_desc desc;
    const uint64_t length = describe_texture(self, cmd, descriptor, &desc);
    const MTLResourceOptions options = options_of(descriptor->modes);
    if (length == 0)
        return NULL;
    mtl_buffer *room = type == MTLHeapTypePlacement
                           ? new_placed_buffer(self, cmd, length, options, offset)
                           : new_buffer(self, cmd, length, options);
    if (room == NULL)
        return NULL;
    mtl_texture *texture = texture_new(self->object.device, descriptor, desc,
                                       object_retain(room->storage), self->modes);
    if (texture != NULL) {
        texture->resource.object.allocated_size = room->object.allocated_size;
        texture->resource.heap_offset = room->heap_offset;
        texture->resource.heap = room->heap;
        room->heap = NULL;
    }
    object_release(room);
    return texture != NULL ? texture : explain_nil(self, cmd, foil_last_error());
}

/* Takes the lock. */
static occupant *lock_occupant(mtl_heap *heap, const mtl_buffer *buffer) {
    pthread_mutex_lock(&heap->lock);
    occupant *found = heap->occupants;
    while (found->storage != buffer->storage)
        found++;
    return found;
}

void heap_remove(mtl_heap *heap, const mtl_buffer *buffer) {
    occupant *gone = lock_occupant(heap, buffer);
    heap->count--;
    memmove(gone, gone + 1, (size_t)(heap->occupants + heap->count - gone) * sizeof *gone);
    pthread_mutex_unlock(&heap->lock);
}

static void make_aliasable(RECEIVER(mtl_resource)) {
    if (!EXPECT(self->heap != NULL, "the resource must come from a heap"))
        return;
    lock_occupant(self->heap, self)->is_aliasable = true;
    pthread_mutex_unlock(&self->heap->lock);
}

static bool is_aliasable(RECEIVER(mtl_resource)) {
    if (self->heap == NULL)
        return false;
    const bool is = lock_occupant(self->heap, self)->is_aliasable;
    pthread_mutex_unlock(&self->heap->lock);
    return is || self->heap->type == MTLHeapTypePlacement;
}

mtl_storage *heap_storage(const mtl_heap *heap) {
    return heap->storage;
}

void heap_collect(mtl_heap *heap, ns_array *storages) {
    pthread_mutex_lock(&heap->lock);
    for (size_t i = 0; i < heap->count; i++)
        array_adopt(storages, object_retain(heap->occupants[i].storage));
    pthread_mutex_unlock(&heap->lock);
}

static uint64_t used_size(RECEIVER(mtl_heap)) {
    uint64_t size = 0;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->count; i++)
        size += self->occupants[i].is_aliasable ? 0 : self->occupants[i].size;
    pthread_mutex_unlock(&self->lock);
    return size;
}

static uint64_t largest_gap(RECEIVER(mtl_heap), uint64_t alignment) {
    (void)EXPECT((alignment & (alignment - 1)) == 0,
                 "alignment (%" PRIu64 ") must be 0 or a power of two", alignment);
    pthread_mutex_lock(&self->lock);
    const NSRange gap = find_gap(self, UINT64_MAX, alignment > ALIGNMENT ? alignment : ALIGNMENT);
    pthread_mutex_unlock(&self->lock);
    return gap.length;
}

static MTLPurgeableState set_purgeable_state(RECEIVER(mtl_heap), MTLPurgeableState state) {
    return change_purgeable_state(THIS_CALL, &self->purgeable_state, state);
}

static void destroy(void *object) {
    mtl_heap *self = object;
    free(self->occupants);
    pthread_mutex_destroy(&self->lock);
    object_release(self->storage);
}

static void set_descriptor_defaults(void *object) {
    ((mtl_heap_descriptor *)object)->modes.storage = MTLStorageModePrivate;
}

static MTLResourceOptions get_options(RECEIVER(mtl_heap_descriptor)) {
    return options_of(self->modes);
}

static void set_options(RECEIVER(mtl_heap_descriptor), MTLResourceOptions options) {
    self->modes = modes_of(options, MTLHazardTrackingModeDefault);
}

class_spec mtl_heap_class = {
    .name = "MTLHeap",
    .super = &mtl_allocation_class,
    .is_protocol = true,
    .size = sizeof(mtl_heap),
    .destroy = destroy,
};

class_spec mtl_heap_descriptor_class = {
    .name = "MTLHeapDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_heap_descriptor),
    .set_defaults = set_descriptor_defaults,
};

#include "methods/metal/heap.inc"
