/* MTLEvent, MTLSharedEvent with its listeners, and MTLFence. */
#include "emulator/framework/metal/resources.h"

typedef struct mtl_event_listener {
    ns_object base;
    dispatch_queue *queue;
} mtl_event_listener;

/* An event owns its notifications until they are due. From then on each owns the event. */
typedef struct mtl_notification {
    ns_object base;
    mtl_event *event;
    bool is_due;
    uint64_t value;
    dispatch_queue *queue;
    kept_block *handler;
} mtl_notification;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static mtl_event *create(RECEIVER(mtl_device), const class_spec *spec) {
    foil_event *counter = NULL;
    if (foil_event_create(self->gpu, &counter) != FOIL_OK)
        return explain_nil(self, cmd, foil_last_error());
    mtl_event *event = mtl_object_new(spec, self);
    event->counter = counter;
    event->notifications = array_new();
    return event;
}

static mtl_event *new_event(RECEIVER(mtl_device)) {
    return create(self, cmd, &mtl_event_class);
}

static mtl_event *new_shared_event(RECEIVER(mtl_device)) {
    return create(self, cmd, &mtl_shared_event_class);
}

static mtl_object *new_fence(RECEIVER(mtl_device)) {
    return mtl_object_new(&mtl_fence_class, self);
}

static void destroy_event(void *object) {
    mtl_event *self = object;
    foil_event_release(self->counter);
    object_release(self->notifications);
}

static uint64_t signaled_value(RECEIVER(mtl_event)) {
    return foil_event_value(self->counter);
}

static void set_signaled_value(RECEIVER(mtl_event), uint64_t value) {
    if (value > foil_event_value(self->counter))
        (void)foil_event_signal(self->counter, value);
}

static bool wait_for_value(RECEIVER(mtl_event), uint64_t value, uint64_t milliseconds) {
    /* Programs pass UINT64_MAX to mean no limit. */
    const uint64_t longest = UINT32_MAX;
    const double seconds = (double)(milliseconds < longest ? milliseconds : longest) / 1000;
    return foil_event_wait(self->counter, value, seconds) == FOIL_OK;
}

static void call_handler(void *object) {
    const mtl_notification *notification = object;
    const block *handler = notification->handler->copy;
    if (!process_is_exiting()) {
        BLOCK_FUNCTION(handler, mtl_event *, uint64_t)
        (handler, notification->event, notification->value);
    }
}

/* Whoever raised the value holds the event, so it is still alive. */
static void value_reached(foil_event *counter, IGNORED uint64_t value, void *context) {
    mtl_notification *notification = context;
    mtl_event *event = object_retain(notification->event);
    notification->is_due = true;
    notification->value = foil_event_value(counter);
    pthread_mutex_lock(&lock);
    object_retain(notification);
    array_exclude(event->notifications, notification);
    pthread_mutex_unlock(&lock);
    job_enqueue(notification->queue, call_handler, notification);
}

static void notify(RECEIVER(mtl_event), const mtl_event_listener *listener, uint64_t value,
                   const block *handler) {
    REQUIRE_KIND(listener, mtl_event_listener_class);
    REQUIRE_POINTER(handler);
    mtl_notification *notification = object_new(&mtl_notification_class);
    notification->event = self;
    notification->queue = object_retain(listener->queue);
    notification->handler = block_keep(handler);
    pthread_mutex_lock(&lock);
    array_adopt(self->notifications, notification);
    pthread_mutex_unlock(&lock);
    const foil_status status = foil_event_notify(self->counter, value, value_reached, notification);
    REQUIRE(status == FOIL_OK, "%s", foil_last_error());
}

static void destroy_notification(void *object) {
    mtl_notification *self = object;
    object_release(self->queue);
    object_release(self->handler);
    if (self->is_due)
        object_release(self->event);
}

static void give_listener_a_queue(void *object) {
    ((mtl_event_listener *)object)->queue = dispatch_queue_create(NULL, NULL);
}

static mtl_event_listener *init_with_queue(RECEIVER(mtl_event_listener), dispatch_queue *queue) {
    REQUIRE_KIND(queue, dispatch_queue_class);
    object_release(self->queue);
    self->queue = object_retain(queue);
    return self;
}

const method_spec device_event_methods[] = {
    METHOD("newEvent", "@@:", new_event),
    METHOD("newSharedEvent", "@@:", new_shared_event),
    METHOD("newFence", "@@:", new_fence),
    {0},
};

class_spec mtl_event_class = {
    .name = "MTLEvent",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_event),
    .destroy = destroy_event,
};

class_spec mtl_shared_event_class = {
    .name = "MTLSharedEvent",
    .super = &mtl_event_class,
    .is_protocol = true,
    .size = sizeof(mtl_event),
    .methods =
        (const method_spec[]){
            METHOD("signaledValue", "Q@:", signaled_value),
            METHOD("setSignaledValue:", "v@:Q", set_signaled_value),
            METHOD("waitUntilSignaledValue:timeoutMS:", "B@:QQ", wait_for_value),
            METHOD("notifyListener:atValue:block:", "v@:@Q@?", notify),
            {0},
        },
};

class_spec mtl_event_listener_class = {
    .name = "MTLSharedEventListener",
    .size = sizeof(mtl_event_listener),
    .set_defaults = give_listener_a_queue,
    .methods =
        (const method_spec[]){METHOD("initWithDispatchQueue:", "@@:@", init_with_queue), {0}},
    .properties =
        (const property_spec[]){READONLY("dispatchQueue", mtl_event_listener, queue), {0}},
};

class_spec mtl_notification_class = {
    .name = "MTLSharedEventNotification",
    .is_protocol = true,
    .size = sizeof(mtl_notification),
    .destroy = destroy_notification,
};

class_spec mtl_fence_class = {
    .name = "MTLFence",
    .super = &mtl_object_class,
    .is_protocol = true,
    .size = sizeof(mtl_object),
};
