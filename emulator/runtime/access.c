/* One thread's loads and stores, with every check. */
#include "emulator/runtime/access.h"

#include "emulator/runtime/bounds.h"
#include "emulator/runtime/objects.h"
#include "emulator/runtime/race/race.h"
#include "emulator/runtime/timeout.h"
#include "emulator/runtime/uninitialized.h"

#include <string.h>

void emu_access_read(worker *self, const program_site *site, const bound_object *object,
                     uint64_t pointer, void *to) {
    uint64_t offset = 0;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (!emu_bounds_check(self, site, object, pointer, &offset)) {
        memset(to, 0, emu_access_size(site));
        memset(self->abi.data_shadow, 0, emu_access_size(site));
        return;
    }
    if (object->may_race)
        emu_race_read(self, site, object, offset);
    emu_object_read(self, object, offset, to, emu_access_size(site));
    if (self->launch->program->shadows)
        emu_shadow_load(self, site, object, offset);
}

void emu_access_write(worker *self, const program_site *site, const bound_object *object,
                      uint64_t pointer, const void *from) {
    uint64_t offset = 0;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (!emu_bounds_check(self, site, object, pointer, &offset))
        return;
    if (object->may_race)
        emu_race_write(self, site, object, offset, from);
    emu_object_write(self, object, offset, from, emu_access_size(site));
    if (self->launch->program->shadows)
        emu_shadow_store(self, site, object, offset);
    if (object->buffer)
        emu_buffer_mark_written(object->buffer, offset, emu_access_size(site));
}

uint64_t emu_load(worker *self, uint64_t site, uint64_t object, uint64_t pointer) {
    emu_access_read(self, &self->sites[site], &self->objects[object], pointer, self->abi.data);
    return 0;
}

uint64_t emu_store(worker *self, uint64_t site, uint64_t object, uint64_t pointer) {
    emu_access_write(self, &self->sites[site], &self->objects[object], pointer, self->abi.data);
    return 0;
}
