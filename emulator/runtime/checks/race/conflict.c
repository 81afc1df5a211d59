/* Compares one thread's access with the history of its memory, and adds it. This is the check's
 * definition; runs.c only does the same for many cells at once. */
#include "emulator/runtime/checks/race/detector.h"

#include "emulator/runtime/objects.h"

#include <string.h>

typedef struct {
    race_order *order;
    uint32_t last_barrier_time;
    race_conflict worst; /* its `access` is the new one */
    bool accumulates;    /* it is a store that adds to what its thread read there */
    history_page *page;
    const program_site *sites; /* NULL for device memory, where atomics never race with atomics */
} inquiry;

static access_worth distance_to(const inquiry *in, past_access past) {
    return order_distance(in->order, past, past_thread(in->worst.access));
}

static inline bool is_unordered(const inquiry *in, past_access past) {
    return past.time >= in->order->horizon &&
           !order_precedes(in->order, past, past_thread(in->worst.access));
}

static void note(inquiry *in, past_access past, bool same_value, uint64_t offset) {
    const past_access access = in->worst.access;
    /* Lock-step cannot choose between lanes that store to one place in the same instruction. */
    const bool collide = past_kind(past) == ACCESS_WRITE && past_kind(access) == ACCESS_WRITE &&
                         past_site(past) == past_site(access);
    race_gravity gravity = RACE_HARMFUL;
    /* Lanes that each add 1 to a counter store the same value, and lose all but one update. */
    if (same_value && !(collide && in->accumulates))
        gravity = RACE_SAME_VALUE;
    else if (past_kind(past) == ACCESS_READ && distance_to(in, past) != WORTH_FAR &&
             past.time < in->last_barrier_time)
        gravity = RACE_AFTER_READ;
    else if (distance_to(in, past) == WORTH_SAME_SIMDGROUP && !collide)
        gravity = RACE_LOCK_STEP;
    if (gravity > in->worst.gravity)
        in->worst = (race_conflict){gravity, access, past, offset};
}

static void visit_write(inquiry *in, size_t cell, const uint8_t *written, uint64_t offset) {
    const history_page *page = in->page;
    const past_access last = history_get(page, page->write, cell);
    const size_t size = (size_t)1 << page->shift;
    uint8_t *bytes = page->bytes + cell * size;
    bool same_value = false;
    if (is_unordered(in, last)) {
        same_value = memcmp(bytes, written, size) == 0;
        note(in, last, same_value, offset);
    }
    for (int i = 0; page->shared && i < SHARED_ACCESSES; i++) {
        const past_access past = history_get(page, history_shared(page, i), cell);
        if (is_unordered(in, past))
            note(in, past, same_value && past_kind(past) == ACCESS_READ, offset);
        else
            history_set(page, history_shared(page, i), cell, (past_access){0});
    }
    history_set(page, page->write, cell, in->worst.access);
    emu_copy(bytes, written, size);
}

static bool is_atomic(past_access access) {
    return past_kind(access) == ACCESS_ATOMIC_READ || past_kind(access) == ACCESS_ATOMIC_WRITE;
}

/* Whether `a` is an atomic load or store that counts on being apart from the atomic `b`. A store
 * before any barrier is what initialises the memory, so even a protocol must wait for it. */
static bool excludes(const inquiry *in, past_access a, past_access b) {
    const program_site *own = &in->sites[past_site(a)], *other = &in->sites[past_site(b)];
    if (!own->needs_order)
        return false;
    if (own->operation == OPERATOR_LOAD)
        return past_kind(b) == ACCESS_ATOMIC_WRITE;
    return own->operation == OPERATOR_STORE && other->operation != OPERATOR_STORE &&
           (other->needs_order || in->last_barrier_time < in->order->group_start);
}

/* For two accesses that are not alike, and of which neither is a plain write. Between atomics, a
 * barrier does its job whatever its flags. */
static bool must_be_ordered(const inquiry *in, past_access past) {
    const past_access access = in->worst.access;
    if (!is_atomic(past) || !is_atomic(access))
        return past_kind(past) == ACCESS_ATOMIC_WRITE || past_kind(access) == ACCESS_ATOMIC_WRITE;
    return in->sites && past.time >= in->last_barrier_time &&
           (excludes(in, past, access) || excludes(in, access, past));
}

/* Whether the two race with the same accesses, and never with each other. */
static bool are_alike(const inquiry *in, past_access a, past_access b) {
    if (past_kind(a) != past_kind(b) || !in->sites)
        return past_kind(a) == past_kind(b);
    const program_site *x = &in->sites[past_site(a)], *y = &in->sites[past_site(b)];
    return !is_atomic(a) || (x->needs_order == y->needs_order &&
                             (x->operation == OPERATOR_STORE) == (y->operation == OPERATOR_STORE));
}

/* The new access replaces one that it follows, or else the one most like it. The sample then keeps
 * the threads that are furthest apart, and a later write cannot be ordered after them all. */
static void visit_shared(inquiry *in, size_t cell, uint64_t offset) {
    const history_page *page = in->page;
    if (page->write && is_unordered(in, history_get(page, page->write, cell)))
        note(in, history_get(page, page->write, cell), false, offset);
    int victim = 0;
    access_worth least_worth = WORTH_OTHER_KIND;
    for (int i = 0; i < SHARED_ACCESSES; i++) {
        const past_access past = history_get(page, history_shared(page, i), cell);
        access_worth worth = WORTH_FORGOTTEN;
        if (past.time >= in->order->horizon && !are_alike(in, past, in->worst.access)) {
            if (must_be_ordered(in, past) && is_unordered(in, past))
                note(in, past, false, offset);
            /* In threadgroup memory, nothing can race with what came before a barrier. */
            worth =
                in->sites && past.time < in->order->barrier_time ? WORTH_ORDERED : WORTH_OTHER_KIND;
        } else if (past.time >= in->order->horizon) {
            worth = is_unordered(in, past) ? distance_to(in, past) : WORTH_ORDERED;
        }
        if (worth < least_worth) {
            least_worth = worth;
            victim = i;
        }
    }
    history_set(page, history_shared(page, victim), cell, in->worst.access);
}

/* A thread need not see its own write to a texture until it has passed a fence (MSL 6.13). */
static void check_own_write(inquiry *in, const race_detector *self, size_t cell, uint64_t offset) {
    const past_access access = in->worst.access;
    const past_access last = history_get(in->page, in->page->write, cell);
    const uint32_t thread = past_thread(access);
    if (past_thread(last) == thread && last.time >= in->order->horizon &&
        last.time >= in->order->group_start && last.time >= in->order->barrier_time &&
        last.time >= self->fence_times[thread] && in->worst.gravity < RACE_UNFENCED)
        in->worst = (race_conflict){RACE_UNFENCED, access, last, offset};
}

bool race_check_lane(race_detector *self, worker *reporter, const race_event *event, uint32_t lane,
                     uint64_t offset) {
    const uint32_t who =
        past_who(event->simdgroup * EMU_LANES + lane, event->kind, event->site->short_number);
    inquiry in = {.order = &self->order,
                  .last_barrier_time = self->last_barrier_time,
                  .worst.access = {self->now, who},
                  .accumulates = event->kind == ACCESS_WRITE && event->site->needs_order,
                  .sites = self->is_device ? NULL : reporter->sites};
    const uintptr_t start = race_address(event->object, offset);
    const size_t size = event->size, earlier = (lane - __builtin_ctz(event->lanes)) * size;
    for (size_t done = 0; done < size; done += (size_t)1 << in.page->shift) {
        const uintptr_t address = start + done;
        if ((done == 0 || address % HISTORY_PAGE == 0) &&
            !(in.page = history_page_for(&self->history, address, start | size,
                                         event->kind == ACCESS_WRITE))) {
            emu_out_of_memory(reporter->launch);
            return false;
        }
        const size_t cell = address % HISTORY_PAGE >> in.page->shift;
        if (self->is_for_textures && event->kind == ACCESS_READ && in.page->write)
            check_own_write(&in, self, cell, offset + done);
        if (event->kind == ACCESS_WRITE)
            visit_write(&in, cell, event->written + earlier + done, offset + done);
        else
            visit_shared(&in, cell, offset + done);
    }
    if (in.worst.gravity != RACE_NONE)
        race_report(self, reporter, event, in.worst);
    return in.worst.gravity != RACE_NONE;
}
