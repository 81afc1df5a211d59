/* Blocking the host. A thread that waits runs ready batches itself, and gives up once nothing has
 * moved towards its goal for the length of the timeout. */
#include "core/queue/schedule.h"

#include "support/clock.h"

#include <stdlib.h>
#include <time.h>

/* A signal handler cannot wake a condition variable, so a sleeper looks for cancellation itself. */
enum { NAP_NANOSECONDS = 50 * 1000 * 1000, SECOND = 1000 * 1000 * 1000 };

static const double default_patience = 60;

/* Runs what is ready if no worker can, and otherwise sleeps until something changes. */
static void nap(foil_device *device, double at_most) {
    if (!core_schedule(device)) {
        core_run_next(core_find_ready_queue(device));
        return;
    }
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec +=
        at_most * SECOND < NAP_NANOSECONDS ? (long)(at_most * SECOND) : NAP_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    pthread_cond_timedwait(&device->progress, &device->lock, &until);
}

/* Callbacks stay on workers, so that they may use and wait for the thread's default queue. */
static void advance(foil_queue *queue) {
    const core_batch *first = TAILQ_FIRST(&queue->committed);
    if (core_queue_is_ready(queue) && !first->callback && !first->signalled)
        core_run_next(queue);
    else
        nap(queue->device, 1);
}

/* Seconds that a wait may last while nothing moves towards its end; 0 for no limit. */
static double patience(foil_device *device) {
    core_settings_refresh(device);
    const double timeout = device->options.settings.backend.timeout;
    return timeout < 0 ? default_patience : timeout;
}

static bool has_stalled(foil_device *device, bool is_moving, double *since) {
    if (is_moving || *since == 0) {
        *since = is_moving ? 0 : clock_seconds();
        return false;
    }
    const double limit = patience(device);
    return limit > 0 && clock_seconds() - *since >= limit;
}

static foil_status fail_stalled(const foil_queue *queue) {
    const core_batch *first = TAILQ_FIRST(&queue->committed);
    const char *gap = queue->label[0] ? " " : "";
    if (first->awaited && first->awaited->value < first->awaited_value)
        return core_fail(FOIL_ERROR_TIMEOUT,
                         "the queue%s%s has waited %g s for an event to go from %llu to %llu, and "
                         "no work that can run will signal it",
                         gap, queue->label, patience(queue->device),
                         (unsigned long long)first->awaited->value,
                         (unsigned long long)first->awaited_value);
    return core_fail(FOIL_ERROR_TIMEOUT,
                     "the queue%s%s has waited %g s for a buffer that another queue uses, which "
                     "waits for an event that no work that can run will signal",
                     gap, queue->label, patience(queue->device));
}

foil_status core_wait_for_batch(foil_queue *queue, uint64_t serial) {
    foil_device *device = queue->device;
    if (queue->last_ended >= serial)
        return FOIL_OK;
    if (queue->is_running && pthread_equal(queue->runner, pthread_self()))
        return core_fail(FOIL_ERROR_INVALID,
                         "a callback cannot wait for its own queue, which stands still meanwhile");
    if (serial > queue->last_committed)
        core_batch_commit(queue);
    core_want_queue(queue, serial);
    queue->holds++;
    foil_status status = FOIL_OK;
    for (double since = 0; queue->last_ended < serial && status == FOIL_OK;)
        if (has_stalled(device, core_queue_is_moving(queue), &since))
            status = fail_stalled(queue);
        else
            advance(queue);
    core_schedule(device);
    core_queue_drop_hold(queue);
    return status;
}

static uint64_t last_serial(const foil_queue *queue) {
    return queue->open ? queue->open->serial : queue->last_committed;
}

foil_status core_wait_for_queue(foil_queue *queue) {
    return core_wait_for_batch(queue, last_serial(queue));
}

foil_status core_wait_for_buffer(foil_buffer *buffer) {
    const core_batch *batch = buffer->last_batch;
    return batch ? core_wait_for_batch(batch->queue, batch->serial) : FOIL_OK;
}

foil_status core_wait_for_event(foil_event *event, uint64_t value, double seconds) {
    foil_device *device = event->device;
    const double started = clock_seconds();
    core_want_event(event, value);
    core_schedule(device);
    for (double since = 0; event->value < value && !device->cancelled;) {
        const double left = seconds < 0 ? 1 : started + seconds - clock_seconds();
        if (seconds < 0 ? has_stalled(device, core_event_is_moving(event, value), &since)
                        : left <= 0)
            return core_fail(FOIL_ERROR_TIMEOUT, "after %g s the event is at %llu, not %llu%s",
                             seconds < 0 ? patience(device) : seconds,
                             (unsigned long long)event->value, (unsigned long long)value,
                             seconds < 0 ? ", and no work that can run will signal it" : "");
        nap(device, left);
    }
    return FOIL_OK;
}

void core_wait_while_moving(foil_queue *queue, uint64_t serial) {
    core_want_queue(queue, serial);
    queue->holds++;
    while (queue->last_ended < serial && core_queue_is_moving(queue))
        advance(queue);
    core_schedule(queue->device);
    core_queue_drop_hold(queue);
}

static void commit_all(foil_device *device) {
    foil_queue *queue = NULL;
    TAILQ_FOREACH(queue, &device->queues, link) {
        core_batch_commit(queue);
        core_want_queue(queue, queue->last_committed);
    }
}

/* Calls `wait` on each queue that exists now, until one call fails. */
static foil_status for_each_queue(foil_device *device, foil_status (*wait)(foil_queue *queue)) {
    const uint64_t last_id = device->last_id;
    foil_status status = FOIL_OK;
    /* Queues come and go during a wait, but they stay in the order of their ids. */
    for (uint64_t done = 0; status == FOIL_OK;) {
        foil_queue *queue = TAILQ_FIRST(&device->queues);
        while (queue && (queue->base.id <= done || queue->last_ended == last_serial(queue)))
            queue = TAILQ_NEXT(queue, link);
        if (!queue || queue->base.id > last_id)
            break;
        done = queue->base.id;
        status = wait(queue);
    }
    return status;
}

static foil_status settle_queue(foil_queue *queue) {
    core_wait_while_moving(queue, queue->last_committed);
    return FOIL_OK;
}

void core_settle_device(foil_device *device) {
    commit_all(device);
    for_each_queue(device, settle_queue);
}

static bool is_any_moving(foil_device *device) {
    foil_queue *queue = NULL;
    commit_all(device);
    TAILQ_FOREACH(queue, &device->queues, link) {
        if (core_queue_is_moving(queue))
            return true;
    }
    return false;
}

void core_drain_device(foil_device *device) {
    while (is_any_moving(device))
        core_settle_device(device);
}

static foil_status take_failure(foil_device *device, uint64_t queue_id) {
    core_failure **link = &device->failures;
    while (*link && queue_id != CORE_ANY_QUEUE && (*link)->queue_id != queue_id)
        link = &(*link)->next;
    core_failure *failure = *link;
    if (!failure) {
        const foil_status status = device->unrecorded_failure;
        device->unrecorded_failure = FOIL_OK;
        return status == FOIL_OK ? FOIL_OK : core_fail(status, "%s", foil_status_name(status));
    }
    *link = failure->next;
    const foil_status status = core_fail(failure->status, "%s", failure->message);
    free(failure);
    return status;
}

foil_status core_finish_cancellation(foil_device *device) {
    if (!device->cancelled)
        return FOIL_OK;
    core_drain_device(device);
    device->cancelled = false;
    return core_fail(FOIL_ERROR_CANCELLED, "the work was cancelled");
}

foil_status core_finish_wait(foil_device *device, foil_status waited, uint64_t queue_id) {
    if (waited == FOIL_OK)
        waited = core_finish_cancellation(device);
    return waited == FOIL_OK ? take_failure(device, queue_id) : waited;
}

foil_status foil_device_wait(foil_device *device) {
    TRY(core_device_check(device, __func__));
    pthread_mutex_lock(&device->lock);
    commit_all(device);
    const foil_status status =
        core_finish_wait(device, for_each_queue(device, core_wait_for_queue), CORE_ANY_QUEUE);
    pthread_mutex_unlock(&device->lock);
    return status;
}

void foil_device_cancel(foil_device *device) {
    if (device)
        device->cancelled = true;
}
