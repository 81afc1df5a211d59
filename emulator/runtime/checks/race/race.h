/* The `race` check. Call these only while it is on. */
#ifndef FOIL_RACE_RACE_H
#define FOIL_RACE_RACE_H

#include "emulator/runtime/worker.h"

/* Call after binding objects: it picks those to watch. False when memory runs out. */
bool emu_race_begin(emu_launch *launch);
void emu_race_end(emu_launch *launch);
void emu_race_destroy(race_state *race); /* accepts NULL */

void emu_race_begin_group(worker *self);
void emu_race_barrier(worker *self, const program_site *site);

/* A fence or SIMD-group barrier of the running SIMD-group. */
void emu_race_synchronize(worker *self, const program_site *site, uint32_t lanes,
                          uint32_t finished);

static inline bool emu_may_race(const worker *self, const program_site *load,
                                const bound_object *object) {
    return object->order && (!load->is_race_free || self->has_strays);
}

/* Loads and stores go through quick.h and state.h. */
void emu_race_atomic(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset, bool wrote);

#endif
