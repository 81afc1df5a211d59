/* Events: counters that order work between queues and the host, like Metal's shared events.
 *
 * An event starts at 0 and never goes down. A wait for a value ends when the event reaches it.
 * Wherever a function takes a queue, NULL means the calling thread's default queue. */
#ifndef FOIL_EVENT_H
#define FOIL_EVENT_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

foil_status foil_event_create(foil_device *device, foil_event **event);

foil_event *foil_event_retain(foil_event *event);
void foil_event_release(foil_event *event);

/* The value that the event has reached. */
uint64_t foil_event_value(foil_event *event);

/* Raises the event from the host. */
foil_status foil_event_signal(foil_event *event, uint64_t value);

/* Blocks the host for at most `seconds`, then gives FOIL_ERROR_TIMEOUT. A negative time waits as
 * foil_queue_wait does. Faults are left for the wait of the queue that had them. */
foil_status foil_event_wait(foil_event *event, uint64_t value, double seconds);

/* Raises the event once the work queued so far has ended, and commits the queue. */
foil_status foil_event_enqueue_signal(foil_event *event, uint64_t value, foil_queue *queue);

/* The same with the next unused value, which it stores in `value` unless that is NULL. */
foil_status foil_event_record(foil_event *event, foil_queue *queue, uint64_t *value);

/* Holds back the queue's later work until the event reaches `value`. The host does not block. */
foil_status foil_event_enqueue_wait(foil_event *event, uint64_t value, foil_queue *queue);

/* Calls `callback` once, on any thread, when the event reaches `value`: at once if it has. It is
 * dropped if the event is freed first. */
foil_status foil_event_notify(foil_event *event, uint64_t value,
                              void (*callback)(foil_event *event, uint64_t value, void *context),
                              void *context);

/* Waits for the latest signal queued on each event, and gives the device time between the two. */
foil_status foil_event_elapsed(foil_event *start, foil_event *end, double *seconds);

FOIL_END_DECLS

#endif
