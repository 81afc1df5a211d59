/* The `unsynchronized` check. A shared buffer is hashed when work is first queued on it and after
 * each batch that uses it. A different hash when the next batch starts means that the host wrote.
 */
#include "core/schedule.h"

#include "support/hash.h"

#include <stdio.h>

static uint64_t fingerprint(const foil_buffer *buffer) {
    return hash_bytes(buffer->base.host, (size_t)buffer->base.length);
}

void core_watch_buffer(const core_batch *batch, foil_buffer *buffer) {
    if (buffer->last_batch || buffer->base.storage != FOIL_STORAGE_SHARED || buffer->is_staging ||
        !(batch->settings.checks & FOIL_CHECK_UNSYNCHRONIZED))
        return;
    buffer->is_watched = true;
    buffer->fingerprint = fingerprint(buffer);
}

void core_rewatch_buffer(foil_buffer *buffer) {
    buffer->is_watched &= buffer->last_batch != NULL;
    if (buffer->is_watched)
        buffer->fingerprint = fingerprint(buffer);
}

/* The first dispatch that uses the buffer, and the parameter that it is bound to, if any. */
static const backend_dispatch *find_user(const core_batch *batch, const backend_buffer *buffer,
                                         const char **name) {
    for (size_t i = 0; i < batch->command_count; i++) {
        if (batch->commands[i].kind != BACKEND_DISPATCH)
            continue;
        const backend_dispatch *dispatch = &batch->commands[i].dispatch;
        for (size_t j = 0; j < dispatch->binding_count; j++) {
            if (dispatch->bindings[j].buffer == buffer) {
                *name = dispatch->bindings[j].parameter->name;
                return dispatch;
            }
        }
        for (size_t j = 0; j < dispatch->declared_count; j++)
            if (dispatch->declared[j] == buffer)
                return dispatch;
    }
    return NULL;
}

static void report_write(core_batch *batch, const foil_buffer *buffer) {
    const char *name = buffer->label;
    const backend_dispatch *user = find_user(batch, &buffer->base, &name);
    char message[256];
    snprintf(message, sizeof message,
             "the host wrote to %s%.100s%s (%lld bytes) while queued work uses it; wait first",
             name[0] ? "the shared buffer '" : "a shared buffer", name, name[0] ? "'" : "",
             (long long)buffer->base.length);
    const foil_report report = {.kind = FOIL_CHECK_UNSYNCHRONIZED, .message = message, .count = 1};
    core_batch_report(batch, user, &report);
}

void core_check_watched_buffers(core_batch *batch) {
    foil_device *device = batch->queue->device;
    for (size_t i = 0; i < batch->use_count; i++) {
        const foil_buffer *buffer = batch->uses[i].buffer;
        if (!buffer->is_watched || device->cancelled)
            continue;
        const uint64_t expected = buffer->fingerprint;
        pthread_mutex_unlock(&device->lock);
        if (fingerprint(buffer) != expected)
            report_write(batch, buffer);
        pthread_mutex_lock(&device->lock);
    }
}
