/* One thread's loads and stores, with every check. The deep checks spend most of their time here.
 */
#include "emulator/runtime/access.h"

#include "emulator/runtime/buffer_shadow.h"
#include "emulator/runtime/checks/bounds.h"
#include "emulator/runtime/checks/race/quick.h"
#include "emulator/runtime/checks/timeout.h"
#include "emulator/runtime/checks/uninitialized.h"
#include "emulator/runtime/objects.h"

#include <string.h>

SPECIALISED bool may_race(const worker *self, const program_site *load,
                          const bound_object *object) {
    return object->order && (!load->is_race_free || self->abi.has_strays);
}

static void read_part(worker *self, const program_site *site, const bound_object *object,
                      uint64_t pointer, void *to) {
    const size_t size = emu_access_size(site);
    uint64_t offset = 0;
    if (!emu_bounds_check(self, site, object, pointer, &offset)) {
        memset(to, 0, size);
        memset(self->abi.data_shadow, 0, size);
        return;
    }
    emu_object_read(self, object, offset, to, size);
    if (self->has_shadows)
        emu_shadow_load(self, site, object, offset);
    if (may_race(self, site, object))
        emu_race_check(self, site, object, offset, ACCESS_READ, NULL);
}

static void write_part(worker *self, const program_site *site, const bound_object *object,
                       uint64_t pointer, const void *from) {
    const size_t size = emu_access_size(site);
    uint64_t offset = 0;
    if (!emu_bounds_check(self, site, object, pointer, &offset))
        return;
    if (object->order)
        emu_race_check(self, site, object, offset, ACCESS_WRITE, from);
    emu_object_write(self, object, offset, from, size);
    if (self->has_shadows)
        emu_shadow_store(self, site, object, offset);
    if (object->buffer)
        emu_buffer_mark_written(object->buffer, offset, size);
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

/* Out of line, so that the quick paths save no registers. */
__attribute__((noinline)) static uint64_t access_slowly(worker *self, const program_site *site,
                                                        const bound_object *object,
                                                        uint64_t pointer, uint32_t mask) {
    FOR_EACH_LANE (lane, mask ? mask : UINT32_C(1) << self->abi.lane) {
        self->abi.lane = lane;
        emu_access_checked(self, site, object, pointer, (uint8_t *)self->abi.data);
    }
    return 0;
}

/* The quick paths take an access that is aligned to its size, and has nothing to report. They give
 * up before they change anything that matters. */

SPECIALISED uint8_t *find_bytes(const worker *self, const bound_object *object, uint64_t offset,
                                size_t size) {
    if (offset % size != 0 || offset >= object->length / size * size ||
        (size > WORD && object->is_in_frame))
        return NULL;
    return emu_object_byte(self, object, offset);
}

SPECIALISED bool is_defined(const void *shadow, size_t size) {
    uint64_t bits[2] = {0};
    memcpy(bits, shadow, size);
    return (bits[0] | bits[1]) == 0;
}

SPECIALISED uint8_t *shadow_of(const worker *self, const uint8_t *scratch) {
    return self->scratch_shadow + (scratch - self->scratch);
}

SPECIALISED bool load_quickly(worker *self, const program_site *site, const bound_object *object,
                              uint64_t offset, size_t size) {
    const uint8_t *memory = find_bytes(self, object, offset, size);
    if (!memory)
        return false;
    if (self->has_shadows) {
        if (object->host ? object->buffer && emu_buffer_unwritten(object->buffer, offset, size)
                         : !is_defined(shadow_of(self, memory), size))
            return false;
        memset(self->abi.data_shadow, 0, size);
    }
    memcpy(self->abi.data, memory, size);
    return !may_race(self, site, object) ||
           emu_race_remember(self, site, object, memory, size, ACCESS_READ);
}

SPECIALISED bool store_quickly(worker *self, const program_site *site, const bound_object *object,
                               uint64_t offset, size_t size) {
    uint8_t *memory = find_bytes(self, object, offset, size);
    if (!memory || object->declaration->read_only ||
        (self->has_shadows && !is_defined(self->abi.data_shadow, size)) ||
        (object->order && !emu_race_remember(self, site, object, memory, size, ACCESS_WRITE)))
        return false;
    memcpy(memory, self->abi.data, size);
    if (object->buffer)
        emu_buffer_mark_written(object->buffer, offset, size);
    else if (self->has_shadows)
        memset(shadow_of(self, memory), 0, size);
    return true;
}

SPECIALISED bool access_quickly(worker *self, const program_site *site, const bound_object *object,
                                uint64_t offset, size_t size, bool stores) {
    return stores ? store_quickly(self, site, object, offset, size)
                  : load_quickly(self, site, object, offset, size);
}

SPECIALISED uint64_t access_by_size(worker *self, const program_site *site,
                                    const bound_object *object, uint64_t pointer, uint32_t mask,
                                    bool stores) {
    const uint64_t offset = pointer - object->first;
    const uint32_t size = site->whole_size;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (size == WORD ? access_quickly(self, site, object, offset, WORD, stores)
        : size == 2  ? access_quickly(self, site, object, offset, 2, stores)
        : size == 16 ? access_quickly(self, site, object, offset, 16, stores)
        : size == 8  ? access_quickly(self, site, object, offset, 8, stores)
                     : size == 1 && access_quickly(self, site, object, offset, 1, stores))
        return 0;
    return access_slowly(self, site, object, pointer, mask);
}

uint64_t emu_load(worker *self, uint64_t site, uint64_t object, uint64_t pointer, uint64_t mask) {
    return access_by_size(self, &self->sites[site], &self->objects[object], pointer, (uint32_t)mask,
                          false);
}

uint64_t emu_store(worker *self, uint64_t site, uint64_t object, uint64_t pointer, uint64_t mask) {
    return access_by_size(self, &self->sites[site], &self->objects[object], pointer, (uint32_t)mask,
                          true);
}
