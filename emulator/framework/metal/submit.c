/* Feeds committed command buffers to the emulator, in the order of their places in line.
 *
 * Event waits are served here and not passed on. Foil orders work on a buffer across queues by
 * submission, so a consumer submitted ahead of its producer would hold that producer up for good.
 */
#include "emulator/framework/metal/commands.h"

#include <stdio.h>
#include <stdlib.h>

/* The queues that have command buffers which nothing watches yet. */
static pthread_mutex_t lagging_lock = PTHREAD_MUTEX_INITIALIZER;
static ns_array lagging;

static void set_lagging(mtl_command_queue *queue, bool is_lagging) {
    pthread_mutex_lock(&lagging_lock);
    (is_lagging ? array_include : array_exclude)(&lagging, queue);
    pthread_mutex_unlock(&lagging_lock);
}

void queues_watch_all(void) {
    pthread_mutex_lock(&lagging_lock);
    ns_array *queues = array_new_copy(&lagging);
    pthread_mutex_unlock(&lagging_lock);
    for (size_t i = 0; i < queues->count; i++)
        queue_advance(queues->items[i], true);
    object_release(queues);
}

static foil_status launch(const mtl_command_buffer *commands, const command *dispatch,
                          const ns_array *resident) {
    const size_t begin = dispatch->dispatch.declared_begin;
    const size_t used = dispatch->dispatch.declared_end - begin;
    const size_t count = used + resident->count;
    foil_buffer **declared = (foil_buffer **)allocate(count, sizeof(foil_buffer *));
    for (size_t i = 0; i < count; i++) {
        const mtl_buffer *buffer =
            i < used ? commands->declared.items[begin + i] : resident->items[i - used];
        declared[i] = buffer->memory;
    }
    foil_launch_desc desc = dispatch->dispatch.desc;
    desc.queue = commands->queue->stream;
    desc.declared = declared;
    desc.declared_count = (int64_t)count;
    const foil_status status = foil_launch(&desc);
    free((void *)declared);
    return status;
}

static foil_status submit_command(const mtl_command_buffer *commands, const command *next,
                                  const ns_array *resident) {
    foil_queue *stream = commands->queue->stream;
    switch (next->kind) {
    case COMMAND_DISPATCH: return launch(commands, next, resident);
    case COMMAND_BARRIER: return foil_queue_barrier(stream);
    case COMMAND_COPY:
        return foil_buffer_copy(next->blit.to, next->blit.to_offset, next->blit.from,
                                next->blit.from_offset, next->blit.length, stream);
    case COMMAND_FILL:
        return foil_buffer_fill(next->blit.to, next->blit.to_offset, next->blit.length,
                                next->blit.value, stream);
    case COMMAND_SIGNAL:
        return foil_event_enqueue_signal(next->sync.event, next->sync.value, stream);
    case COMMAND_WAIT: return foil_event_wait(next->sync.event, next->sync.value, -1);
    }
    return FOIL_OK;
}

static bool would_block(const command *next) {
    return next->kind == COMMAND_WAIT && foil_event_value(next->sync.event) < next->sync.value;
}

/* Programs often ignore a command buffer's error. The emulator prints faults itself. */
static void announce_failure(foil_status status, const char *message) {
    if (status != FOIL_OK && status != FOIL_ERROR_FAULT)
        (void)fprintf(stderr, "foil: a command buffer failed: %s\n", message);
}

/* Gives false if it stopped at a wait. After a failure only signals go on, to free other queues. */
static bool submit_commands(mtl_command_buffer *commands, bool may_block) {
    ns_array *resident = array_new();
    residency_collect(commands->object.device, commands->residency_sets, resident);
    for (; commands->submitted_count < commands->command_count; commands->submitted_count++) {
        const command *next = &commands->commands[commands->submitted_count];
        if (commands->error != NULL && next->kind != COMMAND_SIGNAL)
            continue;
        if (would_block(next)) {
            (void)foil_queue_commit(commands->queue->stream);
            if (!may_block)
                break;
        }
        const foil_status status = submit_command(commands, next, resident);
        if (status != FOIL_OK) {
            announce_failure(status, foil_last_error());
            command_buffer_fail(commands, status, foil_last_error());
        }
    }
    object_release(resident);
    return commands->submitted_count == commands->command_count;
}

static void complete_all(void *object) {
    const ns_array *group = object;
    for (size_t i = 0; i < group->count; i++)
        command_buffer_complete(group->items[i]);
}

static void work_ended(const foil_completion *completion, void *context) {
    ns_array *group = context;
    bool has_handlers = false;
    announce_failure(completion->status, completion->message);
    for (size_t i = 0; i < group->count; i++) {
        mtl_command_buffer *commands = group->items[i];
        commands->start_time = completion->start_time;
        commands->end_time = completion->end_time;
        if (completion->status != FOIL_OK)
            command_buffer_fail(commands, completion->status, completion->message);
        has_handlers |= commands->completed_handlers->count > 0;
    }
    /* A handler may block, which must not stall the queue. Without any, a thread is saved. */
    dispatch_queue *handlers = ((mtl_command_buffer *)group->items[0])->queue->handlers;
    if (has_handlers || jobs_pending(handlers))
        job_enqueue(handlers, complete_all, group);
    else
        job_run(complete_all, group);
}

/* The next three are called with the lock held, and let go of it while they call the emulator. */

static void watch_submitted(mtl_command_queue *queue) {
    if (queue->unwatched->count == 0)
        return;
    ns_array *group = queue->unwatched;
    queue->unwatched = array_new();
    set_lagging(queue, false);
    pthread_mutex_unlock(&queue->lock);
    const foil_status status = foil_queue_on_complete(queue->stream, work_ended, group);
    if (status != FOIL_OK)
        work_ended(&(foil_completion){.status = status, .message = foil_last_error()}, group);
    pthread_mutex_lock(&queue->lock);
}

/* Under the `unsynchronized` check work runs only once it is watched, so completions are asked for
 * as late as can be. The command buffers that then share one also share its error. */
static bool submit_first(mtl_command_queue *queue, bool may_block) {
    mtl_command_buffer *commands = queue->enqueued->items[0];
    pthread_mutex_unlock(&queue->lock);
    const bool is_whole = submit_commands(commands, may_block);
    const bool is_lazy =
        commands->completed_handlers->count == 0 &&
        (foil_device_checks(queue->object.device->gpu) & FOIL_CHECK_UNSYNCHRONIZED);
    if (is_lazy)
        (void)foil_queue_commit(queue->stream);
    pthread_mutex_lock(&queue->lock);
    if (is_whole) {
        array_adopt(queue->unwatched, object_retain(commands));
        array_remove(queue->enqueued, 0);
        queue->running++;
    }
    if (!is_whole || !is_lazy || may_block)
        watch_submitted(queue);
    else
        set_lagging(queue, true);
    return is_whole;
}

static void resume(void *queue);

static bool first_is_committed(const mtl_command_queue *queue) {
    return queue->enqueued->count > 0 &&
           ((mtl_command_buffer *)queue->enqueued->items[0])->status >= MTL_STATUS_SCHEDULED;
}

static void submit_ready(mtl_command_queue *queue, bool may_block) {
    while (first_is_committed(queue) || queue->wants_completions) {
        if (!first_is_committed(queue)) {
            queue->wants_completions = false;
            watch_submitted(queue);
        } else if (!submit_first(queue, may_block)) {
            job_spawn(resume, object_retain(queue));
            return;
        }
    }
    queue->is_submitting = false;
    pthread_cond_broadcast(&queue->changed);
}

static void resume(void *queue) {
    mtl_command_queue *self = queue;
    pthread_mutex_lock(&self->lock);
    submit_ready(self, true);
    pthread_mutex_unlock(&self->lock);
}

void queue_advance(mtl_command_queue *queue, bool watch) {
    pthread_mutex_lock(&queue->lock);
    queue->wants_completions |= watch;
    if (!queue->is_submitting) {
        queue->is_submitting = true;
        submit_ready(queue, false);
    }
    pthread_mutex_unlock(&queue->lock);
}
