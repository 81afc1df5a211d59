/* MTLEvent, and MTLSharedEvent with its listeners.
 *
 * On a Mac, a command buffer's handlers have nearly always run by the time that its last signal has
 * woken the host, and programs count on it. Here the value rises first, for the handlers to see,
 * and the host's other threads are held back until they return. A handler may be waiting for such a
 * thread, so the hold has a limit. */
#include "emulator/framework/metal/commands.h"
#include "emulator/framework/metal/misuse.h"

#include <stdio.h>

enum { LONGEST_HOLD_NANOSECONDS = 1000 * 1000 * 1000 };

struct mtl_event {
    mtl_object object;
    foil_event *counter;
    /* The rest is under the lock. */
    ns_array *notifications; /* those still to come */
    uint64_t promises, holds;
    uint64_t lost_value; /* the highest that a failed command buffer did not signal */
    bool has_outwaited_hold;
};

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

extern class_spec mtl_event_listener_class, mtl_notification_class;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t let_go = PTHREAD_COND_INITIALIZER;

static mtl_event *create(RECEIVER(mtl_device), const class_spec *spec) {
    foil_event *counter = NULL;
    if (foil_event_create(self->gpu, &counter) != FOIL_OK)
        return explain_nil(self, cmd, foil_last_error());
    mtl_event *event = mtl_object_new(spec, self);
    event->counter = counter;
    event->notifications = array_new();
    return event;
}

static void destroy_event(void *object) {
    mtl_event *self = object;
    foil_event_release(self->counter);
    object_release(self->notifications);
}

/* The queues' side */

foil_event *event_counter(const mtl_event *event) {
    return event->counter;
}

void event_promise(mtl_event *event) {
    pthread_mutex_lock(&lock);
    event->promises++;
    pthread_mutex_unlock(&lock);
}

void event_settle(mtl_event *event, uint64_t value, bool has_failed) {
    if (!has_failed)
        (void)foil_event_signal(event->counter, value);
    pthread_mutex_lock(&lock);
    event->promises--;
    if (has_failed && value > event->lost_value)
        event->lost_value = value;
    pthread_mutex_unlock(&lock);
}

static bool is_promised(const mtl_event *event) {
    pthread_mutex_lock(&lock);
    const bool is = event->promises > 0;
    pthread_mutex_unlock(&lock);
    return is;
}

foil_status event_await(mtl_event *event, uint64_t value) {
    foil_status status = FOIL_OK;
    do
        status = foil_event_wait(event->counter, value, -1);
    while (status == FOIL_ERROR_TIMEOUT &&
           (is_promised(event) || foil_event_value(event->counter) >= value));
    return status;
}

void event_hold(mtl_event *event) {
    pthread_mutex_lock(&lock);
    event->holds++;
    pthread_mutex_unlock(&lock);
}

void event_let_go(mtl_event *event) {
    pthread_mutex_lock(&lock);
    event->holds--;
    pthread_cond_broadcast(&let_go);
    pthread_mutex_unlock(&lock);
}

/* The host's side */

static void outwait_holds(mtl_event *self) {
    if (command_handler_is_running_here())
        return;
    const uint64_t deadline = dispatch_time(0, LONGEST_HOLD_NANOSECONDS);
    pthread_mutex_lock(&lock);
    while (self->holds > 0 && !self->has_outwaited_hold)
        self->has_outwaited_hold |= !wait_until(&let_go, &lock, deadline);
    pthread_mutex_unlock(&lock);
}

static uint64_t signaled_value(RECEIVER(mtl_event)) {
    const uint64_t value = foil_event_value(self->counter);
    outwait_holds(self);
    return value;
}

static void set_signaled_value(RECEIVER(mtl_event), uint64_t value) {
    const uint64_t now = foil_event_value(self->counter);
    if (value > now)
        (void)foil_event_signal(self->counter, value);
    else
        (void)EXPECT(value == now, "an event's value only rises, so it stays %llu",
                     (unsigned long long)now);
}

static bool is_lost(const mtl_event *event, uint64_t value) {
    pthread_mutex_lock(&lock);
    const bool is = event->lost_value >= value;
    pthread_mutex_unlock(&lock);
    return is;
}

/* A report must not turn into a hang, so this gives up on a signal that a fault has cost. */
static bool wait_without_limit(RECEIVER(mtl_event), uint64_t value) {
    foil_status status = FOIL_OK;
    do
        status = event_await(self, value);
    while (status == FOIL_ERROR_TIMEOUT && !is_lost(self, value));
    if (status == FOIL_ERROR_TIMEOUT)
        (void)fprintf(stderr,
                      "foil: -[MTLSharedEvent %s] gives up: the command buffer that was to signal "
                      "%" PRIu64 " has failed\n",
                      sel_getName(cmd), value);
    return status == FOIL_OK;
}

static bool wait_for_value(RECEIVER(mtl_event), uint64_t value, uint64_t milliseconds) {
    /* Programs pass UINT64_MAX and the like to mean no limit. */
    const bool is_reached =
        milliseconds >= INT32_MAX
            ? wait_without_limit(self, cmd, value)
            : foil_event_wait(self->counter, value, (double)milliseconds / 1000) == FOIL_OK;
    if (is_reached)
        outwait_holds(self);
    return is_reached;
}

/* Listeners */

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

static mtl_event_listener *everyones_listener;

static void make_shared_listener(void) {
    everyones_listener = object_new(&mtl_event_listener_class);
    object_make_immortal(everyones_listener);
    object_make_immortal(everyones_listener->queue);
}

static mtl_event_listener *shared_listener(CLASS_RECEIVER) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_shared_listener);
    return everyones_listener;
}

static mtl_event_listener *init_with_queue(RECEIVER(mtl_event_listener), dispatch_queue *queue) {
    object_release(self->queue);
    self->queue = object_retain(queue);
    return self;
}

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
};

class_spec mtl_event_listener_class = {
    .name = "MTLSharedEventListener",
    .size = sizeof(mtl_event_listener),
    .set_defaults = give_listener_a_queue,
};

class_spec mtl_notification_class = {
    .name = "MTLSharedEventNotification",
    .is_protocol = true,
    .size = sizeof(mtl_notification),
    .destroy = destroy_notification,
};

#include "methods/metal/event.inc"
