/* The `race` check: happens-before, with a history of accesses for each piece of memory.
 *
 * A worker turns what its threadgroups do into events (race.c), and a detector applies those to its
 * clock and its history (detector.c). Each worker has a detector of its own for threadgroup memory,
 * behind a screen that drops the events that plainly cannot race (screen.c).
 * Device memory has one for the launch, which takes the threadgroups' events in the order of their
 * turns, whichever worker ran them and when (turns.c). So the findings are those of one worker that
 * ran them all.
 *
 * Call these only while the check is on. */
#ifndef FOIL_RACE_RACE_H
#define FOIL_RACE_RACE_H

#include "emulator/runtime/worker.h"

/* Call after binding objects, since it picks those to watch, and after making the workers. False
 * when memory runs out. */
bool emu_race_begin(emu_launch *launch);
void emu_race_end(emu_launch *launch);
void emu_race_destroy(race_state *race); /* accepts NULL */

void emu_race_begin_claim(worker *self);
/* Waits until earlier threadgroups have been checked. Does no harm without a claim. */
void emu_race_end_claim(worker *self);
void emu_race_begin_group(worker *self);
void emu_race_barrier(worker *self, const program_site *site);

/* A fence or SIMD-group barrier of the running SIMD-group, some of whose lanes have `finished`. */
void emu_race_synchronize(worker *self, const program_site *site, uint32_t lanes,
                          uint32_t finished);

static inline bool emu_may_race(const worker *self, const program_site *site,
                                const bound_object *object) {
    return object->is_watched && (!site->is_race_free || self->has_strays);
}

/* Accesses that may race. `written` has a store's bytes, lane after lane, and is NULL for a load.
 */
void emu_race_access(worker *self, const lane_access *access, const uint8_t *written);

/* The same for the running thread alone. */
void emu_race_thread_access(worker *self, const program_site *site, const bound_object *object,
                            uint64_t offset, const uint8_t *written);
void emu_race_atomic(worker *self, const program_site *site, const bound_object *object,
                     uint64_t offset, bool wrote);

#endif
