/* The `race` check's hot path: an access to one cell that plainly conflicts with nothing. Every
 * other goes to emu_race_check, which would do the same for these. */
#ifndef FOIL_RACE_QUICK_H
#define FOIL_RACE_QUICK_H

#include "emulator/runtime/checks/race/state.h"
#include "emulator/runtime/objects.h"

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

/* `size` is a power of two. False, with nothing changed, if the access needs emu_race_check. */
SPECIALISED bool emu_race_remember(worker *self, const program_site *site,
                                   const bound_object *object, const uint8_t *memory, size_t size,
                                   access_kind kind) {
    history_cell *cell = (uintptr_t)memory % size
                             ? NULL
                             : history_find(&self->race->history, (uintptr_t)memory,
                                            (unsigned)__builtin_ctzll(size));
    const past_access access = emu_race_this_access(self, site, kind);
    return cell && (kind == ACCESS_WRITE ? remember_write(cell, object->order, access)
                                         : remember_read(cell, object->order, access));
}

#endif
