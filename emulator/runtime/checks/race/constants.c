/* Finds a launch that writes what it reads as `constant`. Metal takes such memory not to change
 * while the launch runs, and may fetch it before any thread starts. So no barrier helps, and one
 * thread alone can make the mistake.
 *
 * Ordering plays no part, so each cell keeps just the last write and the last such read. */
#include "emulator/runtime/checks/race/detector.h"

static void check_lane(race_detector *self, worker *reporter, const race_event *event,
                       uint32_t lane) {
    const bool writes = !event->object->declaration->read_only;
    const uint64_t offset = event->offset + (uint64_t)race_distance(event, lane);
    const uintptr_t start = race_address(event->object, offset);
    race_conflict found = {.access = {self->now, past_who(event->simdgroup * EMU_LANES + lane,
                                                          event->kind, event->site->short_number)}};
    const history_page *page = NULL;
    for (size_t done = 0; done < event->size; done += (size_t)1 << page->shift) {
        if (!(page =
                  history_page_for(&self->constants, start + done, start | event->size, writes))) {
            emu_out_of_memory(reporter->launch);
            return;
        }
        const size_t cell = (start + done) % HISTORY_PAGE >> page->shift;
        const uint32_t *others = writes ? page->shared : page->write;
        if (others && !found.other.time) {
            found.other = history_get(page, others, cell);
            found.offset = offset + done;
        }
        history_set(page, writes ? page->write : page->shared, cell, found.access);
    }
    found.gravity = writes ? RACE_OVER_CONSTANT : RACE_STALE_CONSTANT;
    if (found.other.time)
        race_report(self, reporter, event, found);
}

void race_check_constants(race_detector *self, worker *reporter, const race_event *event) {
    if (event->object->declaration->read_only || event->kind == ACCESS_WRITE ||
        event->kind == ACCESS_ATOMIC_WRITE)
        FOR_EACH_LANE (lane, event->lanes)
            check_lane(self, reporter, event, lane);
}
