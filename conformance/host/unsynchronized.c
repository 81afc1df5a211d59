/* The `unsynchronized` check: a host that forgets to wait fails every time. */
#include "conformance/host/fixtures.h"

#include <stdatomic.h>

static foil_device *open_checking_device(void) {
    return test_open_device(&(foil_device_desc){.checks = "default,unsynchronized"});
}

TEST(a_read_before_the_wait_is_stale_even_after_a_commit) {
    foil_device *device = open_checking_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_queue *queue = host_queue(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    const volatile uint32_t *value = foil_buffer_contents(buffer);
    uint32_t expected = 0;
    for (int i = 0; i < 200; i++) {
        OK(host_step(kernel, buffer, 1, queue));
        expected = 3 * expected + 1;
    }
    OK(foil_queue_commit(queue));
    OK(foil_buffer_fill(host_buffer(device, FOIL_STORAGE_PRIVATE, 4), 0, 4, 1, NULL));
    foil_queue *unrelated = NULL;
    OK(foil_queue_default(device, &unrelated));
    OK(foil_queue_wait(unrelated));
    host_pause();
    CHECK_INT(*value, 0);
    OK(foil_queue_wait(queue));
    CHECK_INT(*value, expected);
}

TEST(a_host_write_under_queued_work_is_reported) {
    foil_device *device = open_checking_device();
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 64);
    OK(host_step(host_step_kernel(device), buffer, 1, NULL));
    ((uint32_t *)foil_buffer_contents(buffer))[15] = 4;
    FAILS(foil_buffer_wait(buffer), FOIL_ERROR_FAULT, "[unsynchronized]");
    CHECK_CONTAINS(foil_last_error(), "'x'");
    CHECK_CONTAINS(foil_last_error(), "advance");
    OK(foil_device_wait(device));
}

TEST(a_write_between_two_batches_is_reported) {
    foil_device *device = open_checking_device();
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    foil_event *first_done = host_event(device);
    OK(foil_buffer_fill(buffer, 0, 4, 1, NULL));
    OK(foil_event_record(first_done, NULL, NULL));
    OK(foil_buffer_copy(host_buffer(device, FOIL_STORAGE_PRIVATE, 4), 0, buffer, 0, 4, NULL));
    OK(foil_event_wait(first_done, 1, -1));
    *(uint32_t *)foil_buffer_contents(buffer) = 4;
    FAILS(foil_device_wait(device), FOIL_ERROR_FAULT, "[unsynchronized]");
}

TEST(writes_after_a_wait_and_by_earlier_work_are_fine) {
    foil_device *device = open_checking_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    OK(host_step(kernel, buffer, 1, host_queue(device)));
    OK(host_step(kernel, buffer, 1, host_queue(device)));
    CHECK_INT(host_first(buffer), 4);
    *(uint32_t *)foil_buffer_contents(buffer) = 10;
    OK(host_step(kernel, buffer, 1, NULL));
    OK(foil_buffer_write(buffer, 0, &(uint32_t){2}, 4, NULL));
    OK(host_step(kernel, buffer, 1, NULL));
    CHECK_INT(host_first(buffer), 7);
}

static void step_at(foil_pipeline *kernel, foil_buffer *buffer, int64_t x, int64_t term) {
    OK(foil_launch(
        &(foil_launch_desc){.pipeline = kernel,
                            .threads = foil_1d(1),
                            HOST_ARGUMENTS({"x", .buffer = buffer, .offset = 4 * x},
                                           {"term", .buffer = buffer, .offset = 4 * term})}));
}

TEST(the_host_may_write_the_parts_that_no_queued_work_reaches) {
    foil_device *device = open_checking_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 32);
    uint32_t *words = foil_buffer_contents(buffer);
    OK(foil_buffer_fill(buffer, 4, 4, 0, NULL));
    OK(foil_buffer_copy(buffer, 12, buffer, 4, 4, NULL));
    step_at(kernel, buffer, 6, 5);
    words[0] = words[2] = words[4] = 9;
    OK(foil_buffer_wait(buffer));
    for (int used = 1; used < 8; used += 2) {
        OK(foil_buffer_copy(buffer, 12, buffer, 4, 4, NULL));
        step_at(kernel, buffer, 6, 5);
        words[used] += 5;
        FAILS(foil_buffer_wait(buffer), FOIL_ERROR_FAULT, "[unsynchronized]");
    }
}

TEST(the_host_may_fill_a_ring_of_constants_ahead_of_the_device) {
    NEED(FOIL_CAP_EXACT_MODEL); /* Metal's reflection does not say what is a reference */
    foil_device *device = open_checking_device();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 16);
    uint32_t *words = foil_buffer_contents(buffer);
    foil_event *first_done = host_event(device);
    for (uint32_t frame = 0; frame < 4; frame++) {
        if (frame == 3)
            OK(foil_event_wait(first_done, 1, -1));
        words[frame % 3] = frame + 1;
        step_at(kernel, buffer, 3, frame % 3);
        OK(foil_event_record(first_done, NULL, NULL));
    }
    OK(foil_buffer_wait(buffer));
    CHECK_INT(words[3], ((1 * 3 + 2) * 3 + 3) * 3 + 4);
}

static void note_completion(const foil_completion *completion, void *flag) {
    *(atomic_bool *)flag = completion->status == FOIL_OK;
}

TEST(work_that_is_watched_runs_and_so_does_what_it_needs) {
    foil_device *device = open_checking_device();
    foil_queue *queues[] = {host_queue(device), host_queue(device), host_queue(device)};
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_PRIVATE, 4);
    foil_event *event = host_event(device);
    atomic_bool *completed = test_alloc(sizeof *completed);
    OK(foil_event_enqueue_wait(event, 1, queues[2]));
    OK(foil_queue_on_complete(queues[2], note_completion, completed));
    OK(foil_buffer_fill(buffer, 0, 4, 1, queues[0]));
    OK(foil_buffer_fill(buffer, 0, 2, 2, queues[1]));
    OK(foil_event_enqueue_signal(event, 1, queues[1]));
    for (int tries = 0; tries < 1000 && !*completed; tries++)
        host_pause();
    CHECK(*completed);

    OK(foil_event_enqueue_signal(event, 2, queues[0]));
    for (int tries = 0; tries < 1000 && foil_event_value(event) < 2; tries++)
        host_pause();
    CHECK_INT(foil_event_value(event), 2);
}
