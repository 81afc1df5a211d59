/* Feeds a detector of device memory from many workers, in the order of the threadgroups'
 * turns. The worker with the oldest claim uses it directly. Every other writes its events in a
 * journal, and applies them once its claim has become the oldest. */
#ifndef FOIL_RACE_TURNS_H
#define FOIL_RACE_TURNS_H

#include "emulator/runtime/checks/race/journal.h"

typedef struct {
    race_detector detector;
    atomic_uint_fast64_t next_turn; /* the first of the oldest claim */
    pthread_mutex_t lock;
    pthread_cond_t advanced;
} shared_detector;

/* A worker's part. */
typedef struct {
    enum { CLAIM_NONE, CLAIM_WAITING, CLAIM_OLDEST } state;
    uint64_t first_turn, end_turn;
    race_journal journal;
} race_claim;

void turns_begin_claim(shared_detector *shared, race_claim *claim, const worker *self);
void turns_submit(shared_detector *shared, race_claim *claim, worker *self,
                  const race_event *event);
void turns_end_claim(shared_detector *shared, race_claim *claim, worker *self);

#endif
