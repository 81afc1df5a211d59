/* MTLCommandBuffer: its life from encoding to completion. */
#include "emulator/framework/metal/commands.h"

#include <stdlib.h>
#include <string.h>

EXPORT_STRING(MTLCommandBufferErrorDomain, "MTLCommandBufferErrorDomain");

enum { ERROR_INTERNAL = 1, ERROR_TIMEOUT = 2, ERROR_PAGE_FAULT = 3, ERROR_OUT_OF_MEMORY = 8 };

typedef struct mtl_command_buffer_descriptor {
    ns_object base;
    bool retains_references;
    uint64_t error_options;
    mtl_log_state *log_state;
} mtl_command_buffer_descriptor;

void buffer_list_add(buffer_list *list, mtl_buffer *buffer) {
    list->items = (mtl_buffer **)grow_by_one((void *)list->items, list->count, sizeof(void *));
    list->items[list->count++] = buffer;
}

void command_buffer_add(mtl_command_buffer *commands, const command *added) {
    commands->commands = grow_by_one(commands->commands, commands->command_count, sizeof *added);
    commands->commands[commands->command_count++] = *added;
}

void *command_buffer_adopt(mtl_command_buffer *commands, const void *object) {
    array_adopt(commands->references, object);
    return (void *)object;
}

void command_buffer_use(mtl_command_buffer *commands, mtl_buffer *buffer) {
    if (commands->retains_references) {
        command_buffer_adopt(commands, object_retain(buffer));
        return;
    }
    atomic_fetch_add(&buffer->unretained_uses, 1);
    buffer_list_add(&commands->unretained, buffer);
}

static void drop_commands(mtl_command_buffer *self) {
    while (self->unretained.count > 0)
        atomic_fetch_sub(&self->unretained.items[--self->unretained.count]->unretained_uses, 1);
    array_clear(self->references);
    array_clear(self->residency_sets);
    free(self->commands);
    self->commands = NULL;
}

/* A check's report reaches a program as what a GPU would have said, had it noticed. */
static int64_t error_code(foil_status status, const char *message) {
    switch (status) {
    case FOIL_ERROR_FAULT:
        return strstr(message, "error: [timeout]") ? ERROR_TIMEOUT : ERROR_PAGE_FAULT;
    case FOIL_ERROR_TIMEOUT: return ERROR_TIMEOUT;
    case FOIL_ERROR_MEMORY: return ERROR_OUT_OF_MEMORY;
    default: return ERROR_INTERNAL;
    }
}

void command_buffer_fail(mtl_command_buffer *commands, foil_status status, const char *message) {
    if (commands->error == NULL) {
        commands->error =
            error_new(MTLCommandBufferErrorDomain, error_code(status, message), "%s", message);
    }
}

static void call_handlers(mtl_command_buffer *self, ns_array *handlers) {
    for (size_t i = 0; i < handlers->count && !process_is_exiting(); i++) {
        const block *handler = ((kept_block *)handlers->items[i])->copy;
        BLOCK_FUNCTION(handler, mtl_command_buffer *)(handler, self);
    }
    array_clear(handlers);
}

static void raise_flag(mtl_command_queue *queue, bool *flag) {
    pthread_mutex_lock(&queue->lock);
    *flag = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static void announce(void *object) {
    mtl_command_buffer *self = object;
    call_handlers(self, self->scheduled_handlers);
    raise_flag(self->queue, &self->is_announced);
}

void command_buffer_complete(mtl_command_buffer *commands) {
    mtl_command_queue *queue = commands->queue;
    /* Handlers may release what the work needed, but may also count on what it retained. */
    ns_array *retained = array_new_copy(commands->references);
    drop_commands(commands);
    pthread_mutex_lock(&queue->lock);
    commands->status = commands->error != NULL ? MTL_STATUS_ERROR : MTL_STATUS_COMPLETED;
    queue->unfinished--;
    queue->running--;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    call_handlers(commands, commands->completed_handlers);
    object_release(retained);
    raise_flag(queue, &commands->is_finished);
}

static mtl_command_buffer *create(RECEIVER(mtl_command_queue), bool retains_references) {
    queue_reserve(self, cmd);
    mtl_command_buffer *commands = mtl_object_new(&mtl_command_buffer_class, self->object.device);
    commands->queue = object_retain(self);
    commands->retains_references = retains_references;
    commands->references = array_new();
    commands->residency_sets = array_new();
    commands->scheduled_handlers = array_new();
    commands->completed_handlers = array_new();
    return object_autorelease(commands);
}

static mtl_command_buffer *create_retaining(RECEIVER(mtl_command_queue)) {
    return create(self, cmd, true);
}

static mtl_command_buffer *create_unretaining(RECEIVER(mtl_command_queue)) {
    return create(self, cmd, false);
}

static mtl_command_buffer *create_described(RECEIVER(mtl_command_queue),
                                            const mtl_command_buffer_descriptor *descriptor) {
    REQUIRE_KIND(descriptor, mtl_command_buffer_descriptor_class);
    mtl_command_buffer *commands = create(self, cmd, descriptor->retains_references);
    commands->error_options = descriptor->error_options;
    if (descriptor->log_state != NULL)
        command_buffer_adopt(commands, object_retain(descriptor->log_state));
    return commands;
}

static void destroy(void *object) {
    mtl_command_buffer *self = object;
    if (self->status == MTL_STATUS_NOT_ENQUEUED) {
        pthread_mutex_lock(&self->queue->lock);
        self->queue->unfinished--;
        pthread_cond_broadcast(&self->queue->changed);
        pthread_mutex_unlock(&self->queue->lock);
    }
    drop_commands(self);
    free((void *)self->unretained.items);
    free((void *)self->declared.items);
    object_release(self->references);
    object_release(self->residency_sets);
    object_release(self->scheduled_handlers);
    object_release(self->completed_handlers);
    object_release(self->error);
}

static void require_uncommitted(RECEIVER(const mtl_command_buffer)) {
    REQUIRE(self->status < MTL_STATUS_SCHEDULED, "the command buffer has already been committed");
}

void require_encodable(RECEIVER(const mtl_command_buffer)) {
    require_uncommitted(self, cmd);
    REQUIRE(!self->has_open_encoder,
            "an encoder is still encoding to this command buffer; call endEncoding first");
}

static void enqueue(RECEIVER(mtl_command_buffer)) {
    require_uncommitted(self, cmd);
    REQUIRE(self->status == MTL_STATUS_NOT_ENQUEUED, "the command buffer is already enqueued");
    pthread_mutex_lock(&self->queue->lock);
    self->status = MTL_STATUS_ENQUEUED;
    array_adopt(self->queue->enqueued, object_retain(self));
    pthread_mutex_unlock(&self->queue->lock);
}

static void commit(RECEIVER(mtl_command_buffer)) {
    require_encodable(self, cmd);
    finish_work_at_exit();
    if (self->status == MTL_STATUS_NOT_ENQUEUED)
        enqueue(self, cmd);
    mtl_command_queue *queue = object_retain(self->queue);
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->residency_sets->count; i++)
        array_include(self->residency_sets, queue->residency_sets->items[i]);
    self->status = MTL_STATUS_SCHEDULED;
    self->is_announced = self->scheduled_handlers->count == 0;
    if (!self->is_announced)
        job_enqueue(queue->handlers, announce, object_retain(self));
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    queue_advance(queue, false);
    object_release(queue);
}

static bool is_behind_uncommitted(const mtl_command_buffer *self) {
    const ns_array *line = self->queue->enqueued;
    return !self->queue->is_submitting && array_find(line, self) < line->count;
}

/* Another thread may yet commit what is missing, so that is an error only after a while. */
static void wait_for(RECEIVER(mtl_command_buffer), const bool *flag, bool watch) {
    mtl_command_queue *queue = self->queue;
    pthread_mutex_lock(&queue->lock);
    while (!*flag && (self->status < MTL_STATUS_SCHEDULED || is_behind_uncommitted(self))) {
        REQUIRE(wait_until(&queue->changed, &queue->lock, deadlock_deadline()),
                "this command buffer, or one enqueued before it, was never committed");
    }
    if (!*flag && watch) {
        pthread_mutex_unlock(&queue->lock);
        queue_advance(queue, true);
        pthread_mutex_lock(&queue->lock);
    }
    while (!*flag)
        pthread_cond_wait(&queue->changed, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void wait_until_scheduled(RECEIVER(mtl_command_buffer)) {
    wait_for(self, cmd, &self->is_announced, false);
}

static void wait_until_completed(RECEIVER(mtl_command_buffer)) {
    wait_for(self, cmd, &self->is_finished, true);
}

static void add_scheduled_handler(RECEIVER(mtl_command_buffer), const block *handler) {
    REQUIRE_POINTER(handler);
    require_uncommitted(self, cmd);
    array_adopt(self->scheduled_handlers, block_keep(handler));
}

static void add_completed_handler(RECEIVER(mtl_command_buffer), const block *handler) {
    REQUIRE_POINTER(handler);
    require_uncommitted(self, cmd);
    array_adopt(self->completed_handlers, block_keep(handler));
}

static void encode_event(RECEIVER(mtl_command_buffer), command_kind kind, const mtl_event *event,
                         uint64_t value) {
    require_encodable(self, cmd);
    REQUIRE_KIND(event, mtl_event_class);
    command_buffer_adopt(self, object_retain(event));
    command_buffer_add(self, &(command){.kind = kind, .sync = {event->counter, value}});
}

static void encode_signal(RECEIVER(mtl_command_buffer), const mtl_event *event, uint64_t value) {
    encode_event(self, cmd, COMMAND_SIGNAL, event, value);
}

static void encode_wait(RECEIVER(mtl_command_buffer), const mtl_event *event, uint64_t value) {
    encode_event(self, cmd, COMMAND_WAIT, event, value);
}

static void use_set(RECEIVER(mtl_command_buffer), const mtl_residency_set *set) {
    require_uncommitted(self, cmd);
    REQUIRE_KIND(set, mtl_residency_set_class);
    array_include(self->residency_sets, set);
}

static void use_sets(RECEIVER(mtl_command_buffer), const mtl_residency_set *const *sets,
                     uint64_t count) {
    REQUIRE_ARRAY(sets, count);
    for (uint64_t i = 0; i < count; i++)
        use_set(self, cmd, sets[i]);
}

static uint64_t get_status(RECEIVER(mtl_command_buffer)) {
    if (self->status == MTL_STATUS_SCHEDULED)
        queue_advance(self->queue, true);
    return self->status;
}

static ns_error *get_error(RECEIVER(mtl_command_buffer)) {
    return self->status == MTL_STATUS_ERROR ? object_lend(self->error) : NULL;
}

static double start_time(RECEIVER(mtl_command_buffer)) {
    return self->status >= MTL_STATUS_COMPLETED ? self->start_time : 0;
}

static double end_time(RECEIVER(mtl_command_buffer)) {
    return self->status >= MTL_STATUS_COMPLETED ? self->end_time : 0;
}

static void push_debug_group(RECEIVER(mtl_command_buffer), const ns_string *name) {
    REQUIRE_KIND(name, ns_string_class);
    self->debug_depth++;
}

static void pop_debug_group(RECEIVER(mtl_command_buffer)) {
    REQUIRE(self->debug_depth > 0, "no debug group is open");
    self->debug_depth--;
}

static void set_descriptor_defaults(void *object) {
    ((mtl_command_buffer_descriptor *)object)->retains_references = true;
}

const method_spec queue_command_buffer_methods[] = {
    METHOD("commandBuffer", "@@:", create_retaining),
    METHOD("commandBufferWithUnretainedReferences", "@@:", create_unretaining),
    METHOD("commandBufferWithDescriptor:", "@@:@", create_described),
    {0},
};

class_spec mtl_command_buffer_class = {
    .name = "MTLCommandBuffer",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_command_buffer),
    .destroy = destroy,
    .methods =
        (const method_spec[]){
            METHOD("enqueue", "v@:", enqueue),
            METHOD("commit", "v@:", commit),
            METHOD("waitUntilScheduled", "v@:", wait_until_scheduled),
            METHOD("waitUntilCompleted", "v@:", wait_until_completed),
            METHOD("addScheduledHandler:", "v@:@?", add_scheduled_handler),
            METHOD("addCompletedHandler:", "v@:@?", add_completed_handler),
            METHOD("encodeSignalEvent:value:", "v@:@Q", encode_signal),
            METHOD("encodeWaitForEvent:value:", "v@:@Q", encode_wait),
            METHOD("useResidencySet:", "v@:@", use_set),
            METHOD("useResidencySets:count:", "v@:^@Q", use_sets),
            METHOD("status", "Q@:", get_status),
            METHOD("error", "@@:", get_error),
            METHOD("GPUStartTime", "d@:", start_time),
            METHOD("GPUEndTime", "d@:", end_time),
            METHOD("kernelStartTime", "d@:", start_time),
            METHOD("kernelEndTime", "d@:", end_time),
            METHOD("pushDebugGroup:", "v@:@", push_debug_group),
            METHOD("popDebugGroup", "v@:", pop_debug_group),
            {0},
        },
    .properties =
        (const property_spec[]){
            READONLY("commandQueue", mtl_command_buffer, queue),
            READONLY("retainedReferences", mtl_command_buffer, retains_references),
            READONLY("errorOptions", mtl_command_buffer, error_options),
            {0},
        },
};

class_spec mtl_command_buffer_descriptor_class = {
    .name = "MTLCommandBufferDescriptor",
    .is_mutable = true,
    .size = sizeof(mtl_command_buffer_descriptor),
    .set_defaults = set_descriptor_defaults,
    .properties =
        (const property_spec[]){
            PROPERTY("retainedReferences", "setRetainedReferences:", mtl_command_buffer_descriptor,
                     retains_references),
            PROPERTY("errorOptions", "setErrorOptions:", mtl_command_buffer_descriptor,
                     error_options),
            OBJECT_PROPERTY("logState", "setLogState:", mtl_command_buffer_descriptor, log_state,
                            &mtl_log_state_class),
            {0},
        },
};
