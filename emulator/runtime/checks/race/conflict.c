/* Compares an access with the history of its memory, and adds it. */
#include "emulator/runtime/checks/race/state.h"

#include "emulator/runtime/checks/bounds.h"
#include "emulator/runtime/objects.h"

typedef struct {
    race_order *order;
    uint32_t last_barrier_time;
    past_access access;
    race_conflict worst;
} inquiry;

typedef enum { SAME_SIMDGROUP, SAME_GROUP, FAR, OTHER_KIND } distance;

static distance distance_to(const inquiry *in, past_access past) {
    if (past.time < in->order->group_start)
        return FAR;
    return past.thread / EMU_LANES == in->access.thread / EMU_LANES ? SAME_SIMDGROUP : SAME_GROUP;
}

static inline bool is_unordered(const inquiry *in, past_access past) {
    return past.time >= in->order->horizon && !order_precedes(in->order, past, in->access.thread);
}

static void note(inquiry *in, past_access past, bool same_value, uint64_t offset) {
    /* Lock-step cannot choose between lanes that store to one place in the same instruction. */
    const bool collide = past.kind == ACCESS_WRITE && in->access.kind == ACCESS_WRITE &&
                         past.site == in->access.site;
    race_gravity gravity = RACE_HARMFUL;
    if (same_value)
        gravity = RACE_SAME_VALUE;
    else if (past.kind == ACCESS_READ && distance_to(in, past) != FAR &&
             past.time < in->last_barrier_time)
        gravity = RACE_AFTER_READ;
    else if (distance_to(in, past) == SAME_SIMDGROUP && !collide)
        gravity = RACE_LOCK_STEP;
    if (gravity > in->worst.gravity)
        in->worst = (race_conflict){.gravity = gravity, .other = past, .offset = offset};
}

static void visit_write(inquiry *in, history_cell *cell, const uint8_t *memory,
                        const uint8_t *written, size_t size, uint64_t offset) {
    bool same_value = false;
    if (is_unordered(in, cell->write)) {
        same_value = memcmp(memory, written, size) == 0;
        note(in, cell->write, same_value, offset);
    }
    for (int i = 0; i < SHARED_ACCESSES; i++)
        if (is_unordered(in, cell->shared[i]))
            note(in, cell->shared[i], same_value && cell->shared[i].kind == ACCESS_READ, offset);
        else
            cell->shared[i] = (past_access){0};
    cell->write = in->access;
}

/* The new access replaces one that it follows, or else the one most like it. The sample then keeps
 * the threads that are furthest apart, and a later write cannot be ordered after them all. */
static void visit_shared(inquiry *in, history_cell *cell, uint64_t offset) {
    if (is_unordered(in, cell->write))
        note(in, cell->write, false, offset);
    const uint32_t kind = in->access.kind;
    int victim = 0;
    int least_worth = OTHER_KIND + 1;
    for (int i = 0; i < SHARED_ACCESSES; i++) {
        const past_access past = cell->shared[i];
        int worth = -1;
        if (past.time >= in->order->horizon && past.kind != kind) {
            const bool conflicts = past.kind != ACCESS_ATOMIC_READ && kind != ACCESS_ATOMIC_READ;
            if (conflicts && is_unordered(in, past))
                note(in, past, false, offset);
            worth = OTHER_KIND;
        } else if (past.time >= in->order->horizon) {
            worth = is_unordered(in, past) ? (int)distance_to(in, past) : -2;
        }
        if (worth < least_worth) {
            least_worth = worth;
            victim = i;
        }
    }
    cell->shared[victim] = in->access;
}

void emu_race_check(worker *self, const program_site *site, const bound_object *object,
                    uint64_t offset, access_kind kind, const uint8_t *written) {
    race_state *race = self->launch->race;
    inquiry in = {.order = object->order,
                  .last_barrier_time = race->last_barrier_time,
                  .access = emu_race_this_access(self, site, kind)};
    const uint8_t *memory = emu_object_byte(self, object, offset);
    const size_t size = emu_access_size(site);
    unsigned shift =
        (unsigned)__builtin_ctzll((uintptr_t)memory | size | 1U << COARSEST_CELL_SHIFT);
    const unsigned coarsest = shift;
    history_cell *cell = NULL;
    for (size_t done = 0; done < size; done += (size_t)1 << shift, cell++) {
        const uintptr_t address = (uintptr_t)(memory + done);
        if (done == 0 || address % HISTORY_PAGE == 0) {
            shift = coarsest;
            if (!(cell = history_cells(&race->history, address, &shift))) {
                emu_out_of_memory(self->launch);
                return;
            }
        }
        if (kind == ACCESS_WRITE)
            visit_write(&in, cell, memory + done, written + done, (size_t)1 << shift,
                        offset + done);
        else
            visit_shared(&in, cell, offset + done);
    }
    if (in.worst.gravity != RACE_NONE)
        emu_race_report(self, site, object, in.worst);
}
