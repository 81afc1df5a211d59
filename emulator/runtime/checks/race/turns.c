/* A journal's entry is an event, and then the distances and bytes that it points to. */
#include "emulator/runtime/checks/race/turns.h"

#include "support/grow.h"

#include <string.h>

enum {
    MAX_JOURNAL_BYTES = 4 << 20, /* a worker that is this far ahead waits */
    SPINS = 20000,               /* about as long as it takes to wake a thread */
};

static size_t distance_bytes(const race_event *event) {
    return event->type == EVENT_ACCESS && event->distances ? EMU_LANES * sizeof(int32_t) : 0;
}

static size_t written_bytes(const race_event *event) {
    if (event->type != EVENT_ACCESS || !event->written)
        return 0;
    return (size_t)(EMU_LANES - __builtin_clz(event->lanes) - __builtin_ctz(event->lanes)) *
           event->size;
}

static size_t entry_bytes(const race_event *event) {
    const size_t unit = _Alignof(race_event);
    return sizeof *event + (distance_bytes(event) + written_bytes(event) + unit - 1) / unit * unit;
}

static bool write_entry(race_journal *journal, const race_event *event) {
    const size_t size = entry_bytes(event);
    if (!GROW(journal->bytes, journal->capacity, journal->size + size))
        return false;
    uint8_t *entry = journal->bytes + journal->size;
    memcpy(entry, event, sizeof *event);
    if (distance_bytes(event))
        memcpy(entry + sizeof *event, event->distances, distance_bytes(event));
    if (written_bytes(event))
        memcpy(entry + sizeof *event + distance_bytes(event), event->written, written_bytes(event));
    journal->size += size;
    return true;
}

static void replay(shared_detector *shared, race_journal *journal, worker *self) {
    for (size_t at = 0; at < journal->size;) {
        race_event *event = (race_event *)(journal->bytes + at);
        if (distance_bytes(event))
            event->distances = (const int32_t *)(event + 1);
        if (written_bytes(event))
            event->written = (const uint8_t *)(event + 1) + distance_bytes(event);
        detector_apply(&shared->detector, self, event);
        at += entry_bytes(event);
    }
}

static bool is_oldest(const shared_detector *shared, const race_journal *journal) {
    return atomic_load_explicit(&shared->next_turn, memory_order_acquire) == journal->first_turn;
}

/* Once the launch is stopped, an earlier claim may never be run, so what came later is dropped. */
static void catch_up(shared_detector *shared, race_journal *journal, worker *self) {
    int spins = SPINS;
    while (spins > 0 && !is_oldest(shared, journal))
        spins--;
    if (spins == 0) {
        pthread_mutex_lock(&shared->lock);
        while (!is_oldest(shared, journal) && !emu_is_stopped(self->launch))
            pthread_cond_wait(&shared->advanced, &shared->lock);
        pthread_mutex_unlock(&shared->lock);
    }
    journal->state = is_oldest(shared, journal) ? CLAIM_OLDEST : CLAIM_NONE;
    if (journal->state == CLAIM_OLDEST)
        replay(shared, journal, self);
    journal->size = 0;
}

void turns_begin_claim(shared_detector *shared, race_journal *journal, const worker *self) {
    journal->first_turn = self->turn;
    journal->end_turn = self->claimed_end;
    journal->state = is_oldest(shared, journal) ? CLAIM_OLDEST : CLAIM_WAITING;
}

void turns_submit(shared_detector *shared, race_journal *journal, worker *self,
                  const race_event *event) {
    if (journal->state == CLAIM_WAITING &&
        (journal->size > MAX_JOURNAL_BYTES || is_oldest(shared, journal)))
        catch_up(shared, journal, self);
    if (journal->state == CLAIM_OLDEST)
        detector_apply(&shared->detector, self, event);
    else if (journal->state == CLAIM_WAITING && !write_entry(journal, event))
        emu_out_of_memory(self->launch);
}

/* Even a worker with no claim wakes the others, since it may be the first to see a stop. */
void turns_end_claim(shared_detector *shared, race_journal *journal, worker *self) {
    if (journal->state == CLAIM_WAITING)
        catch_up(shared, journal, self);
    pthread_mutex_lock(&shared->lock);
    if (journal->state == CLAIM_OLDEST)
        atomic_store_explicit(&shared->next_turn, journal->end_turn, memory_order_release);
    pthread_cond_broadcast(&shared->advanced);
    pthread_mutex_unlock(&shared->lock);
    journal->state = CLAIM_NONE;
}
