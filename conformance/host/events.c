/* Events between queues and the host. */
#include "conformance/host/fixtures.h"

TEST(the_host_raises_an_event_and_never_lowers_it) {
    foil_event *event = host_event(NULL);
    CHECK_INT(foil_event_value(event), 0);
    OK(foil_event_wait(event, 0, 0));
    OK(foil_event_signal(event, 5));
    OK(foil_event_signal(event, 3));
    CHECK_INT(foil_event_value(event), 5);
    OK(foil_event_wait(event, 4, 0));
    FAILS(foil_event_wait(event, 6, 0.01), FOIL_ERROR_TIMEOUT, "at 5, not 6");
    uint64_t value = 0;
    OK(foil_event_record(event, NULL, &value));
    CHECK_INT(value, 6);
    OK(foil_event_wait(event, 6, -1));
}

/* Two buffers over the same memory, so that only the event orders the work. */
static void wrap_twice(uint32_t *memory, foil_buffer *buffers[2]) {
    for (int i = 0; i < 2; i++)
        OK(foil_buffer_wrap(test_device(), &(foil_wrap_desc){.data = memory, .length = 4},
                            &buffers[i]));
}

TEST(a_queue_waits_for_another_while_the_host_goes_on) {
    test_set_option("checks", "default");
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *producer = host_queue(NULL);
    foil_queue *consumer = host_queue(NULL);
    foil_event *event = host_event(NULL);
    uint32_t *value = test_alloc(4);
    foil_buffer *buffers[2];
    wrap_twice(value, buffers);
    OK(foil_event_enqueue_wait(event, 1, consumer));
    OK(host_step(kernel, buffers[0], 2, consumer));
    OK(foil_queue_commit(consumer));
    host_pause();
    OK(host_step(kernel, buffers[1], 1, producer));
    OK(foil_event_enqueue_signal(event, 1, producer));
    OK(foil_queue_wait(consumer));
    CHECK_INT(*value, 5);
    foil_buffer_release(buffers[0]);
    foil_buffer_release(buffers[1]);
}

TEST(a_consumer_that_is_queued_first_still_follows_its_producer) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *producer = host_queue(NULL);
    foil_queue *consumer = host_queue(NULL);
    foil_event *event = host_event(NULL);
    foil_buffer *buffer = test_buffer(NULL, 4);
    test_set_option("timeout", "5");
    OK(foil_event_enqueue_wait(event, 1, consumer));
    OK(host_step(kernel, buffer, 2, consumer));
    OK(host_step(kernel, buffer, 1, producer));
    OK(foil_event_enqueue_signal(event, 1, producer));
    CHECK_INT(host_first(buffer), 5);
}

TEST(two_queues_take_turns) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *queues[] = {host_queue(NULL), host_queue(NULL)};
    foil_event *turn = host_event(NULL);
    foil_buffer *buffer = test_buffer(NULL, 4);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 100; i++) {
        OK(foil_event_enqueue_wait(turn, i + 1, queues[i % 2]));
        OK(host_step(kernel, buffer, i, queues[i % 2]));
        OK(foil_event_enqueue_signal(turn, i + 2, queues[i % 2]));
        expected = 3 * expected + i;
    }
    CHECK_INT(foil_event_value(turn), 0);
    OK(foil_event_signal(turn, 1));
    OK(foil_event_wait(turn, 101, -1));
    CHECK_INT(host_first(buffer), expected);
}

TEST(a_wait_that_can_never_end_is_reported_and_the_work_stays_queued) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    foil_queue *queue = host_queue(NULL);
    foil_event *event = host_event(NULL);
    foil_buffer *buffer = test_buffer(NULL, 4);
    OK(foil_device_set_option(test_device(), "timeout", "0.05"));
    OK(foil_event_enqueue_wait(event, 3, queue));
    OK(foil_buffer_fill(buffer, 0, 1, 4, queue));
    FAILS(foil_queue_wait(queue), FOIL_ERROR_TIMEOUT, "from 0 to 3");
    FAILS(foil_event_wait(event, 3, -1), FOIL_ERROR_TIMEOUT, "no work that can run");
    FAILS(foil_buffer_read(buffer, 0, &(uint32_t){0}, 4, NULL), FOIL_ERROR_TIMEOUT,
          "another queue");
    FAILS(foil_device_wait(test_device()), FOIL_ERROR_TIMEOUT, "event");
    OK(foil_device_set_option(test_device(), "timeout", NULL));
    OK(foil_event_signal(event, 3));
    OK(host_step(kernel, buffer, 1, NULL));
    CHECK_INT(host_first(buffer), 13);
}

TEST(queues_that_wait_for_each_other_are_reported) {
    foil_device *device = test_open_device(NULL);
    OK(foil_device_set_option(device, "timeout", "0.05"));
    foil_queue *queues[] = {host_queue(device), host_queue(device)};
    foil_event *events[] = {host_event(device), host_event(device)};
    for (int i = 0; i < 2; i++) {
        OK(foil_event_enqueue_wait(events[i], 1, queues[i]));
        OK(foil_event_enqueue_signal(events[1 - i], 1, queues[i]));
    }
    FAILS(foil_queue_wait(queues[0]), FOIL_ERROR_TIMEOUT, "no work that can run");
}

static void append_digit(foil_event *event, uint64_t value, void *context) {
    (void)event;
    uint64_t *digits = context;
    *digits = *digits * 10 + value;
}

TEST(notifications_come_once_and_in_the_order_of_their_values) {
    foil_event *event = host_event(NULL);
    uint64_t *digits = test_alloc(sizeof *digits);
    const uint64_t values[] = {3, 1, 9, 2, 5};
    for (int i = 0; i < FOIL_COUNT(values); i++)
        OK(foil_event_notify(event, values[i], append_digit, digits));
    OK(foil_event_signal(event, 3));
    CHECK_INT(*digits, 123);
    OK(foil_event_notify(event, 1, append_digit, digits));
    CHECK_INT(*digits, 1231);
    OK(foil_event_enqueue_signal(event, 6, NULL));
    OK(foil_device_wait(test_device()));
    CHECK_INT(*digits, 12315);
}

TEST(elapsed_time_lies_between_two_recorded_events) {
    test_set_option("checks", "default");
    foil_event *start = host_event(NULL);
    foil_event *end = host_event(NULL);
    double seconds = -1;
    OK(foil_event_record(start, NULL, NULL));
    FAILS(foil_event_elapsed(start, end, &seconds), FOIL_ERROR_INVALID, "end event");
    host_pause();
    OK(foil_event_record(end, NULL, NULL));
    OK(foil_event_elapsed(start, end, &seconds));
    CHECK_MSG(seconds >= 0.025 && seconds < 600, "%g seconds", seconds);
}
