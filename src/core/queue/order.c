/* The order between batches, which comes from their queues, buffers and events. */
#include "core/queue/schedule.h"

void core_link_use(core_batch *batch, size_t index) {
    foil_buffer *buffer = batch->uses[index].buffer;
    if (buffer->last_batch) {
        buffer->last_batch->uses[buffer->last_use].next_user = batch;
        buffer->last_batch->uses[buffer->last_use].next_use = index;
        batch->blockers++;
    }
    batch->uses[index] = (core_use){.buffer = buffer, .previous_user = buffer->last_batch};
    buffer->last_batch = batch;
    buffer->last_use = index;
    buffer->last_queue_id = batch->queue->base.id;
}

static bool raises(const core_batch *batch, const foil_event *event, uint64_t value) {
    return event && batch->signalled == event && event->value < value &&
           batch->signalled_value >= value;
}

/* A queue's first committed batch that raises the event to `value`, or NULL. */
static core_batch *find_signal(const foil_queue *queue, const foil_event *event, uint64_t value) {
    core_batch *batch =
        event->value < value && event->promised >= value ? TAILQ_FIRST(&queue->committed) : NULL;
    while (batch && !raises(batch, event, value))
        batch = TAILQ_NEXT(batch, link);
    return batch;
}

void core_want_event(foil_event *event, uint64_t value) {
    if (event->wanted < value)
        event->wanted = value;
    foil_queue *queue = NULL;
    if (event->device->deferred_batches == 0)
        return;
    TAILQ_FOREACH(queue, &event->device->queues, link) {
        const core_batch *batch = find_signal(queue, event, value);
        if (batch && batch->is_deferred)
            core_want_queue(queue, batch->serial);
    }
}

void core_want_queue(foil_queue *queue, uint64_t serial) {
    foil_device *device = queue->device;
    core_batch *batch = NULL;
    if (device->deferred_batches == 0 && serial < queue->last_committed)
        return;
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
        for (size_t i = 0; i < batch->use_count && batch->blockers > 0; i++) {
            const core_batch *earlier = batch->uses[i].previous_user;
            if (earlier && earlier->is_deferred && earlier->queue != queue)
                core_want_queue(earlier->queue, earlier->serial);
        }
    }
}

static bool visit(foil_queue *queue);

static bool visit_signals(const foil_event *event, uint64_t value) {
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &event->device->queues, link) {
        if (!queue->is_visited && find_signal(queue, event, value) && visit(queue))
            return true;
    }
    return false;
}

static bool visit(foil_queue *queue) {
    const core_batch *first = TAILQ_FIRST(&queue->committed);
    if (queue->is_visited || !first)
        return false;
    queue->is_visited = true;
    if (queue->is_running)
        return !pthread_equal(queue->runner, pthread_self());
    for (size_t i = 0; i < first->use_count; i++)
        if (first->uses[i].previous_user && visit(first->uses[i].previous_user->queue))
            return true;
    return core_queue_is_ready(queue) ||
           (first->awaited && visit_signals(first->awaited, first->awaited_value));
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
    return visit_signals(event, value);
}

/* Marks the batches that cannot start before `first` has. */
static void mark_held(core_batch *first) {
    for (core_batch *batch = first; batch && !batch->is_held && batch != first->queue->open;
         batch = TAILQ_NEXT(batch, link)) {
        batch->is_held = true;
        for (size_t i = 0; i < batch->use_count; i++)
            if (batch->uses[i].next_user)
                mark_held(batch->uses[i].next_user);
        core_batch *other = batch->signalled ? TAILQ_FIRST(&batch->queue->device->pending) : NULL;
        for (; other; other = TAILQ_NEXT(other, pending_link))
            if (raises(batch, other->awaited, other->awaited_value))
                mark_held(other);
    }
}

/* Marks `last` and the batches that its queue and events put before it. */
static void mark_needed(core_batch *last) {
    for (core_batch *batch = last; batch && !batch->is_needed;
         batch = TAILQ_PREV(batch, core_batch_list, link)) {
        batch->is_needed = true;
        foil_queue *queue = batch->awaited ? TAILQ_FIRST(&batch->queue->device->queues) : NULL;
        for (; queue; queue = TAILQ_NEXT(queue, link))
            mark_needed(find_signal(queue, batch->awaited, batch->awaited_value));
    }
}

static void unlink_uses(core_batch *batch) {
    batch->blockers = 0;
    for (size_t i = 0; i < batch->use_count; i++)
        batch->uses[i].buffer->last_batch = NULL;
}

static void link_uses(core_batch *batch) {
    for (size_t i = 0; i < batch->use_count; i++)
        core_link_use(batch, i);
}

static void for_each_unfinished(foil_device *device, void (*action)(core_batch *batch)) {
    core_batch *batch = NULL;
    TAILQ_FOREACH(batch, &device->pending, pending_link) {
        action(batch);
    }
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &device->queues, link) {
        if (queue->open)
            action(queue->open);
    }
}

static void clear_marks(core_batch *batch) {
    batch->is_held = batch->is_needed = false;
}

/* A consumer may be queued before its producer, behind a wait for the producer's signal. By their
 * buffers the producer would follow the consumer, and neither would ever run. The event says what
 * the program means, so the held work moves behind the signal. */
void core_resolve_signal(core_batch *signal, uint64_t promised) {
    foil_device *device = signal->queue->device;
    for_each_unfinished(device, clear_marks);
    core_batch *batch = NULL;
    TAILQ_FOREACH(batch, &device->pending, pending_link) {
        if (batch->awaited_value > promised && raises(signal, batch->awaited, batch->awaited_value))
            mark_held(batch);
    }
    if (!signal->is_held || device->cancelled)
        return;
    mark_needed(signal);
    batch = TAILQ_FIRST(&device->pending);
    for (core_batch *next = NULL; batch != signal; batch = next) {
        next = TAILQ_NEXT(batch, pending_link);
        if (batch->is_held && !batch->is_needed) {
            TAILQ_REMOVE(&device->pending, batch, pending_link);
            TAILQ_INSERT_TAIL(&device->pending, batch, pending_link);
        }
    }
    for_each_unfinished(device, unlink_uses);
    for_each_unfinished(device, link_uses);
}
