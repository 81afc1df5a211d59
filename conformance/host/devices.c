/* Device facts, options, closing and cancelling. */
#include "conformance/host/fixtures.h"

TEST(limits_are_those_of_an_apple_gpu) {
    const foil_device_info *info = foil_device_get_info(test_device());
    CHECK_INT(info->sub_group_size, 32);
    CHECK_INT(info->limits.max_threads_per_group, 1024);
    CHECK_INT(info->limits.max_threadgroup_memory, 32768);
    CHECK_INT(info->limits.max_inline_bytes, 4096);
    CHECK_INT(info->limits.buffer_slots, 31);
    CHECK_INT(info->limits.max_threads_per_axis, UINT32_MAX);
    CHECK(foil_device_supports(test_device(), FOIL_CAP_SUB_GROUPS));
    CHECK(!foil_device_supports(test_device(), FOIL_CAP_SUB_GROUPS | FOIL_CAP_FLOAT64));
}

TEST(versioninfo_gives_facts_preferences_and_bytes) {
    const char *path = host_enter_project("{\"checks\": \"race\"}");
    host_set_variable("FOIL_STORAGE", "shared");
    foil_device *device = test_open_device(NULL);
    OK(foil_device_set_option(device, "seed", "7"));
    host_buffer(device, FOIL_STORAGE_DEFAULT, 12345);
    char *text = NULL;
    OK(foil_versioninfo(device, &text));
    test_defer(foil_free, text);
    const foil_device_info *info = foil_device_get_info(device);
    CHECK_CONTAINS(text, test_format("Backend: %s", info->backend));
    CHECK_CONTAINS(text, info->name);
    CHECK_CONTAINS(text, "threadgroup memory: 32768");
    CHECK_CONTAINS(text, "float64: no");
    CHECK_CONTAINS(text, test_format("checks = race (%s)", path));
    CHECK_CONTAINS(text, "storage = shared (FOIL_STORAGE)");
    CHECK_CONTAINS(text, "seed = 7 (this device)");
    CHECK_CONTAINS(text, "Allocated: 12345 bytes");
    for (int64_t i = 0; i < info->detail_count; i++)
        CHECK_CONTAINS(text, info->details[i].value);
}

TEST(bad_descriptors_and_options_are_refused) {
    foil_device *device = test_device();
    FAILS(foil_device_open(&(foil_device_desc){.backend = "cuda"}, &device), FOIL_ERROR_INVALID,
          "emulator or metal");
    CHECK(device == NULL);
    FAILS(foil_device_open(&(foil_device_desc){.checks = "race,rice"}, &device), FOIL_ERROR_INVALID,
          "'rice'");
    FAILS(foil_device_open(&(foil_device_desc){.reserved = {[7] = 1}}, &device), FOIL_ERROR_INVALID,
          "reserved");
    device = test_open_device(&(foil_device_desc){.checks = "Race, default"});
    FAILS(foil_device_set_option(device, "checks", ""), FOIL_ERROR_INVALID, "out-of-bounds");
    FAILS(foil_device_set_option(device, "timeout", "-1"), FOIL_ERROR_INVALID, "seconds");
    FAILS(foil_device_set_option(device, "seed", "x"), FOIL_ERROR_INVALID, "whole number");
    FAILS(foil_device_set_option(device, "memory_limit", "1T0"), FOIL_ERROR_INVALID, "K, M or G");
    FAILS(foil_device_set_option(device, "colour", "red"), FOIL_ERROR_INVALID, "'colour'");
    CHECK_INT(foil_device_checks(device),
              FOIL_CHECK_RACE | FOIL_CHECK_OUT_OF_BOUNDS | FOIL_CHECK_MISALIGNED |
                  FOIL_CHECK_TIMEOUT | FOIL_CHECK_BARRIER_DIVERGENCE | FOIL_CHECK_API_MISUSE |
                  FOIL_CHECK_ASSERT | FOIL_CHECK_SAMPLED);
}

static foil_device *open_unmanaged(void) {
    foil_device *device = NULL;
    OK(foil_device_open(
        &(foil_device_desc){.backend = foil_device_get_info(test_device())->backend, .record = ""},
        &device));
    return device;
}

TEST(closing_finishes_queued_work_and_abandons_the_rest) {
    foil_device *device = open_unmanaged();
    foil_pipeline *kernel = host_step_kernel(device);
    foil_buffer *free_to_run = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    foil_buffer *held = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    const uint32_t *values[] = {foil_buffer_contents(free_to_run), foil_buffer_contents(held)};
    foil_queue *queue = host_queue(device);
    OK(host_step(kernel, free_to_run, 1, NULL));
    OK(foil_event_enqueue_wait(host_event(device), 1, queue));
    OK(host_step(kernel, held, 1, queue));
    foil_device_close(device);
    CHECK_INT(*values[0], 1);
    CHECK_INT(*values[1], 0);
    FAILS(host_step(kernel, held, 1, queue), FOIL_ERROR_INVALID, "closed");
    FAILS(foil_buffer_wait(held), FOIL_ERROR_INVALID, "closed");
}

TEST(cancelling_abandons_work_until_a_wait_says_so) {
    foil_device *device = test_open_device(NULL);
    foil_pipeline *kernel = host_step_kernel(device);
    foil_buffer *buffer = host_buffer(device, FOIL_STORAGE_SHARED, 4);
    OK(foil_event_enqueue_wait(host_event(device), 1, NULL));
    OK(host_step(kernel, buffer, 1, NULL));
    foil_device_cancel(device);
    FAILS(foil_buffer_wait(buffer), FOIL_ERROR_CANCELLED, "cancelled");
    OK(host_step(kernel, buffer, 2, NULL));
    CHECK_INT(host_first(buffer), 2);
}

TEST(cancelling_stops_a_running_kernel) {
    NEED(FOIL_CAP_CHECKS);
    static const char source[] = HOST_MSL(kernel void spin(device atomic_uint * flag) {
        while (atomic_load_explicit(flag, memory_order_relaxed) == 0) {
        }
    });
    foil_device *device = test_open_device(&(foil_device_desc){.checks = "default"});
    OK(foil_device_set_option(device, "timeout", "0"));
    foil_pipeline *kernel =
        host_pipeline(host_library(device, &(foil_library_desc){.source = source}),
                      &(foil_pipeline_desc){.kernel = "spin"});
    OK(foil_pipeline_prepare(kernel));
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel,
        .threads = foil_1d(1),
        HOST_ARGUMENTS({.buffer = host_buffer(device, FOIL_STORAGE_PRIVATE, 4)}),
        .commit = true}));
    host_pause();
    foil_device_cancel(device);
    FAILS(foil_device_wait(device), FOIL_ERROR_CANCELLED, "cancelled");
    OK(foil_device_wait(device));
}
