/* Follows what a batch waits for, back through other queues. */
#include "core/schedule.h"

static bool raises(const core_batch *batch, const foil_event *event, uint64_t value) {
    return event && batch->signalled == event && event->value < value &&
           batch->signalled_value >= value;
}

static bool blocks(const core_batch *earlier, const core_batch *later) {
    for (size_t i = 0; i < earlier->dependent_count; i++)
        if (earlier->dependents[i] == later)
            return true;
    return false;
}

/* A queue's first committed batch that blocks `later`, which may be NULL, or raises the event. */
static const core_batch *find_prerequisite(const foil_queue *queue, const core_batch *later,
                                           const foil_event *event, uint64_t value) {
    const core_batch *batch = NULL;
    TAILQ_FOREACH(batch, &queue->committed, link) {
        if (raises(batch, event, value) || (later && blocks(batch, later)))
            break;
    }
    return batch;
}

static void want_blockers(const core_batch *later) {
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &later->queue->device->queues, link) {
        const core_batch *batch = NULL;
        TAILQ_FOREACH(batch, &queue->committed, link) {
            if (batch->is_deferred && blocks(batch, later))
                core_want_queue(queue, batch->serial);
        }
    }
}

void core_want_event(foil_event *event, uint64_t value) {
    if (event->wanted < value)
        event->wanted = value;
    foil_queue *queue = NULL;
    if (event->device->deferred_batches == 0)
        return;
    TAILQ_FOREACH(queue, &event->device->queues, link) {
        const core_batch *batch = find_prerequisite(queue, NULL, event, value);
        if (batch && batch->is_deferred)
            core_want_queue(queue, batch->serial);
    }
}

void core_want_queue(foil_queue *queue, uint64_t serial) {
    foil_device *device = queue->device;
    core_batch *batch = NULL;
    TAILQ_FOREACH_REVERSE(batch, &queue->committed, core_batch_list, link) {
        if (batch->serial > serial)
            continue;
        /* Whatever comes before a batch that is wanted is wanted already. */
        if (batch->serial < serial && !batch->is_deferred)
            break;
        device->deferred_batches -= batch->is_deferred;
        batch->is_deferred = false;
        if (batch->awaited)
            core_want_event(batch->awaited, batch->awaited_value);
        if (batch->blockers > 0 && device->deferred_batches > 0)
            want_blockers(batch);
    }
}

static bool visit(foil_queue *queue);

static bool visit_prerequisites(foil_device *device, const core_batch *later,
                                const foil_event *event, uint64_t value) {
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &device->queues, link) {
        if (!queue->is_visited && find_prerequisite(queue, later, event, value) && visit(queue))
            return true;
    }
    return false;
}

static bool visit(foil_queue *queue) {
    queue->is_visited = true;
    if (queue->is_running)
        return !pthread_equal(queue->runner, pthread_self());
    const core_batch *first = TAILQ_FIRST(&queue->committed);
    return first &&
           (core_queue_is_ready(queue) ||
            visit_prerequisites(queue->device, first, first->awaited, first->awaited_value));
}

static void begin_search(foil_device *device) {
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &device->queues, link) {
        queue->is_visited = false;
    }
}

bool core_queue_is_moving(foil_queue *queue) {
    begin_search(queue->device);
    return visit(queue);
}

bool core_event_is_moving(foil_event *event, uint64_t value) {
    begin_search(event->device);
    return visit_prerequisites(event->device, NULL, event, value);
}
