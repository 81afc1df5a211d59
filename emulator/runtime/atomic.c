/* Atomic operations. */
#include "emulator/runtime/access.h"

#include "emulator/runtime/arithmetic.h"
#include "emulator/runtime/bounds.h"
#include "emulator/runtime/objects.h"
#include "emulator/runtime/race/race.h"
#include "emulator/runtime/timeout.h"
#include "emulator/runtime/uninitialized.h"

typedef struct {
    uint64_t operand, expected;
} operands;

/* Gives false when the operation leaves memory alone. */
static bool next_value(const program_site *site, uint64_t old, operands with, uint64_t *next) {
    *next = with.operand;
    switch (site->operation) {
    case OPERATOR_LOAD: return false;
    case OPERATOR_STORE:
    case OPERATOR_EXCHANGE: return true;
    case OPERATOR_COMPARE_EXCHANGE:
        if (site->type == AS_FLOAT)
            return emu_as_float((uint32_t)old) == emu_as_float((uint32_t)with.expected);
        return old == with.expected;
    default: *next = emu_operate(site->operation, site->type, old, with.operand); return true;
    }
}

#define DEFINE_UPDATE(type)                                                                        \
    static bool update_##type(const program_site *site, void *memory, operands with,               \
                              uint64_t *old) {                                                     \
        type seen = __atomic_load_n((type *)memory, __ATOMIC_SEQ_CST);                             \
        uint64_t next = 0;                                                                         \
        bool writes = false;                                                                       \
        while ((writes = next_value(site, seen, with, &next)) &&                                   \
               !__atomic_compare_exchange_n((type *)memory, &seen, (type)next, true,               \
                                            __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))                   \
            continue;                                                                              \
        *old = seen;                                                                               \
        return writes;                                                                             \
    }

DEFINE_UPDATE(uint8_t)
DEFINE_UPDATE(uint16_t)
DEFINE_UPDATE(uint32_t)
DEFINE_UPDATE(uint64_t)

/* Returns whether it wrote. */
static bool update(const worker *self, const program_site *site, const bound_object *object,
                   uint64_t offset, operands with, uint64_t *old) {
    if (object->buffer && self->launch->wanted_workers > 1) {
        void *memory = object->host + offset;
        switch (site->width) {
        case 1: return update_uint8_t(site, memory, with, old);
        case 2: return update_uint16_t(site, memory, with, old);
        case 4: return update_uint32_t(site, memory, with, old);
        default: return update_uint64_t(site, memory, with, old);
        }
    }
    uint64_t next = 0;
    emu_object_read(self, object, offset, old, site->width);
    const bool writes = next_value(site, *old, with, &next);
    if (writes)
        emu_object_write(self, object, offset, &next, site->width);
    return writes;
}

static uint64_t perform(worker *self, const program_site *site, const bound_object *object,
                        uint64_t pointer, operands with) {
    uint64_t offset = 0;
    uint64_t old = 0;
    self->abi.fuel -= HOST_CALL_FUEL;
    if (!emu_bounds_check(self, site, object, pointer, &offset)) {
        self->abi.data_shadow[0] = 0;
        return 0;
    }
    const uint64_t kept = UINT64_MAX >> (64 - 8 * site->width);
    with.operand &= kept;
    with.expected &= kept;
    /* Shadows go first, so that another worker never sees the value without its mark. */
    if (self->has_shadows)
        emu_shadow_atomic(self, site, object, offset);
    if (object->buffer && emu_access_writes(site))
        emu_buffer_mark_written(object->buffer, offset, site->width);
    const bool wrote = update(self, site, object, offset, with, &old);
    if (object->may_race)
        emu_race_atomic(self, site, object, offset, wrote);
    return old;
}

uint64_t emu_atomic(worker *self, uint64_t site, uint64_t object, uint64_t pointer) {
    uint64_t *data = self->abi.data;
    data[0] = perform(self, &self->sites[site], &self->objects[object], pointer,
                      (operands){data[0], data[1]});
    return 0;
}

uint64_t emu_atomic_lanes(worker *self, uint64_t site, uint64_t object, uint64_t mask) {
    uint64_t *data = self->abi.data;
    const uint64_t *pointers = emu_lane_pointers(self, &self->sites[site]);
    FOR_EACH_LANE (lane, (uint32_t)mask) {
        self->abi.lane = lane;
        data[lane] =
            perform(self, &self->sites[site], &self->objects[emu_lane_object(self, object, lane)],
                    pointers[lane], (operands){data[lane], data[EMU_LANES + lane]});
    }
    return 0;
}
