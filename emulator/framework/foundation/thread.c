/* NSThread, over a POSIX thread, and NSRunLoop. A thread that Foundation did not start gets its
 * object when it first asks, and loses it when it ends. */
#include "emulator/framework/dispatch/dispatch.h"
#include "emulator/framework/foundation/foundation.h"

#include <string.h>

enum { NOT_STARTED, EXECUTING, FINISHED };

typedef struct {
    ns_object base;
    ns_string *name;
    ns_dictionary *dictionary;
    const block *body;
    void *target, *argument;
    SEL selector;
    uint64_t stack_size;
    atomic_int state;
    atomic_bool is_cancelled;
} ns_thread;

extern class_spec ns_thread_class, ns_run_loop_class;

static pthread_key_t current_key;
static ns_thread *main_thread_object;

static bool is_on_main_thread(void) {
    return gettid() == getpid();
}

static void forget_thread(void *object) {
    ((ns_thread *)object)->state = FINISHED;
    object_release(object);
}

static void set_up_threads(void) {
    if (pthread_key_create(&current_key, forget_thread) != 0)
        fatal("this process has no key left for a thread's data");
    object_make_immortal(main_thread_object = object_new(&ns_thread_class));
    main_thread_object->state = EXECUTING;
}

static ns_thread *main_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_threads);
    return main_thread_object;
}

static void become(ns_thread *thread) {
    (void)main_thread();
    thread->state = EXECUTING;
    (void)pthread_setspecific(current_key, thread);
}

static ns_thread *current_thread(CLASS_RECEIVER) {
    ns_thread *first = main_thread();
    if (is_on_main_thread())
        return first;
    if (pthread_getspecific(current_key) == NULL)
        become(object_new(&ns_thread_class));
    return pthread_getspecific(current_key);
}

static ns_thread *init_with_block(RECEIVER(ns_thread), const block *body) {
    self->body = _Block_copy(body);
    return self;
}

static ns_thread *init_with_target(RECEIVER(ns_thread), const void *target, SEL selector,
                                   const void *argument) {
    self->target = object_retain(target);
    self->selector = selector;
    self->argument = object_retain(argument);
    return self;
}

static void run_body(RECEIVER(const ns_thread)) {
    if (self->body != NULL)
        block_call(self->body);
    (void)message_send(self->target, self->selector, self->argument);
}

/* A target often owns its thread, so the thread lets go as soon as it can. */
static void drop_body(void *object) {
    ns_thread *self = object;
    _Block_release(self->body);
    object_release(self->target);
    object_release(self->argument);
    self->body = self->target = self->argument = NULL;
}

static void *run_thread(void *thread) {
    become(thread);
    void *pool = pool_push();
    (void)message_send(thread, SELECTOR("main"), NULL);
    drop_body(thread);
    object_release(pool);
    return NULL;
}

static void start(RECEIVER(ns_thread)) {
    ENSURE(atomic_compare_exchange_strong(&self->state, &(int){NOT_STARTED}, EXECUTING),
           "the thread has been started already");
    pthread_attr_t attributes;
    pthread_t thread;
    size_t usual = 0;
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (pthread_attr_getstacksize(&attributes, &usual) == 0 && self->stack_size > usual)
        (void)pthread_attr_setstacksize(&attributes, self->stack_size);
    const int error = pthread_create(&thread, &attributes, run_thread, object_retain(self));
    (void)pthread_attr_destroy(&attributes);
    REQUIRE(error == 0, "cannot start a thread: %s", strerror(error));
}

static void detach(ns_thread *thread, SEL cmd) {
    start(thread, cmd);
    object_release(thread);
}

static void detach_block(CLASS_RECEIVER, const block *body) {
    detach(init_with_block(object_alloc(self), cmd, body), cmd);
}

static void detach_message(CLASS_RECEIVER, SEL selector, const void *target, const void *argument) {
    detach(init_with_target(object_alloc(self), cmd, target, selector, argument), cmd);
}

static void cancel(RECEIVER(ns_thread)) {
    self->is_cancelled = true;
}

static bool is_in_state(RECEIVER(const ns_thread), int state) {
    return self->state == state;
}

static void sleep_for(CLASS_RECEIVER, double seconds) {
    sleep_until(deadline_after(seconds));
}

static void sleep_until_date(CLASS_RECEIVER, const ns_date *date) {
    sleep_until(date_deadline(date));
}

/* Run loops. Another thread's has nothing to wait for, so it returns at once. */

static void *run_loop(CLASS_RECEIVER) {
    static _Atomic(void *) loop;
    return shared_instance(&loop, &ns_run_loop_class);
}

static bool run_once(RECEIVER(void), IGNORED const ns_string *mode, const ns_date *date) {
    if (is_on_main_thread())
        (void)main_queue_run_one(date_deadline(date));
    return is_on_main_thread();
}

static void run_until(RECEIVER(void), const ns_date *date) {
    const uint64_t deadline = date_deadline(date);
    while (is_on_main_thread() && main_queue_run_one(deadline) &&
           dispatch_time(DISPATCH_TIME_NOW, 0) < deadline)
        continue;
}

static void set_defaults(void *object) {
    ((ns_thread *)object)->dictionary = object_new(&ns_mutable_dictionary_class);
}

class_spec ns_thread_class = {.name = "NSThread",
                              .size = sizeof(ns_thread),
                              .set_defaults = set_defaults,
                              .destroy = drop_body};
class_spec ns_run_loop_class = {.name = "NSRunLoop", .size = sizeof(ns_object)};

#include "methods/foundation/thread.inc"
