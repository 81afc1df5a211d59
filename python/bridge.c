/* Python acts on a signal only when a foreign call has returned, and a launch runs inside the call
 * that waits for it. So while any thread waits, a handler stands in front of Python's, and cancels
 * the work. */
#include "python/bridge.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* Further devices that wait at the same time cannot be interrupted. */
enum { MAX_WAITING = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    foil_device *_Atomic device;
    atomic_bool is_interrupted;
} waiting[MAX_WAITING];
static int waiting_count;
static struct sigaction displaced;
static bool is_installed;

static void interrupt(int number, siginfo_t *info, void *context) {
    for (int i = 0; i < MAX_WAITING; i++) {
        foil_device *device = waiting[i].device;
        if (device) {
            foil_device_cancel(device);
            waiting[i].is_interrupted = true;
        }
    }
    if (displaced.sa_flags & SA_SIGINFO)
        displaced.sa_sigaction(number, info, context);
    else
        displaced.sa_handler(number);
}

static void install(void) {
    sigaction(SIGINT, NULL, &displaced);
    if (displaced.sa_handler == SIG_DFL || displaced.sa_handler == SIG_IGN)
        return;
    struct sigaction action = displaced;
    action.sa_sigaction = interrupt;
    action.sa_flags |= SA_SIGINFO;
    is_installed = sigaction(SIGINT, &action, NULL) == 0;
}

/* A handler that the program has set meanwhile stays. */
static void uninstall(void) {
    struct sigaction found;
    if (is_installed && sigaction(SIGINT, &displaced, &found) == 0 &&
        found.sa_sigaction != interrupt)
        sigaction(SIGINT, &found, NULL);
    is_installed = false;
}

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void forget_other_threads(void) {
    for (int i = 0; i < MAX_WAITING; i++)
        waiting[i].device = NULL;
    waiting_count = 0;
    uninstall();
    drop_lock();
}

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(take_lock, drop_lock, forget_other_threads);
}

void bridge_enter(bridge_session *session) {
    take_lock();
    for (int i = 0; i < MAX_WAITING && !session->slot; i++) {
        if (waiting[i].device)
            continue;
        waiting[i].is_interrupted = false;
        waiting[i].device = session->device;
        session->slot = i + 1;
        if (waiting_count++ == 0)
            install();
    }
    drop_lock();
}

void bridge_leave(bridge_session *session) {
    if (!session->slot)
        return;
    take_lock();
    waiting[session->slot - 1].device = NULL;
    const bool is_interrupted = waiting[session->slot - 1].is_interrupted;
    session->slot = 0;
    if (--waiting_count == 0)
        uninstall();
    drop_lock();
    /* A cancellation lasts until a wait returns it, and must not hit the next launch. */
    if (is_interrupted)
        (void)foil_device_wait(session->device);
}

static void note_report(const foil_report *report, void *context) {
    (void)report;
    ((bridge_session *)context)->has_reports = true;
}

foil_status bridge_attach(bridge_session *session) {
    return foil_device_set_report_handler(session->device, note_report, session);
}

/* An array that is given twice is one buffer, so that the race check sees both uses. */
static foil_status wrap(foil_device *device, foil_argument *arguments, int index) {
    foil_argument *self = &arguments[index];
    for (const foil_argument *other = arguments; other < self; other++)
        if (other->bytes == self->bytes && other->length == self->length && other->buffer) {
            self->buffer = foil_buffer_retain(other->buffer);
            return FOIL_OK;
        }
    const foil_wrap_desc memory = {
        .data = (void *)self->bytes, .length = self->length, .label = self->name};
    return foil_buffer_wrap(device, &memory, &self->buffer);
}

foil_status bridge_launch(bridge_session *session, foil_launch_desc *desc, foil_argument *arguments,
                          int count) {
    foil_status status = FOIL_OK;
    for (int i = 0; i < count; i++)
        if (arguments[i].offset != BRIDGE_IN_PLACE)
            foil_buffer_retain(arguments[i].buffer);
        else if (status == FOIL_OK)
            status = wrap(session->device, arguments, i);
    for (int i = 0; i < count; i++)
        if (arguments[i].offset == BRIDGE_IN_PLACE)
            arguments[i] =
                (foil_argument){.name = arguments[i].name, .buffer = arguments[i].buffer};
    desc->arguments = arguments;
    desc->argument_count = count;

    if (status == FOIL_OK)
        status = foil_launch(desc);
    if (status == FOIL_OK) {
        bridge_enter(session);
        status = foil_device_wait(session->device);
        bridge_leave(session);
    }
    for (int i = 0; i < count; i++)
        foil_buffer_release(arguments[i].buffer);
    return status;
}
