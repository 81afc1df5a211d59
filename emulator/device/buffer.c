/* Device memory is host memory, which kernels reach through plain addresses. */
#include "emulator/device/emulator.h"

#include "core/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALL_ALIGNMENT = 256,
    APPLE_PAGE = 16 << 10, /* programs may rely on a larger buffer starting on one */
    HUGE_PAGE = 2 << 20,
    MAPPED_FROM = 1 << 20, /* from here on, pages stay untouched until they are used */
    ID_COUNT = EMU_BUFFER_ID_LIMIT - EMU_FIRST_BUFFER_ID,
};

typedef struct {
    emu_buffer memory; /* first, so that the state serves as one */
    void *mapping;
    size_t mapping_size;
} device_buffer;

static core_shared id_lock = {CORE_SHARED};
static uint8_t ids_in_use[ID_COUNT / 8];
static uint32_t next_id;

/* Ids go round in turn, so that a stale address is long recognised as one. */
foil_status emulator_claim_id(uint32_t *id) {
    uint32_t claimed = 0;
    core_shared_lock(&id_lock);
    for (uint32_t tried = 0; tried < ID_COUNT && !claimed; tried++) {
        const uint8_t bit = (uint8_t)(1U << (next_id % 8));
        if (!(ids_in_use[next_id / 8] & bit)) {
            ids_in_use[next_id / 8] |= bit;
            claimed = EMU_FIRST_BUFFER_ID + next_id;
        }
        next_id = (next_id + 1) % ID_COUNT;
    }
    core_shared_unlock(&id_lock);
    *id = claimed;
    return claimed
               ? FOIL_OK
               : core_fail(FOIL_ERROR_MEMORY,
                           "the emulator holds at most %d buffers and textures at once", ID_COUNT);
}

void emulator_release_id(uint32_t id) {
    const uint32_t index = id - EMU_FIRST_BUFFER_ID;
    core_shared_lock(&id_lock);
    ids_in_use[index / 8] &= (uint8_t)~(1U << (index % 8));
    core_shared_unlock(&id_lock);
}

static void *map_zeros(device_buffer *self, size_t length) {
    void *mapping =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    self->mapping = mapping;
    self->mapping_size = length + HUGE_PAGE;
    char *start = (char *)mapping + (-(uintptr_t)mapping % HUGE_PAGE);
    madvise(start, length, MADV_HUGEPAGE);
    return start;
}

/* Always zeros, so that no result depends on what the heap held. */
static void *allocate(device_buffer *self, size_t length) {
    if (length >= MAPPED_FROM)
        return map_zeros(self, length);
    void *data = NULL;
    if (posix_memalign(&data, length >= APPLE_PAGE ? APPLE_PAGE : SMALL_ALIGNMENT, length) != 0)
        return NULL;
    return memset(data, 0, length);
}

static foil_status set_up(device_buffer *self, const backend_settings *settings,
                          const backend_buffer *buffer) {
    emu_buffer *memory = &self->memory;
    memory->length = (uint64_t)buffer->length;
    memory->data = buffer->wraps ? buffer->host : allocate(self, memory->length);
    if (!memory->data)
        return core_fail(FOIL_ERROR_MEMORY, "out of memory for a buffer of %lld bytes",
                         (long long)buffer->length);
    TRY(emulator_claim_id(&memory->id));
    if (!(settings->checks & FOIL_CHECK_UNINITIALIZED) || buffer->wraps)
        return FOIL_OK;
    memory->shadow = emu_shadow_create(memory->length);
    if (!memory->shadow)
        return core_out_of_memory();
    if (buffer->zeroed)
        emu_buffer_mark_written(memory, 0, memory->length);
    return FOIL_OK;
}

foil_status emulator_buffer_create(backend_device *device, const backend_settings *settings,
                                   backend_buffer *buffer) {
    device_buffer *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    buffer->state = self;
    const foil_status status = set_up(self, settings, buffer);
    if (status != FOIL_OK) {
        emulator_buffer_destroy(device, buffer);
        return status;
    }
    if (buffer->storage == FOIL_STORAGE_SHARED)
        buffer->host = self->memory.data;
    buffer->address = emu_buffer_address(self->memory.id);
    return FOIL_OK;
}

void emulator_buffer_destroy(backend_device *device, backend_buffer *buffer) {
    (void)device;
    device_buffer *self = buffer->state;
    if (self->mapping)
        munmap(self->mapping, self->mapping_size);
    else if (!buffer->wraps)
        free(self->memory.data);
    if (self->memory.id)
        emulator_release_id(self->memory.id);
    emu_shadow_destroy(self->memory.shadow);
    free(self);
    buffer->state = NULL;
}

void emulator_buffer_host_wrote(backend_device *device, backend_buffer *buffer, int64_t offset,
                                int64_t length) {
    (void)device;
    emu_buffer_mark_written(buffer->state, (uint64_t)offset, (uint64_t)length);
}

void emulator_copy(const backend_copy *copy) {
    const emu_buffer *to = copy->to->state;
    const emu_buffer *from = copy->from->state;
    /* Two buffers may wrap the same memory. */
    memmove((char *)to->data + copy->to_offset, (const char *)from->data + copy->from_offset,
            (size_t)copy->length);
    emu_buffer_mark_copied(to, (uint64_t)copy->to_offset, from, (uint64_t)copy->from_offset,
                           (uint64_t)copy->length);
}

void emulator_fill(const backend_fill *fill) {
    const emu_buffer *memory = fill->buffer->state;
    memset((char *)memory->data + fill->offset, fill->value, (size_t)fill->length);
    if (fill->poison)
        emu_buffer_mark_unwritten(memory, (uint64_t)fill->offset, (uint64_t)fill->length);
    else
        emu_buffer_mark_written(memory, (uint64_t)fill->offset, (uint64_t)fill->length);
}
