/* An entry is an event, and then the distances and bytes that it points to. */
#include "emulator/runtime/checks/race/journal.h"

#include "support/grow.h"

#include <string.h>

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

void journal_write(race_journal *journal, worker *self, const race_event *event) {
    const size_t size = entry_bytes(event);
    if (!GROW(journal->bytes, journal->capacity, journal->size + size)) {
        emu_out_of_memory(self->launch);
        return;
    }
    uint8_t *entry = journal->bytes + journal->size;
    memcpy(entry, event, sizeof *event);
    if (distance_bytes(event))
        memcpy(entry + sizeof *event, event->distances, distance_bytes(event));
    if (written_bytes(event))
        memcpy(entry + sizeof *event + distance_bytes(event), event->written, written_bytes(event));
    journal->size += size;
}

void journal_replay(race_journal *journal, race_detector *detector, worker *self) {
    for (size_t at = 0; at < journal->size;) {
        race_event *event = (race_event *)(journal->bytes + at);
        if (distance_bytes(event))
            event->distances = (const int32_t *)(event + 1);
        if (written_bytes(event))
            event->written = (const uint8_t *)(event + 1) + distance_bytes(event);
        detector_apply(detector, self, event);
        at += entry_bytes(event);
    }
    journal->size = 0;
}
