/* Tasks: threads whose work follows their parent's. */
#include "core/objects/objects.h"

#include <stdlib.h>
#include <string.h>

struct foil_task {
    foil_device *device;
    foil_status (*function)(void *context);
    void *context;
    foil_event *parent_done;
    pthread_t thread;
    foil_status status;
    char *message;
};

static void keep_first_error(foil_task *task, foil_status status) {
    if (task->status != FOIL_OK || status == FOIL_OK)
        return;
    task->status = status;
    task->message = foil_last_error()[0] ? strdup(foil_last_error()) : NULL;
}

static void *run_task(void *context) {
    foil_task *task = context;
    foil_queue *queue = NULL;
    keep_first_error(task, foil_queue_default(task->device, &queue));
    if (task->status == FOIL_OK)
        keep_first_error(task, foil_event_enqueue_wait(task->parent_done, 1, queue));
    if (task->status != FOIL_OK)
        return NULL;
    keep_first_error(task, task->function(task->context));
    keep_first_error(task, foil_queue_wait(queue));
    return NULL;
}

static void free_task(foil_task *task) {
    foil_event_release(task->parent_done);
    free(task->message);
    free(task);
}

foil_status foil_spawn(foil_device *device, foil_status (*function)(void *context), void *context,
                       foil_task **task) {
    if (!task)
        return core_null(__func__, "the result's address");
    *task = NULL;
    if (!function)
        return core_null(__func__, "the function");
    TRY(core_device_check(device, __func__));
    foil_task *self = calloc(1, sizeof *self);
    if (!self)
        return core_out_of_memory();
    *self = (foil_task){.device = device, .function = function, .context = context};
    foil_status status = foil_event_create(device, &self->parent_done);
    if (status == FOIL_OK)
        status = foil_event_enqueue_signal(self->parent_done, 1, NULL);
    if (status == FOIL_OK && pthread_create(&self->thread, NULL, run_task, self) != 0)
        status = core_fail(FOIL_ERROR_MEMORY, "%s: out of memory or threads", __func__);
    if (status == FOIL_OK)
        *task = self;
    else
        free_task(self);
    return status;
}

foil_status foil_task_join(foil_task *task) {
    if (!task)
        return core_null(__func__, "the task");
    if (core_device_is_forked(task->device))
        return core_device_check(task->device, __func__);
    if (pthread_join(task->thread, NULL) != 0)
        return core_fail(FOIL_ERROR_INVALID, "%s: a task cannot join itself", __func__);
    const foil_status status = task->status;
    if (status != FOIL_OK)
        core_set_error("%s", task->message ? task->message : foil_status_name(status));
    free_task(task);
    return status;
}
