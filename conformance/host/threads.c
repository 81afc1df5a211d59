/* Default queues, tasks, and many threads at once. */
#include "conformance/host/fixtures.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    foil_pipeline *kernel;
    foil_buffer *buffer;
    foil_queue *default_queue;
    foil_status status;
} errand;

static foil_status take_a_step(void *context) {
    errand *self = context;
    foil_queue_default(foil_pipeline_device(self->kernel), &self->default_queue);
    return self->status = host_step(self->kernel, self->buffer, 2, NULL);
}

static void *take_a_step_and_end(void *context) {
    take_a_step(context);
    return NULL;
}

TEST(each_thread_has_a_default_queue_whose_work_outlives_it) {
    foil_queue *own = NULL;
    foil_queue *again = NULL;
    OK(foil_queue_default(test_device(), &own));
    errand job = {host_step_kernel(NULL), test_buffer(NULL, 4), NULL, FOIL_ERROR_DEVICE};
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, take_a_step_and_end, &job) == 0);
    pthread_join(thread, NULL);
    OK(foil_queue_default(test_open_device(NULL), &again));
    CHECK(again != own);
    OK(foil_queue_default(test_device(), &again));
    CHECK(again == own && job.default_queue != own);
    CHECK_INT(job.status, FOIL_OK);
    CHECK_INT(host_first(job.buffer), 2);
}

TEST(a_task_follows_its_parent_who_does_not_wait) {
    test_set_option("checks", "default");
    /* Two buffers over the same memory, so that only the task's own order counts. */
    uint32_t *value = test_alloc(4);
    const foil_wrap_desc desc = {.data = value, .length = 4};
    foil_buffer *parents = NULL;
    errand job = {.kernel = host_step_kernel(NULL)};
    OK(foil_buffer_wrap(test_device(), &desc, &parents));
    OK(foil_buffer_wrap(test_device(), &desc, &job.buffer));
    foil_event *gate = host_event(NULL);
    foil_task *task = NULL;
    OK(foil_event_enqueue_wait(gate, 1, NULL));
    OK(host_step(job.kernel, parents, 1, NULL));
    OK(foil_spawn(test_device(), take_a_step, &job, &task));
    host_pause();
    OK(foil_event_signal(gate, 1));
    OK(foil_task_join(task));
    CHECK_INT(*value, 5);
    foil_buffer_release(parents);
    foil_buffer_release(job.buffer);
}

static foil_status read_too_much(void *buffer) {
    char data[8];
    return foil_buffer_read(buffer, 0, data, sizeof data, NULL);
}

TEST(joining_gives_the_task_s_error_and_message) {
    foil_task *task = NULL;
    OK(foil_spawn(test_device(), read_too_much, test_buffer(NULL, 4), &task));
    FAILS(foil_task_join(task), FOIL_ERROR_INVALID, "a buffer of 4 bytes");
}

enum { THREADS = 8, BUFFERS = 5, ELEMENTS = 8 };

typedef struct {
    foil_pipeline *kernel;
    foil_buffer **buffers;
    foil_queue *common_queue;
    uint32_t launches, random;
    uint32_t added[BUFFERS];
} labourer;

static uint32_t next_random(labourer *self) {
    self->random = self->random * 1664525 + 1013904223;
    return self->random >> 8;
}

static foil_status labour(void *context) {
    labourer *self = context;
    foil_queue *queues[] = {NULL, self->common_queue, NULL};
    foil_status status = foil_queue_create(foil_queue_device(self->common_queue), NULL, &queues[2]);
    for (uint32_t i = 0; i < self->launches && status == FOIL_OK; i++) {
        const uint32_t target = next_random(self) % BUFFERS;
        const uint32_t term = next_random(self);
        foil_queue *queue = queues[next_random(self) % FOIL_COUNT(queues)];
        self->added[target] += term;
        status = host_step(self->kernel, self->buffers[target], term, queue);
        if (status == FOIL_OK && i % 499 == 0)
            status = foil_buffer_wait(self->buffers[target]);
    }
    foil_queue_release(queues[2]);
    return status;
}

/* The kernel's sum is not atomic, so two launches that overlap on one buffer lose a term. */
TEST(eight_threads_share_buffers_across_queues) {
    /* On Metal nearly every one of these launches costs a command buffer. */
    const bool is_cheap = strcmp(foil_device_get_info(test_device())->backend, "emulator") == 0;
    const uint32_t launches = is_cheap || test_is_full() ? 100000 : 4000;
    static const char source[] =
        HOST_MSL(kernel void add(device uint * x, constant uint & term,
                                 uint i [[thread_position_in_grid]]) { x[i] += term; });
    foil_device *device = test_open_device(&(foil_device_desc){.checks = "default"});
    foil_pipeline *kernel =
        host_pipeline(host_library(device, &(foil_library_desc){.source = source}),
                      &(foil_pipeline_desc){.kernel = "add"});
    foil_queue *common_queue = host_queue(device);
    foil_buffer *buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = host_buffer(device, i % 2 ? FOIL_STORAGE_SHARED : FOIL_STORAGE_PRIVATE,
                                 ELEMENTS * sizeof(uint32_t));
    labourer labourers[THREADS];
    foil_task *tasks[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        labourers[i] = (labourer){kernel, buffers, common_queue, launches / THREADS, i, {0}};
        CHECK_INT(foil_spawn(device, labour, &labourers[i], &tasks[i]), FOIL_OK);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_MSG(foil_task_join(tasks[i]) == FOIL_OK, "%s", foil_last_error());
    for (int i = 0; i < BUFFERS; i++) {
        uint32_t expected = 0;
        for (int j = 0; j < THREADS; j++)
            expected += labourers[j].added[i];
        const uint32_t *sums = test_read(buffers[i]);
        for (int j = 0; j < ELEMENTS; j++)
            CHECK_INT(sums[j], expected);
    }
}
