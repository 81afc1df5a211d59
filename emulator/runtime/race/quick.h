/* The `race` check's hot path: an access to one cell that plainly conflicts with nothing. Every
 * other goes to emu_race_check, which would do the same for these. */
#ifndef FOIL_RACE_QUICK_H
#define FOIL_RACE_QUICK_H

#include "emulator/runtime/objects.h"
#include "emulator/runtime/race/state.h"

/* NULL unless the bytes are exactly one cell. */
SPECIALISED history_cell *whole_cell(race_state *race, const uint8_t *memory, size_t size) {
    if (size & (size - 1) || (uintptr_t)memory & (size - 1))
        return NULL;
    return history_find(&race->history, (uintptr_t)memory, (unsigned)__builtin_ctzll(size));
}

SPECIALISED bool plainly_precedes(const race_order *order, past_access past, uint32_t thread) {
    if (past.time < order->group_start)
        return past.time < order->horizon;
    return past.time < order->barrier_time || past.thread == thread;
}

SPECIALISED bool remember_read(history_cell *cell, const race_order *order, past_access read) {
    past_access *shared = cell->shared;
    _Static_assert(SHARED_ACCESSES == 3 && ACCESS_READ == 0, "as this function assumes");
    if (!plainly_precedes(order, cell->write, read.thread) ||
        (shared[0].kind | shared[1].kind | shared[2].kind) != ACCESS_READ)
        return false;
    if (shared[0].time == read.time && shared[1].time == read.time && shared[2].time == read.time) {
        /* The sample is full, and gains only by a second SIMD-group. */
        if (((shared[0].thread ^ shared[1].thread) | (shared[0].thread ^ shared[2].thread)) <
                EMU_LANES &&
            (shared[0].thread ^ read.thread) >= EMU_LANES)
            shared[2] = read;
        return true;
    }
    for (int i = 0; i < SHARED_ACCESSES; i++) {
        if (plainly_precedes(order, shared[i], read.thread)) {
            shared[i] = read;
            return true;
        }
    }
    return false;
}

SPECIALISED bool remember_write(history_cell *cell, const race_order *order, past_access write) {
    if (!plainly_precedes(order, cell->write, write.thread))
        return false;
    for (int i = 0; i < SHARED_ACCESSES; i++)
        if (!plainly_precedes(order, cell->shared[i], write.thread))
            return false;
    *cell = (history_cell){.write = write};
    return true;
}

/* A load, or with `written` a store that has yet to change `memory`. */
SPECIALISED void emu_race_access(worker *self, const program_site *site, const bound_object *object,
                                 uint64_t offset, const uint8_t *memory, size_t size,
                                 const uint8_t *written) {
    race_state *race = self->launch->race;
    const race_order *order = emu_race_order(race, object);
    const access_kind kind = written ? ACCESS_WRITE : ACCESS_READ;
    const past_access access = emu_race_this_access(self, site, kind);
    history_cell *cell = whole_cell(race, memory, size);
    if (!cell ||
        !(written ? remember_write(cell, order, access) : remember_read(cell, order, access)))
        emu_race_check(self, site, object, offset, kind, written);
}

#endif
