/* One thread's loads and stores, with every check. The deep checks spend most of their time here.
 */
#include "emulator/runtime/access.h"

#include "emulator/runtime/bounds.h"
#include "emulator/runtime/buffer_shadow.h"
#include "emulator/runtime/objects.h"
#include "emulator/runtime/race/quick.h"
#include "emulator/runtime/timeout.h"
#include "emulator/runtime/uninitialized.h"

#include <string.h>

static const uint8_t all_defined[MAX_ACCESS_BYTES];

SPECIALISED bool is_defined(const worker *self, const bound_object *object, uint64_t offset,
                            const uint8_t *memory, size_t size) {
    if (!object->host)
        return memcmp(self->scratch_shadow + (memory - self->scratch), all_defined, size) == 0;
    return !object->buffer || !object->buffer->shadow ||
           (size <= 64 && emu_buffer_unwritten(object->buffer, offset, size) == 0);
}

/* These two take bytes that are contiguous and in bounds. */
SPECIALISED void read_run(worker *self, const program_site *site, const bound_object *object,
                          uint64_t offset, void *to, size_t size) {
    const uint8_t *memory = emu_object_byte(self, object, offset);
    memcpy(to, memory, size);
    if (self->has_shadows) {
        if (is_defined(self, object, offset, memory, size))
            memset(self->abi.data_shadow, 0, size);
        else
            emu_shadow_load(self, site, object, offset);
    }
    if (object->may_race)
        emu_race_access(self, site, object, offset, memory, size, NULL);
}

SPECIALISED void write_run(worker *self, const program_site *site, const bound_object *object,
                           uint64_t offset, const void *from, size_t size) {
    uint8_t *memory = emu_object_byte(self, object, offset);
    if (object->may_race)
        emu_race_access(self, site, object, offset, memory, size, from);
    memcpy(memory, from, size);
    if (self->has_shadows) {
        if (memcmp(self->abi.data_shadow, all_defined, size) != 0)
            emu_shadow_store(self, site, object, offset);
        else if (!object->host)
            memset(self->scratch_shadow + (memory - self->scratch), 0, size);
    }
    if (object->buffer && object->buffer->shadow)
        emu_buffer_mark_written(object->buffer, offset, size);
}

static void read_part(worker *self, const program_site *site, const bound_object *object,
                      uint64_t pointer, void *to) {
    const size_t size = emu_access_size(site);
    uint64_t offset = 0;
    if (!emu_bounds_check(self, site, object, pointer, &offset)) {
        memset(to, 0, size);
        memset(self->abi.data_shadow, 0, size);
    } else if (emu_contiguous(object, offset, size) == size) {
        read_run(self, site, object, offset, to, size);
    } else {
        emu_object_read(self, object, offset, to, size);
        if (self->has_shadows)
            emu_shadow_load(self, site, object, offset);
    }
}

static void write_part(worker *self, const program_site *site, const bound_object *object,
                       uint64_t pointer, const void *from) {
    const size_t size = emu_access_size(site);
    uint64_t offset = 0;
    if (!emu_bounds_check(self, site, object, pointer, &offset))
        return;
    if (emu_contiguous(object, offset, size) == size) {
        write_run(self, site, object, offset, from, size);
    } else {
        emu_object_write(self, object, offset, from, size);
        if (self->has_shadows)
            emu_shadow_store(self, site, object, offset);
    }
}

void emu_access_checked(worker *self, const program_site *site, const bound_object *object,
                        uint64_t pointer, uint8_t *bytes) {
    if (site->part_count == 0 && site->kind == SITE_STORE)
        write_part(self, site, object, pointer, bytes);
    else if (site->part_count == 0)
        read_part(self, site, object, pointer, bytes);
    for (size_t i = 0, done = 0; i < site->part_count; i++) {
        const program_site *part = &self->sites[site->parts[i]];
        emu_access_checked(self, part, object, pointer + done, bytes + done);
        done += emu_access_size(part);
    }
}

static void access_for_lanes(worker *self, const program_site *site, const bound_object *object,
                             uint64_t pointer, uint32_t mask) {
    FOR_EACH_LANE (lane, mask ? mask : UINT32_C(1) << self->abi.lane) {
        self->abi.lane = lane;
        emu_access_checked(self, site, object, pointer, (uint8_t *)self->abi.data);
    }
}

SPECIALISED bool is_plain_word(const program_site *site, const bound_object *object,
                               uint64_t offset) {
    return emu_access_size(site) == WORD && offset % WORD == 0 && site->alignment <= WORD &&
           offset / WORD < object->length / WORD;
}

uint64_t emu_load(worker *self, uint64_t site, uint64_t object, uint64_t pointer, uint64_t mask) {
    const bound_object *source = &self->objects[object];
    const uint64_t offset = pointer - source->first;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (is_plain_word(&self->sites[site], source, offset))
        read_run(self, &self->sites[site], source, offset, self->abi.data, WORD);
    else
        access_for_lanes(self, &self->sites[site], source, pointer, (uint32_t)mask);
    return 0;
}

uint64_t emu_store(worker *self, uint64_t site, uint64_t object, uint64_t pointer, uint64_t mask) {
    const bound_object *target = &self->objects[object];
    const uint64_t offset = pointer - target->first;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (is_plain_word(&self->sites[site], target, offset) && !target->declaration->read_only)
        write_run(self, &self->sites[site], target, offset, self->abi.data, WORD);
    else
        access_for_lanes(self, &self->sites[site], target, pointer, (uint32_t)mask);
    return 0;
}
