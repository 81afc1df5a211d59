/* Happens-before, for one address space.
 *
 * A detector sees the threadgroups in turn, so a single clock, which ticks at each synchronisation,
 * dates every access. Barriers then need only a time: what was done before it is ordered. Fences
 * and atomics build a graph, in which a thread knows of every release that it can reach. */
#ifndef FOIL_RACE_ORDER_H
#define FOIL_RACE_ORDER_H

#include "emulator/runtime/abi.h"
#include "emulator/runtime/checks/race/history.h"

#include <stdbool.h>

/* How far a fence reaches. */
typedef enum { REACH_GROUP, REACH_DEVICE, REACHES } fence_reach;

typedef struct release_node release_node;

/* Nodes of the graph, by index; 0 is none. */
typedef struct {
    uint32_t known;             /* acquired */
    uint32_t seen[REACHES];     /* read by an atomic, and waiting for a fence */
    uint32_t released[REACHES]; /* fenced, and waiting for an atomic write */
} knowledge;

typedef struct {
    uint32_t horizon; /* earlier accesses are ordered, or forgotten */
    uint32_t group_start, barrier_time;
    uint32_t simdgroup_times[EMU_MAX_SIMDGROUPS];
    uint32_t lane_times[EMU_MAX_THREADS][EMU_LANES]; /* from barriers that only some lanes pass */
    uint32_t latest_lane_time;

    knowledge group, threads[EMU_MAX_THREADS];
    bool any_knowledge;
    table locations; /* the node that an atomic's value carries */
    release_node *nodes;
    size_t node_count, node_capacity;
    uint32_t last_cover, last_cover_root;
    uint64_t searches;
    bool out_of_memory;
} race_order;

bool order_was_acquired(race_order *order, past_access past, uint32_t thread);

/* Whether `past` happens before what `thread`, of the running threadgroup, does now. */
static inline bool order_precedes(race_order *order, past_access past, uint32_t thread) {
    if (past.time >= order->group_start) {
        if (past_thread(past) == thread || past.time < order->barrier_time)
            return true;
        if (past_thread(past) / EMU_LANES == thread / EMU_LANES &&
            (past.time < order->simdgroup_times[thread / EMU_LANES] ||
             past.time < order->lane_times[thread][past_thread(past) % EMU_LANES]))
            return true;
    }
    return order->any_knowledge && order_was_acquired(order, past, thread);
}

/* Whether only threadgroup barriers, and those of whole SIMD-groups, order anything just now. */
static inline bool order_is_plain(const race_order *order) {
    return !order->any_knowledge && (order->latest_lane_time < order->group_start ||
                                     order->latest_lane_time < order->barrier_time);
}

/* How much an access is worth keeping in a sample, beside a new one by some thread. */
typedef enum {
    WORTH_ORDERED,
    WORTH_FORGOTTEN,
    WORTH_SAME_SIMDGROUP,
    WORTH_SAME_GROUP,
    WORTH_FAR,
    WORTH_OTHER_KIND
} access_worth;

static inline access_worth order_distance(const race_order *order, past_access past,
                                          uint32_t thread) {
    if (past.time < order->group_start)
        return WORTH_FAR;
    return past_thread(past) / EMU_LANES == thread / EMU_LANES ? WORTH_SAME_SIMDGROUP
                                                               : WORTH_SAME_GROUP;
}

/* Some lanes of one SIMD-group, acting together at a time later than every access so far. */
typedef struct {
    uint32_t simdgroup, lanes, time;
    bool is_whole;
} lane_event;

void order_begin_group(race_order *order, uint32_t time);
void order_barrier(race_order *order, uint32_t thread_count, uint32_t time);
void order_join_lanes(race_order *order, lane_event event);
void order_fence(race_order *order, lane_event event, fence_reach reach);

/* An atomic that both reads and writes passes on what earlier writers released. */
typedef struct {
    uintptr_t address;
    uint32_t thread;
    fence_reach reach; /* of the memory that holds it */
    bool reads, writes;
} atomic_event;

void order_atomic(race_order *order, atomic_event event);

/* Drops the graph, and with it every access before `time`. */
void order_forget(race_order *order, uint32_t time);
void order_free(race_order *order);

#endif
