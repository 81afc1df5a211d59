/* The screen knows nothing of fences or SIMD-group barriers, and little of who touched a byte. That
 * only ever makes it open when it need not. */
#include "emulator/runtime/checks/race/screen.h"

#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

static void start_afresh(race_screen *screen) {
    if (screen->first_used < screen->end_used)
        memset(screen->lines + screen->first_used, 0,
               (screen->end_used - screen->first_used) * sizeof *screen->lines);
    screen->first_used = SIZE_MAX;
    screen->end_used = screen->journal.size = screen->recent_count = 0;
    screen->is_open = false;
}

bool screen_begin(race_screen *screen, const emu_launch *launch) {
    const size_t count = launch->threadgroup_bytes / SCREEN_LINE + 1;
    screen->end_used = 0;
    if (!GROW(screen->lines, screen->line_capacity, count))
        return false;
    memset(screen->lines, 0, count * sizeof *screen->lines);
    return detector_begin(&screen->detector, launch, false);
}

void screen_free(race_screen *screen) {
    detector_free(&screen->detector);
    free(screen->journal.bytes);
    free(screen->lines);
}

/* False if the bytes might race. `is_own` says that the same threads touched them lately. */
SPECIALISED bool mark(race_screen *screen, size_t first, size_t length, bool writes, bool is_own) {
    const size_t last = first + length - 1;
    screen_line *line = &screen->lines[first / SCREEN_LINE],
                *end = &screen->lines[last / SCREEN_LINE];
    screen->first_used =
        first / SCREEN_LINE < screen->first_used ? first / SCREEN_LINE : screen->first_used;
    screen->end_used =
        last / SCREEN_LINE >= screen->end_used ? last / SCREEN_LINE + 1 : screen->end_used;
    uint64_t doubts = 0;
    for (uint64_t bits = UINT64_MAX << first % SCREEN_LINE; line <= end;
         line++, bits = UINT64_MAX) {
        if (line == end)
            bits &= UINT64_MAX >> (SCREEN_LINE - 1 - last % SCREEN_LINE);
        const uint64_t of_others = (is_own ? line->shared : line->touched) & bits;
        doubts |= writes ? of_others : of_others & line->written;
        line->shared |= of_others;
        line->touched |= bits;
        line->written |= writes ? bits : 0;
    }
    return !doubts;
}

static bool remember(race_screen *screen, footprint own) {
    for (unsigned i = 0; i < screen->recent_count && i < RECENT_FOOTPRINTS; i++)
        if (memcmp(&screen->recent[i], &own, sizeof own) == 0)
            return true;
    screen->recent[screen->recent_count++ % RECENT_FOOTPRINTS] = own;
    return false;
}

static bool lets_pass(race_screen *screen, const race_event *event) {
    const size_t address = race_address(event->object, event->offset), size = event->size;
    const bool writes = event->kind == ACCESS_WRITE;
    const int first = __builtin_ctz(event->lanes);
    const uint64_t lanes = event->lanes >> first;
    if (lanes == 1 || (event->pattern == LANES_IN_ORDER && !(lanes & (lanes + 1)))) {
        const footprint own = {(uint32_t)address, event->size, event->simdgroup, event->lanes};
        return mark(screen, address, (size_t)__builtin_ctzll(~lanes) * size, writes,
                    remember(screen, own));
    }
    if (event->pattern == LANES_TOGETHER)
        return !writes && mark(screen, address, size, false, false);
    FOR_EACH_LANE (lane, event->lanes)
        if (!mark(screen, address + (size_t)race_distance(event, lane), size, writes, false))
            return false;
    return true;
}

void screen_submit(race_screen *screen, worker *self, const race_event *event) {
    race_detector *detector = &screen->detector;
    if (event->type == EVENT_GROUP ||
        (event->type == EVENT_BARRIER &&
         detector_is_ordered_by(detector, self->launch, event->site))) {
        start_afresh(screen);
    } else if (!screen->is_open) {
        if (event->type != EVENT_ATOMIC && screen->journal.size <= MAX_JOURNAL_BYTES &&
            (event->type != EVENT_ACCESS || lets_pass(screen, event))) {
            journal_write(&screen->journal, self, event);
            return;
        }
        screen->is_open = true;
        journal_replay(&screen->journal, detector, self);
    }
    detector_apply(detector, self, event);
}
