/* Spares the detector of threadgroup memory most of its work. In a correct kernel, what is written
 * between two barriers is seldom touched by another thread before the second. A few bits for each
 * byte can show that, so events wait in a journal, and are dropped at the barrier. At the first
 * access that might race, the detector gets them all, and the rest up to the barrier. */
#ifndef FOIL_RACE_SCREEN_H
#define FOIL_RACE_SCREEN_H

#include "emulator/runtime/checks/race/journal.h"

enum { SCREEN_LINE = 64, RECENT_FOOTPRINTS = 4 };

/* A bit for each byte. A shared one may have been touched by more than one thread. */
typedef struct {
    uint64_t touched, written, shared;
} screen_line;

/* Which threads touch which bytes, for lanes that lie in order. */
typedef struct {
    uint32_t address, size, simdgroup, lanes;
} footprint;

typedef struct {
    race_detector detector;
    race_journal journal;
    bool is_open; /* events go straight to the detector */
    screen_line *lines;
    size_t line_capacity, first_used, end_used;
    footprint recent[RECENT_FOOTPRINTS];
    unsigned recent_count;
} race_screen;

/* False when memory runs out. */
bool screen_begin(race_screen *screen, const emu_launch *launch);
void screen_submit(race_screen *screen, worker *self, const race_event *event);
void screen_free(race_screen *screen);

#endif
