/* A worker waits only at the end of its claim, or when its journal is full. The oldest never does.
 */
#include "emulator/runtime/checks/race/turns.h"

enum { SPINS = 20000 }; /* about as long as it takes to wake a thread */

static bool is_oldest(const shared_detector *shared, const race_claim *claim) {
    return atomic_load_explicit(&shared->next_turn, memory_order_acquire) == claim->first_turn;
}

/* Once the launch is stopped, an earlier claim may never be run, so what came later is dropped. */
static void catch_up(shared_detector *shared, race_claim *claim, worker *self) {
    int spins = SPINS;
    while (spins > 0 && !is_oldest(shared, claim))
        spins--;
    if (spins == 0) {
        pthread_mutex_lock(&shared->lock);
        while (!is_oldest(shared, claim) && !emu_is_stopped(self->launch))
            pthread_cond_wait(&shared->advanced, &shared->lock);
        pthread_mutex_unlock(&shared->lock);
    }
    claim->state = is_oldest(shared, claim) ? CLAIM_OLDEST : CLAIM_NONE;
    if (claim->state == CLAIM_OLDEST)
        journal_replay(&claim->journal, &shared->detector, self);
    claim->journal.size = 0;
}

void turns_begin_claim(shared_detector *shared, race_claim *claim, const worker *self) {
    claim->first_turn = self->turn;
    claim->end_turn = self->claimed_end;
    claim->state = is_oldest(shared, claim) ? CLAIM_OLDEST : CLAIM_WAITING;
}

void turns_submit(shared_detector *shared, race_claim *claim, worker *self,
                  const race_event *event) {
    if (claim->state == CLAIM_WAITING &&
        (claim->journal.size > MAX_JOURNAL_BYTES || is_oldest(shared, claim)))
        catch_up(shared, claim, self);
    if (claim->state == CLAIM_OLDEST)
        detector_apply(&shared->detector, self, event);
    else if (claim->state == CLAIM_WAITING)
        journal_write(&claim->journal, self, event);
}

/* Even a worker with no claim wakes the others, since it may be the first to see a stop. */
void turns_end_claim(shared_detector *shared, race_claim *claim, worker *self) {
    if (claim->state == CLAIM_WAITING)
        catch_up(shared, claim, self);
    pthread_mutex_lock(&shared->lock);
    if (claim->state == CLAIM_OLDEST)
        atomic_store_explicit(&shared->next_turn, claim->end_turn, memory_order_release);
    pthread_cond_broadcast(&shared->advanced);
    pthread_mutex_unlock(&shared->lock);
    claim->state = CLAIM_NONE;
}
