/* Checks a SIMD-group's load or store. Lanes whose bytes follow on from one another form a run,
 * whose cells are checked and updated 32 at a time, as vectors. A run that meets anything but
 * plainly ordered accesses goes to conflict.c, lane by lane, which would do the same for the rest.
 */
#include "emulator/runtime/checks/race/detector.h"

#include <string.h>

enum { SHORTEST_RUN = 3, WIDTH = EMU_LANES, FRACTION_BITS = 20 };

#define EACH_CELL(cell) for (uint32_t cell = 0; (cell) < WIDTH; (cell)++)

/* WIDTH cells of a page, of which some belong to the run. Truths are all of a word's bits. */
typedef struct {
    _Alignas(CACHE_LINE) uint32_t is_active[WIDTH], who[WIDTH];
    uint32_t now, horizon, group_start, barrier_time, simdgroup_time;
    size_t first, cells; /* in the page */
} cell_window;

SPECIALISED uint32_t truth(bool condition) {
    return -(uint32_t)condition;
}

SPECIALISED uint32_t blend(uint32_t choice, uint32_t yes, uint32_t no) {
    return no ^ ((yes ^ no) & choice);
}

/* As order_precedes, for an order that order_is_plain. */
SPECIALISED uint32_t is_ordered(const cell_window *at, uint32_t time, uint32_t who, uint32_t mine) {
    const uint32_t apart = (who ^ mine) & WHO_THREAD;
    return truth(time >= at->group_start) &
           (truth(apart == 0) | truth(time < at->barrier_time) |
            (truth(apart < EMU_LANES) & truth(time < at->simdgroup_time)));
}

SPECIALISED uint32_t find_unordered(const cell_window *restrict at,
                                    const uint32_t *restrict plane) {
    const uint32_t *times = plane + at->first, *who = times + at->cells;
    uint32_t found = 0;
    EACH_CELL(cell)
    found |= at->is_active[cell] & truth(times[cell] >= at->horizon) &
             ~is_ordered(at, times[cell], who[cell], at->who[cell]);
    return found;
}

SPECIALISED void replace(uint32_t *restrict times, uint32_t *restrict who,
                         const uint32_t *restrict where, uint32_t time,
                         const uint32_t *restrict new_who, uint32_t who_bits) {
    EACH_CELL(cell) {
        times[cell] = blend(where[cell], time, times[cell]);
        who[cell] = blend(where[cell], new_who[cell] & who_bits, who[cell]);
    }
}

/* Each of these changes nothing if it gives false. */
SPECIALISED bool add_writes(const cell_window *at, const history_page *page) {
    uint32_t unordered = find_unordered(at, page->write);
    for (int i = 0; page->shared && i < SHARED_ACCESSES; i++)
        unordered |= find_unordered(at, history_shared(page, i));
    if (unordered)
        return false;
    uint32_t *times = page->write + at->first;
    replace(times, times + at->cells, at->is_active, at->now, at->who, UINT32_MAX);
    for (int i = 0; page->shared && i < SHARED_ACCESSES; i++) {
        times = history_shared(page, i) + at->first;
        replace(times, times + at->cells, at->is_active, 0, at->who, 0);
    }
    return true;
}

/* Keeps the least of each cell's worth, times 4, plus its plane. Returns whether any is an atomic.
 */
SPECIALISED uint32_t weigh(const cell_window *restrict at, const uint32_t *restrict plane,
                           uint32_t which, uint32_t *restrict least) {
    _Static_assert(ACCESS_READ == 0 && SHARED_ACCESSES <= 4, "as this function assumes");
    const uint32_t *times = plane + at->first, *who = times + at->cells;
    uint32_t atomics = 0;
    EACH_CELL(cell) {
        const uint32_t time = times[cell], mine = at->who[cell];
        uint32_t worth = blend(truth(((who[cell] ^ mine) & WHO_THREAD) < EMU_LANES),
                               WORTH_SAME_SIMDGROUP, WORTH_SAME_GROUP);
        worth = blend(truth(time < at->group_start), WORTH_FAR, worth);
        worth = blend(is_ordered(at, time, who[cell], mine), WORTH_ORDERED, worth);
        worth = blend(truth(time < at->horizon), WORTH_FORGOTTEN, worth) * 4 + which;
        least[cell] = worth < least[cell] ? worth : least[cell];
        atomics |= at->is_active[cell] & truth(time >= at->horizon) & who[cell];
    }
    return atomics & 3U << WHO_KIND_SHIFT;
}

SPECIALISED bool add_reads(const cell_window *at, const history_page *page) {
    uint32_t least[WIDTH], is_victim[WIDTH];
    uint32_t doubts = page->write ? find_unordered(at, page->write) : 0;
    EACH_CELL(cell)
    least[cell] = UINT32_MAX;
    for (int i = 0; i < SHARED_ACCESSES; i++)
        doubts |= weigh(at, history_shared(page, i), (uint32_t)i, least);
    for (int i = 0; !doubts && i < SHARED_ACCESSES; i++) {
        uint32_t *times = history_shared(page, i) + at->first;
        EACH_CELL(cell)
        is_victim[cell] = at->is_active[cell] & truth(least[cell] % 4 == (uint32_t)i);
        replace(times, times + at->cells, is_victim, at->now, at->who, UINT32_MAX);
    }
    return !doubts;
}

/* `count` lanes from `lane`, at `offset`. On false, some cells may have the access already, which
 * does no harm: a thread does not race with itself. */
SPECIALISED bool add_run(race_detector *self, const race_event *event, uint32_t lane,
                         uint32_t count, uint64_t offset) {
    const race_order *order = &self->order;
    const bool writes = event->kind == ACCESS_WRITE;
    const uintptr_t start = race_address(event->object, offset);
    const uint32_t size = event->size, length = count * size;
    const uint32_t who =
        past_who(event->simdgroup * EMU_LANES + lane, event->kind, event->site->short_number);
    /* Multiplying by this divides by `size`, exactly for every byte of a run. */
    const uint32_t reciprocal = ((1U << FRACTION_BITS) + size - 1) / size;
    cell_window at;
    at.now = self->now;
    at.horizon = order->horizon;
    at.group_start = order->group_start;
    at.barrier_time = order->barrier_time;
    at.simdgroup_time = order->simdgroup_times[event->simdgroup];
    for (uint32_t done = 0, bytes = 0; done < length; done += bytes) {
        const history_page *page =
            history_page_for(&self->history, start + done, start | size, writes);
        /* Only conflict.c looks for a thread's own writes to a texture. */
        if (!page || (self->is_for_textures && !writes && page->write))
            return false;
        const unsigned shift = page->shift;
        const size_t byte = (start + done) % HISTORY_PAGE, cell = byte >> shift;
        at.cells = history_cells(page);
        at.first = cell < at.cells - WIDTH ? cell : at.cells - WIDTH;
        const uint32_t skipped = (uint32_t)(cell - at.first), room = (WIDTH - skipped) << shift;
        bytes = length - done < room ? length - done : room;
        EACH_CELL(each) {
            const uint32_t within = (each - skipped) << shift;
            at.is_active[each] = truth(within < bytes);
            at.who[each] = who + ((done + within) * reciprocal >> FRACTION_BITS);
        }
        if (!(writes ? add_writes(&at, page) : add_reads(&at, page)))
            return false;
        if (writes)
            memcpy(page->bytes + byte,
                   event->written + (size_t)(lane - __builtin_ctz(event->lanes)) * size + done,
                   bytes);
    }
    return true;
}

/* How many of `lanes`, from the lowest, lie `step` bytes apart. */
static uint32_t run_length(const race_event *event, uint32_t lanes, int64_t step) {
    const uint32_t first = (uint32_t)__builtin_ctz(lanes);
    const uint32_t most = (uint32_t)__builtin_ctzll(~(uint64_t)(lanes >> first));
    if (!event->distances)
        return (event->pattern == LANES_TOGETHER) == (step == 0) ? most : 1;
    uint32_t count = 1;
    while (count < most &&
           event->distances[first + count] - (int64_t)event->distances[first + count - 1] == step)
        count++;
    return count;
}

/* Of lanes that read one place, the sample keeps the first few and the last. If none of the first
 * few races, the others cannot. */
static void check_broadcast(race_detector *self, worker *reporter, const race_event *event,
                            uint32_t first, uint32_t count, uint64_t offset) {
    bool races = false;
    for (uint32_t i = 0; i < count; i++)
        if (races || i < SHARED_ACCESSES || i == count - 1)
            races |= race_check_lane(self, reporter, event, first + i, offset);
}

SPECIALISED void check_lanes(OP_UNUSED cpu_isa isa, race_detector *self, worker *reporter,
                             const race_event *event) {
    const bool is_plain = order_is_plain(&self->order);
    for (uint32_t lanes = event->lanes; lanes;) {
        const uint32_t first = (uint32_t)__builtin_ctz(lanes);
        const uint64_t offset = event->offset + (uint64_t)race_distance(event, first);
        uint32_t count = is_plain ? run_length(event, lanes, event->size) : 1;
        if (count == 1 && is_plain && event->kind == ACCESS_READ) {
            count = run_length(event, lanes, 0);
            check_broadcast(self, reporter, event, first, count, offset);
        } else if (count < SHORTEST_RUN || !add_run(self, event, first, count, offset)) {
            for (uint32_t i = 0; i < count; i++)
                race_check_lane(self, reporter, event, first + i,
                                offset + (uint64_t)i * event->size);
        }
        lanes &= (uint32_t)(UINT64_MAX << (first + count));
    }
}

ISA_CLONES(check_lanes, (race_detector * self, worker *reporter, const race_event *event), self,
           reporter, event)
void (*const race_check_lanes[ISA_COUNT])(race_detector *self, worker *reporter,
                                          const race_event *event) = ISA_TABLE(check_lanes);
