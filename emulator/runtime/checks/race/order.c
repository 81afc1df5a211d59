/* The graph's nodes are releases and joins of them. A thread knows one node, and an access is
 * ordered before it if a breadth-first search from there finds a release that covers the access. */
#include "emulator/runtime/checks/race/order.h"

#include "emulator/runtime/worker.h"
#include "support/grow.h"

#include <stdlib.h>
#include <string.h>

/* A longer search gives up and counts the access as ordered, which never makes a false report. */
enum { SEARCH_LIMIT = 1024 };

/* What came before a fence. A node that only joins its parents has no lanes and no times but its
 * own, which is never less than theirs. */
struct release_node {
    uint32_t parents[2];
    uint32_t time, group_start, barrier_time, simdgroup_time, simdgroup, lanes;
    uint64_t last_search;
};

static uint32_t add_node(race_order *order, release_node node) {
    const size_t index = order->node_count + 1;
    if (!GROW(order->nodes, order->node_capacity, index + 1)) {
        order->out_of_memory = true;
        return 0;
    }
    order->nodes[index] = node;
    return (uint32_t)++order->node_count;
}

static bool plainly_includes(const race_order *order, uint32_t whole, uint32_t part) {
    return !part || whole == part ||
           (whole &&
            (order->nodes[whole].parents[0] == part || order->nodes[whole].parents[1] == part));
}

static uint32_t join(race_order *order, uint32_t a, uint32_t b) {
    if (plainly_includes(order, a, b))
        return a;
    if (plainly_includes(order, b, a))
        return b;
    const release_node *last = &order->nodes[order->node_count];
    if (last->parents[0] == a && last->parents[1] == b && !last->lanes)
        return (uint32_t)order->node_count;
    const uint32_t time_a = order->nodes[a].time;
    const uint32_t time_b = order->nodes[b].time;
    return add_node(order,
                    (release_node){.parents = {a, b}, .time = time_a > time_b ? time_a : time_b});
}

static void learn(race_order *order, knowledge *learner, const knowledge *from) {
    learner->known = join(order, learner->known, from->known);
    for (int reach = 0; reach < REACHES; reach++) {
        learner->seen[reach] = join(order, learner->seen[reach], from->seen[reach]);
        learner->released[reach] = join(order, learner->released[reach], from->released[reach]);
    }
}

static bool covers(const release_node *node, past_access past) {
    if (past.time < node->group_start || past.time >= node->time)
        return false;
    return past.time < node->barrier_time ||
           (past_thread(past) / EMU_LANES == node->simdgroup &&
            (past.time < node->simdgroup_time || node->lanes >> past_thread(past) % EMU_LANES & 1));
}

static bool search(race_order *order, uint32_t root, past_access past) {
    if (!root)
        return false;
    if (root == order->last_cover_root && covers(&order->nodes[order->last_cover], past))
        return true;
    uint32_t queue[SEARCH_LIMIT + 2];
    size_t count = 0;
    queue[count++] = root;
    order->searches++;
    for (size_t next = 0; next < count; next++) {
        const release_node *node = &order->nodes[queue[next]];
        if (covers(node, past)) {
            order->last_cover_root = root;
            order->last_cover = queue[next];
            return true;
        }
        if (count >= SEARCH_LIMIT)
            return true;
        for (int i = 0; i < 2; i++) {
            release_node *parent = &order->nodes[node->parents[i]];
            if (node->parents[i] && parent->time > past.time &&
                parent->last_search != order->searches) {
                parent->last_search = order->searches;
                queue[count++] = node->parents[i];
            }
        }
    }
    return false;
}

bool order_was_acquired(race_order *order, past_access past, uint32_t thread) {
    return search(order, order->threads[thread].known, past) ||
           search(order, order->group.known, past);
}

static void clear_knowledge(race_order *order) {
    if (!order->any_knowledge)
        return;
    order->any_knowledge = false;
    order->group = (knowledge){0};
    memset(order->threads, 0, sizeof order->threads);
}

void order_begin_group(race_order *order, uint32_t time) {
    order->group_start = time;
    clear_knowledge(order);
}

/* A barrier also hands on halves of a synchronisation, so that one thread may signal or poll for a
 * whole group that fences. */
void order_barrier(race_order *order, uint32_t thread_count, uint32_t time) {
    order->barrier_time = time;
    for (uint32_t thread = 0; order->any_knowledge && thread < thread_count; thread++) {
        learn(order, &order->group, &order->threads[thread]);
        order->threads[thread] = (knowledge){0};
    }
}

static void join_lane_times(race_order *order, lane_event event) {
    uint32_t(*rows)[EMU_LANES] = &order->lane_times[event.simdgroup * EMU_LANES];
    uint32_t joined[EMU_LANES] = {0};
    order->latest_lane_time = event.time;
    FOR_EACH_LANE (lane, event.lanes)
        for (int other = 0; other < EMU_LANES; other++)
            joined[other] = rows[lane][other] > joined[other] ? rows[lane][other] : joined[other];
    FOR_EACH_LANE (lane, event.lanes)
        joined[lane] = event.time;
    FOR_EACH_LANE (lane, event.lanes)
        memcpy(rows[lane], joined, sizeof joined);
}

static knowledge pool_lanes(race_order *order, lane_event event) {
    knowledge pooled = {0};
    FOR_EACH_LANE (lane, event.lanes)
        learn(order, &pooled, &order->threads[event.simdgroup * EMU_LANES + lane]);
    return pooled;
}

static void share(race_order *order, lane_event event, knowledge pooled) {
    order->any_knowledge = true;
    FOR_EACH_LANE (lane, event.lanes)
        order->threads[event.simdgroup * EMU_LANES + lane] = pooled;
}

void order_join_lanes(race_order *order, lane_event event) {
    if (event.is_whole)
        order->simdgroup_times[event.simdgroup] = event.time;
    else
        join_lane_times(order, event);
    if (order->any_knowledge)
        share(order, event, pool_lanes(order, event));
}

void order_fence(race_order *order, lane_event event, fence_reach reach) {
    knowledge pooled = pool_lanes(order, event);
    for (int each = 0; each <= (int)reach; each++) {
        pooled.known = join(order, pooled.known, pooled.seen[each]);
        pooled.known = join(order, pooled.known, order->group.seen[each]);
        pooled.seen[each] = 0;
    }
    /* Lanes that met these earlier, at a barrier for part of the SIMD-group, come along. */
    uint32_t earlier = order->group.known;
    const uint32_t *times =
        order->lane_times[event.simdgroup * EMU_LANES + __builtin_ctz(event.lanes)];
    release_node node = {.group_start = order->group_start, .simdgroup = event.simdgroup};
    FOR_EACH_LANE (lane, ~event.lanes) {
        if (times[lane] <= order->group_start || times[lane] <= order->barrier_time)
            continue;
        node.lanes = UINT32_C(1) << lane;
        node.time = times[lane];
        earlier = join(order, earlier, add_node(order, node));
    }
    node.parents[0] = pooled.known;
    node.parents[1] = earlier;
    node.time = event.time;
    node.lanes = event.lanes;
    node.barrier_time = order->barrier_time;
    node.simdgroup_time = order->simdgroup_times[event.simdgroup];
    pooled.released[REACH_GROUP] = pooled.released[reach] = add_node(order, node);
    share(order, event, pooled);
}

void order_atomic(race_order *order, atomic_event event) {
    if (order->node_count == 0)
        return;
    knowledge *thread = &order->threads[event.thread];
    for (int reach = 0; reach <= (int)event.reach; reach++) {
        const uint64_t key = event.address * REACHES + (uint64_t)reach;
        const uint32_t held = (uint32_t)table_get_number(&order->locations, key, 0);
        const bool is_visible =
            held && (reach == REACH_DEVICE || order->nodes[held].time > order->group_start);
        uint32_t carried = event.reads && is_visible ? held : 0;
        thread->seen[reach] = join(order, thread->seen[reach], carried);
        order->any_knowledge |= carried != 0;
        if (!event.writes)
            continue;
        carried = join(order, carried,
                       join(order, thread->released[reach], order->group.released[reach]));
        if (carried == held)
            continue;
        uint64_t *place = table_number_slot(NULL, &order->locations, key, 0);
        if (place)
            *place = carried;
        else
            order->out_of_memory = true;
    }
}

void order_forget(race_order *order, uint32_t time) {
    order->horizon = time;
    clear_knowledge(order);
    table_clear(&order->locations);
    order->node_count = order->last_cover_root = 0;
    order->out_of_memory = false;
}

void order_free(race_order *order) {
    table_free(&order->locations);
    free(order->nodes);
}
