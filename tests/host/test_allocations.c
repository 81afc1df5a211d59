/* Fails each allocation in turn behind the public API, and counts those of a warm launch. */
#include "conformance/harness/test.h"
#include "core/error.h"
#include "support/file.h"
#include "tests/host/heap.h"

#include <foil/foil.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char source[] = "#include \"terms.h\"\n"
                             "constant unsigned scale [[function_constant(0)]];\n"
                             "kernel void advance(device unsigned *x, constant unsigned &term,\n"
                             "                    unsigned i [[thread_position_in_grid]]) {\n"
                             "    x[i] = scale * x[i] + term + EXTRA;\n"
                             "}\n";

static const char project[] = "{\"tolerances\": [{\"kernel\": \"a_long_name_*\", \"ulp\": 8}]}";

typedef struct {
    const char *path;
    foil_device *device;
    foil_library *library, *reloaded;
    foil_pipeline *pipeline;
    foil_buffer *buffer, *resized;
    foil_queue *queue;
    foil_event *event;
    foil_reports *reports;
    void *bundle;
    char *text;
} session;

/* What a scenario gives when every call succeeded and the result is wrong all the same. */
static const foil_status wrong_result = (foil_status)-1;

static void end_session(session *self) {
    foil_free(self->text);
    foil_free(self->bundle);
    foil_reports_release(self->reports);
    foil_event_release(self->event);
    foil_queue_release(self->queue);
    foil_buffer_release(self->resized);
    foil_buffer_release(self->buffer);
    foil_pipeline_release(self->pipeline);
    foil_library_release(self->reloaded);
    foil_library_release(self->library);
    foil_device_close(self->device);
}

static foil_status open_device(session *self) {
    const foil_device_desc desc = {.backend = "emulator", .checks = "default", .record = ""};
    TRY(foil_device_open(&desc, &self->device));
    TRY(foil_queue_create(self->device, NULL, &self->queue));
    const foil_buffer_desc buffer = {.length = 8, .data = (uint32_t[]){1, 2}};
    return foil_buffer_create(self->device, &buffer, &self->buffer);
}

static foil_status compile(session *self) {
    const foil_constant scale = {"scale", .scalar = FOIL_SCALAR_UINT, .value = &(uint32_t){3}};
    TRY(open_device(self));
    TRY(foil_library_from_file(self->device, self->path, &self->library));
    return foil_pipeline_create(
        self->library,
        &(foil_pipeline_desc){.kernel = "advance", .constants = &scale, .constant_count = 1},
        &self->pipeline);
}

static foil_status launch(session *self, int64_t threads, bool commit) {
    const foil_argument arguments[] = {{"x", .buffer = self->buffer},
                                       {"term", .bytes = &(uint32_t){5}, .length = 4}};
    return foil_launch(&(foil_launch_desc){.pipeline = self->pipeline,
                                           .queue = self->queue,
                                           .threads = foil_1d(threads),
                                           .arguments = arguments,
                                           .argument_count = FOIL_COUNT(arguments),
                                           .commit = commit});
}

static foil_status expect_second(foil_buffer *buffer, uint32_t expected) {
    uint32_t value = 0;
    TRY(foil_buffer_read(buffer, 4, &value, 4, NULL));
    return value == expected ? FOIL_OK : wrong_result;
}

static void ignore_report(const foil_report *report, void *context) {
    (void)report, (void)context;
}

static foil_status run_kernels(session *self) {
    TRY(compile(self));
    TRY(launch(self, 2, false));
    TRY(expect_second(self->buffer, 21));
    TRY(foil_device_set_report_handler(self->device, ignore_report, NULL));
    TRY(launch(self, 3, false));
    const foil_status status = foil_queue_wait(self->queue);
    if (status != FOIL_ERROR_FAULT)
        return status == FOIL_OK ? wrong_result : status;
    return foil_device_take_reports(self->device, &self->reports);
}

static foil_status reload_library(session *self) {
    int64_t length = 0;
    TRY(open_device(self));
    TRY(foil_library_from_file(self->device, self->path, &self->library));
    TRY(foil_library_serialize(self->library, &self->bundle, &length));
    TRY(foil_library_deserialize(self->device, self->bundle, length, &self->reloaded));
    return foil_library_get_info(self->reloaded)->kernel_count == 1 ? FOIL_OK : wrong_result;
}

static void ignore_completion(const foil_completion *completion, void *context) {
    (void)completion, (void)context;
}

static void ignore_event(foil_event *event, uint64_t value, void *context) {
    (void)event, (void)value, (void)context;
}

static foil_status fill_second(void *buffer) {
    return foil_buffer_fill(buffer, 5, 1, 1, NULL);
}

static foil_status move_data(session *self) {
    foil_task *task = NULL;
    TRY(open_device(self));
    TRY(foil_event_create(self->device, &self->event));
    TRY(foil_event_notify(self->event, 1, ignore_event, NULL));
    TRY(foil_event_enqueue_wait(self->event, 1, self->queue));
    TRY(foil_event_record(self->event, NULL, NULL));
    TRY(foil_buffer_resized(self->buffer, 64, self->queue, &self->resized));
    TRY(foil_queue_on_complete(self->queue, ignore_completion, NULL));
    TRY(foil_spawn(self->device, fill_second, self->resized, &task));
    TRY(foil_task_join(task));
    TRY(foil_versioninfo(self->device, &self->text));
    return expect_second(self->resized, 258);
}

static foil_status change_preferences(session *self) {
    TRY(foil_set_backend("emulator", &(foil_option){"storage", "shared"}, 1));
    TRY(open_device(self));
    TRY(foil_preference_unset("backends.emulator.storage"));
    TRY(foil_preference_get("tolerances", &self->text, NULL));
    return foil_buffer_storage(self->buffer) == FOIL_STORAGE_SHARED ? FOIL_OK : wrong_result;
}

typedef struct {
    foil_status (*scenario)(session *self);
    const char *path;
    foil_status status;
    char message[512];
} attempt;

/* On a thread of its own, whose end frees its error message. */
static void *run_attempt(void *context) {
    attempt *self = context;
    session objects = {.path = self->path};
    self->status = self->scenario(&objects);
    snprintf(self->message, sizeof self->message, "%s", foil_last_error());
    end_session(&objects);
    return NULL;
}

static heap_counts try_once(attempt *trial, int64_t failing) {
    pthread_t thread;
    heap_watch(failing);
    if (pthread_create(&thread, NULL, run_attempt, trial) == 0)
        pthread_join(thread, NULL);
    heap_stop_failing();
    /* The preferences must hold the same after every attempt. */
    file_write_atomic("foil.json", project, strlen(project));
    foil_preferences_reload();
    return heap_stop();
}

static const char *enter_project(void) {
    test_write_file("foil.json", project);
    test_write_file("terms.h", "#define EXTRA 10\n");
    test_write_file("advance.metal", source);
    REQUIRE(chdir(test_directory()) == 0 && foil_preferences_reload() == FOIL_OK);
    return "advance.metal";
}

static void fail_each_allocation(foil_status (*scenario)(session *self)) {
    attempt trial = {.scenario = scenario, .path = enter_project()};
    /* An open device keeps the compiler's process alive between attempts. */
    session keeper = {0};
    REQUIRE(open_device(&keeper) == FOIL_OK);
    try_once(&trial, 0);
    const heap_counts usual = try_once(&trial, 0);
    CHECK_MSG(trial.status == FOIL_OK, "%s", trial.message);
    int64_t refusals = 0;
    for (int64_t failing = 1; failing <= usual.asked; failing++) {
        const heap_counts counts = try_once(&trial, failing);
        refusals += trial.status == FOIL_ERROR_MEMORY;
        CHECK_MSG(trial.status == FOIL_OK || trial.status == FOIL_ERROR_MEMORY,
                  "allocation %lld gave %s: %s", (long long)failing, foil_status_name(trial.status),
                  trial.message);
        CHECK_MSG(counts.live <= usual.live, "allocation %lld leaked %lld blocks",
                  (long long)failing, (long long)(counts.live - usual.live));
    }
    printf("# %lld allocations, %lld refusals\n", (long long)usual.asked, (long long)refusals);
    CHECK(refusals > 0);
    end_session(&keeper);
}

TEST(moving_data_survives_each_failed_allocation) {
    fail_each_allocation(move_data);
}

TEST(preferences_survive_each_failed_allocation) {
    fail_each_allocation(change_preferences);
}

TEST(library_files_survive_each_failed_allocation) {
    fail_each_allocation(reload_library);
}

TEST(running_kernels_survives_each_failed_allocation) {
    fail_each_allocation(run_kernels);
}

TEST(a_warm_launch_allocates_nothing) {
    enum { LAUNCHES = 1000, ROUND = 50 };
    session self = {.path = enter_project()};
    REQUIRE_MSG(compile(&self) == FOIL_OK, "%s", foil_last_error());
    /* A kernel that turned hot would be built, which allocates. */
    REQUIRE(foil_device_set_option(self.device, "executor", "pocl") == FOIL_OK);
    heap_counts counts = {0};
    int failures = 0;
    for (int pass = 0; pass < 2; pass++) {
        heap_watch(0);
        for (int i = 1; i <= LAUNCHES; i++) {
            failures += launch(&self, 2, i % ROUND == 0 && i % (2 * ROUND)) != FOIL_OK;
            if (i % ROUND == 0)
                failures += foil_queue_wait(self.queue) != FOIL_OK;
        }
        counts = heap_stop();
    }
    end_session(&self);
    printf("# %lld heap allocations in %d warm launches\n", (long long)counts.asked, LAUNCHES);
    CHECK_INT(failures, 0);
    CHECK_INT(counts.asked, 0);
}
