/* Events: rising values that the host and queues signal and wait for. */
#include "core/queue/schedule.h"

#include <math.h>
#include <stdlib.h>

static foil_status check_event(const foil_event *event, const char *call) {
    return event ? core_device_check(event->device, call) : core_null(call, "the event");
}

foil_status foil_event_create(foil_device *device, foil_event **event) {
    if (!event)
        return core_null(__func__, "the result's address");
    *event = NULL;
    TRY(core_device_check(device, __func__));
    foil_event *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    self->base.id = core_new_id(device);
    const backend *ops = device->base.ops;
    const foil_status status =
        ops->event_create ? ops->event_create(&device->base, &self->base) : FOIL_OK;
    if (status != FOIL_OK) {
        free(self);
        return status;
    }
    self->device = core_device_retain(device);
    self->references = 1;
    *event = self;
    return FOIL_OK;
}

foil_event *foil_event_retain(foil_event *event) {
    if (event)
        event->references++;
    return event;
}

void foil_event_release(foil_event *event) {
    if (!event || --event->references > 0 || core_device_is_forked(event->device))
        return;
    foil_device *device = event->device;
    if (device->base.ops->event_destroy)
        device->base.ops->event_destroy(&device->base, &event->base);
    for (core_notification *each = event->notifications, *next = NULL; each; each = next) {
        next = each->next;
        free(each);
    }
    free(event);
    core_device_release(device);
}

core_notification *core_event_raise(foil_event *event, uint64_t value) {
    if (event->value < value)
        event->value = value;
    if (event->promised < value)
        event->promised = value;
    pthread_cond_broadcast(&event->device->progress);
    core_notification *due = event->notifications;
    core_notification **end = &due;
    while (*end && (*end)->value <= event->value)
        end = &(*end)->next;
    event->notifications = *end;
    *end = NULL;
    return due;
}

void core_event_notify(foil_event *event, core_notification *due) {
    for (core_notification *next = NULL; due; due = next) {
        next = due->next;
        due->callback(event, due->value, due->context);
        free(due);
    }
}

/* Lets the due callbacks run, and so unlocks. One of them may release the caller's reference. */
static void raise_and_unlock(foil_event *event, uint64_t value) {
    core_notification *due = core_event_raise(foil_event_retain(event), value);
    core_schedule(event->device);
    pthread_mutex_unlock(&event->device->lock);
    core_event_notify(event, due);
    foil_event_release(event);
}

uint64_t foil_event_value(foil_event *event) {
    if (!event || core_device_is_forked(event->device))
        return 0;
    pthread_mutex_lock(&event->device->lock);
    const uint64_t value = event->value;
    if (event->promised > value) { /* polling counts as watching */
        core_want_event(event, value + 1);
        core_schedule(event->device);
    }
    pthread_mutex_unlock(&event->device->lock);
    return value;
}

foil_status foil_event_signal(foil_event *event, uint64_t value) {
    TRY(check_event(event, __func__));
    foil_device *device = event->device;
    pthread_mutex_lock(&device->lock);
    if (device->base.ops->event_signal && value > event->value)
        device->base.ops->event_signal(&device->base, &event->base, value);
    raise_and_unlock(event, value);
    return FOIL_OK;
}

foil_status foil_event_wait(foil_event *event, uint64_t value, double seconds) {
    TRY(check_event(event, __func__));
    if (isnan(seconds))
        return core_fail(FOIL_ERROR_INVALID, "%s: the time is not a number", __func__);
    pthread_mutex_lock(&event->device->lock);
    foil_status status = core_wait_for_event(event, value, seconds);
    if (status == FOIL_OK)
        status = core_finish_cancellation(event->device);
    pthread_mutex_unlock(&event->device->lock);
    return status;
}

/* Queues a signal of `*value`, or of the next unused value if `is_next`, or a wait. */
static foil_status enqueue(foil_event *event, backend_command_kind kind, uint64_t *value,
                           bool is_next, foil_queue *queue, const char *call) {
    if (!event)
        return core_null(call, "the event");
    TRY(core_queue_resolve(event->device, &queue, call));
    pthread_mutex_lock(&event->device->lock);
    core_settings_refresh(event->device);
    if (kind == BACKEND_WAIT) {
        core_batch_commit(queue);
        core_schedule(event->device);
    }
    foil_status status = FOIL_OK;
    core_batch *batch = queue->open;
    if (!batch)
        status = core_batch_prepare(queue, &(core_needs){0}, &batch);
    if (status == FOIL_OK) {
        if (is_next)
            *value = event->promised + 1;
        const backend_sync sync = {&foil_event_retain(event)->base, *value};
        core_batch_append(batch, &(backend_command){.kind = kind, .sync = sync});
    }
    if (status == FOIL_OK && kind == BACKEND_WAIT) {
        batch->awaited = event;
        batch->awaited_value = *value;
        event->awaited = event->awaited > *value ? event->awaited : *value;
    } else if (status == FOIL_OK) {
        batch->signalled = event;
        batch->signalled_value = *value;
        const uint64_t promised = event->promised;
        event->promised = promised > *value ? promised : *value;
        core_batch_commit(queue);
        if (*value > promised && event->awaited > promised)
            core_resolve_signal(batch, promised);
        core_batch_flush(queue, true);
    }
    pthread_mutex_unlock(&event->device->lock);
    return status;
}

foil_status foil_event_enqueue_signal(foil_event *event, uint64_t value, foil_queue *queue) {
    return enqueue(event, BACKEND_SIGNAL, &value, false, queue, __func__);
}

foil_status foil_event_record(foil_event *event, foil_queue *queue, uint64_t *value) {
    uint64_t chosen = 0;
    const foil_status status = enqueue(event, BACKEND_SIGNAL, &chosen, true, queue, __func__);
    if (value)
        *value = chosen;
    return status;
}

foil_status foil_event_enqueue_wait(foil_event *event, uint64_t value, foil_queue *queue) {
    return enqueue(event, BACKEND_WAIT, &value, false, queue, __func__);
}

foil_status foil_event_notify(foil_event *event, uint64_t value,
                              void (*callback)(foil_event *event, uint64_t value, void *context),
                              void *context) {
    if (!callback)
        return core_null(__func__, "callback");
    TRY(check_event(event, __func__));
    core_notification *added = malloc(sizeof *added);
    if (!added)
        return core_out_of_memory();
    pthread_mutex_lock(&event->device->lock);
    core_notification **place = &event->notifications;
    while (*place && (*place)->value <= value)
        place = &(*place)->next;
    *added = (core_notification){value, callback, context, *place};
    *place = added;
    core_want_event(event, value);
    raise_and_unlock(event, 0);
    return FOIL_OK;
}

/* The batch that holds one of the event's queued signals, or NULL. */
static const core_batch *find_signal(const foil_event *event) {
    const core_batch *batch = TAILQ_FIRST(&event->device->pending);
    while (batch && batch->signalled != event)
        batch = TAILQ_NEXT(batch, pending_link);
    return batch;
}

static foil_status wait_for_time(const foil_event *event, const char *which) {
    for (const core_batch *batch; (batch = find_signal(event));)
        TRY(core_wait_for_batch(batch->queue, batch->serial));
    if (event->time == 0)
        return core_fail(FOIL_ERROR_INVALID,
                         "foil_event_elapsed: no queue has been asked to signal the %s event",
                         which);
    return FOIL_OK;
}

foil_status foil_event_elapsed(foil_event *start, foil_event *end, double *seconds) {
    if (!seconds)
        return core_null(__func__, "the result's address");
    *seconds = 0;
    if (!end)
        return core_null(__func__, "the event");
    TRY(check_event(start, __func__));
    if (start->device != end->device)
        return core_fail(FOIL_ERROR_INVALID, "%s: the events belong to different devices",
                         __func__);
    pthread_mutex_lock(&start->device->lock);
    foil_status status = wait_for_time(start, "start");
    if (status == FOIL_OK)
        status = wait_for_time(end, "end");
    if (status == FOIL_OK)
        *seconds = end->time - start->time;
    pthread_mutex_unlock(&start->device->lock);
    return status;
}
