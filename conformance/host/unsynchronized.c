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
