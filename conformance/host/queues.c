/* Batching, order between queues, callbacks and errors. */
#include "conformance/host/fixtures.h"

#include <stdatomic.h>
#include <string.h>

/* The `unsynchronized` check changes when work starts. */
static foil_device *open_plain_device(void) {
    return test_open_device(&(foil_device_desc){.checks = "default"});
}

static void note_finished(void *data, void *flag) {
    (void)data;
    *(atomic_bool *)flag = true;
}

/* Queues a step on memory that says when the device has done with it, which needs no wait. */
static atomic_bool *queue_watched_step(foil_pipeline *kernel, foil_queue *queue, bool commit) {
    atomic_bool *finished = test_alloc(sizeof *finished);
    const uint32_t term = 1;
    foil_buffer *buffer = NULL;
    const foil_wrap_desc desc = {test_alloc(4), 4, note_finished, finished, NULL, {0}};
    OK(foil_buffer_wrap(foil_queue_device(queue), &desc, &buffer));
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel,
        .queue = queue,
        .threads = foil_1d(1),
        HOST_ARGUMENTS({.slot = 0, .buffer = buffer}, {.slot = 1, .bytes = &term, .length = 4}),
        .commit = commit}));
    foil_buffer_release(buffer);
    return finished;
}

static bool comes_true(const atomic_bool *flag) {
    for (int tries = 0; tries < 1000 && !*flag; tries++)
        host_pause();
    return *flag;
}

TEST(work_starts_only_at_a_commit_or_a_full_batch) {
    foil_device *device = open_plain_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_queue *queue = host_queue(device);
    const atomic_bool *finished = queue_watched_step(kernel, queue, false);
    host_pause();
    CHECK(!*finished);
    OK(foil_queue_commit(queue));
    CHECK(comes_true(finished));

    CHECK(comes_true(queue_watched_step(kernel, queue, true)));

    finished = queue_watched_step(kernel, queue, false);
    foil_buffer *other = host_buffer(device, FOIL_STORAGE_PRIVATE, 4);
    for (int i = 0; i < 200; i++)
        OK(host_step(kernel, other, 1, queue));
    CHECK(comes_true(finished));
}

TEST(releasing_a_queue_commits_it) {
    foil_device *device = open_plain_device();
    foil_queue *queue = NULL;
    OK(foil_queue_create(device, NULL, &queue));
    const atomic_bool *finished = queue_watched_step(host_step_kernel(device), queue, false);
    foil_queue_release(queue);
    CHECK(comes_true(finished));
}

TEST(a_launch_keeps_its_buffers_and_pipeline_alive) {
    static const char source[] = HOST_MSL(
        kernel void twice(device const uint *in, device uint *out) { out[0] = 2 * in[0]; });
    foil_library *library = NULL;
    foil_pipeline *kernel = NULL;
    foil_buffer *in = NULL;
    foil_buffer *out = test_buffer(NULL, 4);
    OK(foil_library_from_source(test_device(), source, &library));
    OK(foil_pipeline_from_kernel(library, "twice", &kernel));
    OK(foil_buffer_create(test_device(), &(foil_buffer_desc){.length = 4, .data = &(uint32_t){21}},
                          &in));
    OK(foil_launch(
        &(foil_launch_desc){.pipeline = kernel,
                            .threads = foil_1d(1),
                            HOST_ARGUMENTS({"in", .buffer = in}, {"out", .buffer = out})}));
    foil_buffer_release(in);
    foil_pipeline_release(kernel);
    foil_library_release(library);
    CHECK_INT(host_first(out), 42);
}

TEST(work_on_one_buffer_keeps_its_order_across_queues) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *queues[] = {host_queue(NULL), host_queue(NULL), NULL};
    foil_buffer *buffer = test_buffer(NULL, 4096);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 300; i++) {
        OK(host_step(kernel, buffer, i, queues[i * i / 7 % 3]));
        expected = 3 * expected + i;
    }
    CHECK_INT(((uint32_t *)test_read(buffer))[1023], expected);
}

TEST(a_queue_that_is_held_up_holds_up_only_those_that_share_its_buffers) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *held = host_queue(NULL);
    foil_queue *other = host_queue(NULL);
    foil_event *gate = host_event(NULL);
    foil_buffer *common = test_buffer(NULL, 4);
    foil_buffer *own = host_buffer(NULL, FOIL_STORAGE_SHARED, 4);
    OK(foil_event_enqueue_wait(gate, 1, held));
    OK(host_step(kernel, common, 1, held));
    OK(host_step(kernel, own, 7, other));
    OK(host_step(kernel, common, 2, other));
    CHECK_INT(host_first(own), 7);
    OK(foil_event_signal(gate, 1));
    CHECK_INT(host_first(common), 5);
}

typedef struct {
    foil_completion completion;
    char message[512];
    int calls;
    foil_queue *queue;
    foil_status own_wait;
    foil_buffer *buffer;
    uint32_t seen;
} observer;

static void observe(const foil_completion *completion, void *context) {
    observer *self = context;
    self->completion = *completion;
    strncpy(self->message, completion->message, sizeof self->message - 1);
    self->calls++;
    if (self->buffer)
        foil_buffer_read(self->buffer, 0, &self->seen, 4, NULL);
    if (self->queue)
        self->own_wait = foil_queue_wait(self->queue);
}

TEST(a_callback_sees_the_finished_work_and_ends_before_the_wait) {
    foil_device *device = test_open_device(NULL);
    foil_queue *queue = NULL;
    OK(foil_queue_default(device, &queue));
    observer seen = {.buffer = host_buffer(device, FOIL_STORAGE_PRIVATE, 4), .queue = queue};
    OK(host_step(host_step_kernel(device), seen.buffer, 8, NULL));
    OK(foil_queue_on_complete(queue, observe, &seen));
    OK(foil_queue_wait(queue));
    CHECK_INT(seen.calls, 1);
    CHECK_INT(seen.seen, 8);
    CHECK_INT(seen.completion.status, FOIL_OK);
    CHECK_STR(seen.message, "");
    CHECK(seen.completion.end_time >= seen.completion.start_time);
    CHECK_INT(seen.own_wait, FOIL_ERROR_INVALID);

    seen = (observer){0};
    OK(foil_queue_on_complete(queue, observe, &seen)); /* with no work at all */
    OK(foil_queue_wait(queue));
    CHECK_INT(seen.calls, 1);
}

static void launch_past_the_end(foil_pipeline *kernel, foil_buffer *buffer, foil_queue *queue) {
    const uint32_t term = 1;
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel,
        .queue = queue,
        .threads = foil_1d(2),
        HOST_ARGUMENTS({.slot = 0, .buffer = buffer}, {.slot = 1, .bytes = &term, .length = 4})}));
}

TEST(a_fault_is_returned_once_by_its_own_queue_and_later_work_runs) {
    NEED(FOIL_CAP_CHECKS);
    foil_device *device = open_plain_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_queue *faulty = host_queue(device);
    foil_queue *clean = host_queue(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_PRIVATE, 4);
    observer seen = {0};
    launch_past_the_end(kernel, buffer, faulty);
    OK(host_step(kernel, buffer, 1, faulty));
    OK(foil_queue_on_complete(faulty, observe, &seen));
    OK(host_step(kernel, buffer, 1, clean));
    OK(foil_queue_wait(clean));
    FAILS(foil_queue_wait(faulty), FOIL_ERROR_FAULT, "[out-of-bounds]");
    OK(foil_queue_wait(faulty));
    CHECK_INT(seen.completion.status, FOIL_ERROR_FAULT);
    CHECK_CONTAINS(seen.message, "[out-of-bounds]");
    CHECK_INT(host_first(buffer), 13);
}

TEST(a_read_returns_the_fault_of_the_queue_that_wrote_and_still_copies) {
    NEED(FOIL_CAP_CHECKS);
    foil_device *device = open_plain_device();
    foil_pipeline *kernel = host_step_kernel(device);
    for (foil_storage mode = FOIL_STORAGE_PRIVATE; mode <= FOIL_STORAGE_SHARED; mode++) {
        foil_buffer *buffer = host_buffer(device, mode, 4);
        uint32_t value = 0;
        launch_past_the_end(kernel, buffer, host_queue(device));
        FAILS(foil_buffer_read(buffer, 0, &value, 4, NULL), FOIL_ERROR_FAULT, "[out-of-bounds]");
        CHECK_INT(value, 1);
        OK(foil_device_wait(device));
    }
}

TEST(the_fault_of_a_released_queue_reaches_the_device) {
    NEED(FOIL_CAP_CHECKS);
    foil_device *device = open_plain_device();
    foil_queue *queue = NULL;
    OK(foil_queue_create(device, NULL, &queue));
    launch_past_the_end(host_step_kernel(device), host_buffer(device, FOIL_STORAGE_SHARED, 4),
                        queue);
    foil_queue_release(queue);
    FAILS(foil_device_wait(device), FOIL_ERROR_FAULT, "[out-of-bounds]");
    OK(foil_device_wait(device));
}
