/* Events that are put by, to be given to a detector later or never. Start from {0}. */
#ifndef FOIL_RACE_JOURNAL_H
#define FOIL_RACE_JOURNAL_H

#include "emulator/runtime/checks/race/detector.h"

enum { MAX_JOURNAL_BYTES = 4 << 20 }; /* users replay one that grows past this */

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} race_journal;

/* Copies the event, with what it points to. If memory runs out, the launch is stopped. */
void journal_write(race_journal *journal, worker *self, const race_event *event);

/* Applies the events in order, and forgets them. */
void journal_replay(race_journal *journal, race_detector *detector, worker *self);

#endif
