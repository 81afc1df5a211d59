/* Storage modes, transfers, wrapping and the memory limit. */
#include "conformance/host/fixtures.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const foil_storage modes[] = {FOIL_STORAGE_PRIVATE, FOIL_STORAGE_SHARED};

TEST(private_is_the_default_and_has_no_host_pointer) {
    host_enter_project("{}");
    foil_buffer *buffer = host_buffer(NULL, FOIL_STORAGE_DEFAULT, 16);
    void *data = &data;
    CHECK_INT(foil_buffer_storage(buffer), FOIL_STORAGE_PRIVATE);
    CHECK(foil_buffer_contents(buffer) == NULL);
    FAILS(foil_buffer_map(buffer, &data), FOIL_ERROR_INVALID, "private");
    CHECK(data == NULL);
}

TEST(only_private_transfers_take_a_staging_copy) {
    foil_device *device = test_open_device(NULL);
    for (int i = 0; i < FOIL_COUNT(modes); i++) {
        foil_buffer *buffer = host_buffer(device, modes[i], 4);
        const int64_t before = foil_device_allocation_count(device);
        uint32_t value = 77;
        OK(foil_buffer_write(buffer, 0, &value, 4, NULL));
        value = 0; /* the source may be reused at once */
        CHECK_INT(host_first(buffer), 77);
        CHECK_INT(foil_device_allocation_count(device) - before,
                  modes[i] == FOIL_STORAGE_PRIVATE ? 2 : 0);
    }
    CHECK_INT(foil_device_allocated_bytes(device), 8);
}

TEST(the_poison_option_fills_shared_buffers_that_have_no_contents) {
    foil_device *device = test_open_device(NULL);
    FAILS(foil_device_set_option(device, "poison", "2"), FOIL_ERROR_INVALID, "on or off");
    OK(foil_device_set_option(device, "poison", "on"));
    const uint32_t given = 7, wanted[] = {UINT32_MAX, 0, given};
    for (int i = 0; i < FOIL_COUNT(wanted); i++) {
        const foil_buffer_desc desc = {.length = sizeof given,
                                       .storage = FOIL_STORAGE_SHARED,
                                       .zeroed = i == 1,
                                       .data = i == 2 ? &given : NULL};
        foil_buffer *buffer = NULL;
        REQUIRE(foil_buffer_create(device, &desc, &buffer) == FOIL_OK);
        CHECK(memcmp(foil_buffer_contents(buffer), &wanted[i], sizeof given) == 0);
        foil_buffer_release(buffer);
    }
}

TEST(writes_fills_and_copies_touch_only_their_range) {
    for (int i = 0; i < 4; i++) {
        foil_buffer *from = host_buffer(NULL, modes[i / 2], 12);
        foil_buffer *to = host_buffer(NULL, modes[i % 2], 13);
        OK(foil_buffer_fill(from, 0, 12, '.', NULL));
        OK(foil_buffer_write(from, 3, "abcde", 5, NULL));
        OK(foil_buffer_fill(to, 0, 12, '-', NULL));
        OK(foil_buffer_copy(to, 1, from, 2, 5, NULL));
        OK(foil_buffer_copy(to, 9, to, 2, 2, NULL));
        OK(foil_buffer_copy(to, 13, from, 12, 0, NULL));
        CHECK_STR(test_read(to), "-.abcd---ab-");
        char part[3] = "";
        OK(foil_buffer_read(from, 6, part, 2, NULL));
        CHECK_STR(part, "de");
    }
}

TEST(ranges_outside_a_buffer_are_refused) {
    foil_buffer *buffer = host_buffer(NULL, FOIL_STORAGE_DEFAULT, 16);
    char data[32];
    FAILS(foil_buffer_read(buffer, 9, data, 8, NULL), FOIL_ERROR_INVALID, "16 bytes");
    FAILS(foil_buffer_write(buffer, -1, "a", 1, NULL), FOIL_ERROR_INVALID, "offset -1");
    FAILS(foil_buffer_fill(buffer, 0, -1, 0, NULL), FOIL_ERROR_INVALID, "-1 bytes");
    FAILS(foil_buffer_fill(buffer, INT64_MAX, INT64_MAX, 0, NULL), FOIL_ERROR_INVALID, "within");
    FAILS(foil_buffer_copy(buffer, 0, buffer, 7, 8, NULL), FOIL_ERROR_INVALID, "overlap");
    foil_buffer *made = buffer;
    FAILS(foil_buffer_similar(buffer, 0, &made), FOIL_ERROR_INVALID, "at least 1");
    CHECK(made == NULL);
    FAILS(foil_buffer_similar(buffer, INT64_MAX, &made), FOIL_ERROR_MEMORY, "largest buffer");
}

TEST(similar_and_resized_buffers_keep_the_mode) {
    for (int i = 0; i < FOIL_COUNT(modes); i++) {
        test_set_option("storage", modes[i] == FOIL_STORAGE_SHARED ? "private" : "shared");
        foil_buffer *buffer = host_buffer(NULL, modes[i], 6);
        OK(foil_buffer_write(buffer, 0, "hello", 6, NULL));
        foil_buffer *made[3];
        OK(foil_buffer_similar(buffer, 100, &made[0]));
        OK(foil_buffer_resized(buffer, 100, NULL, &made[1]));
        OK(foil_buffer_resized(buffer, 2, NULL, &made[2]));
        CHECK_STR(test_read(made[1]), "hello");
        CHECK(memcmp(test_read(made[2]), "he", 2) == 0);
        CHECK_INT(foil_buffer_length(made[2]), 2);
        for (int j = 0; j < FOIL_COUNT(made); j++) {
            CHECK_INT(foil_buffer_storage(made[j]), modes[i]);
            foil_buffer_release(made[j]);
        }
    }
}

TEST(mapping_waits_for_pending_work_and_copies_nothing) {
    foil_buffer *buffer = host_buffer(NULL, FOIL_STORAGE_SHARED, 4);
    uint32_t *contents = foil_buffer_contents(buffer);
    *contents = 5;
    OK(host_step(host_step_kernel(NULL), buffer, 1, host_queue(NULL)));
    void *mapped = NULL;
    OK(foil_buffer_map(buffer, &mapped));
    CHECK(mapped == contents);
    CHECK_INT(*contents, 16);
}

static void count_finish(void *data, void *count) {
    (void)data;
    ++*(atomic_int *)count;
}

TEST(wrapped_memory_may_start_anywhere_and_is_let_go_after_its_last_use) {
    foil_pipeline *kernel = host_step_kernel(NULL);
    enum { COUNT = 3 * 4096 + 5 }; /* crosses pages of any size */
    uint32_t *memory = test_alloc((COUNT + 8) * sizeof *memory);
    for (int start = 1; start < 4; start++) {
        for (int i = 0; i < COUNT + 8; i++)
            memory[i] = (uint32_t)i;
        atomic_int finished = 0;
        foil_buffer *buffer = NULL;
        const foil_wrap_desc desc = {.data = memory + start,
                                     .length = COUNT * sizeof *memory,
                                     .finished = count_finish,
                                     .context = &finished};
        OK(foil_buffer_wrap(test_device(), &desc, &buffer));
        CHECK(foil_buffer_contents(buffer) == memory + start);
        OK(host_step(kernel, buffer, 2, NULL));
        foil_buffer_release(buffer);
        CHECK_INT(finished, 0);
        OK(foil_device_wait(test_device()));
        CHECK_INT(finished, 1);
        int wrong = 0;
        for (int i = 0; i < COUNT + 8; i++)
            wrong += memory[i] != (uint32_t)(i >= start && i < start + COUNT ? 3 * i + 2 : i);
        CHECK_INT(wrong, 0);
    }
}

TEST(bounds_checks_use_the_wrapped_range_and_not_its_pages) {
    NEED(FOIL_CAP_CHECKS);
    foil_device *device = test_open_device(&(foil_device_desc){.checks = "default"});
    uint32_t *memory = test_alloc(64);
    const uint32_t term = 9;
    foil_buffer *buffer = NULL;
    OK(foil_buffer_wrap(device, &(foil_wrap_desc){.data = memory + 1, .length = 8}, &buffer));
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = host_step_kernel(device),
        .threads = foil_1d(3),
        HOST_ARGUMENTS({.slot = 0, .buffer = buffer}, {.slot = 1, .bytes = &term, .length = 4})}));
    FAILS(foil_buffer_wait(buffer), FOIL_ERROR_FAULT, "[out-of-bounds]");
    foil_buffer_release(buffer);
    CHECK(memory[0] == 0 && memory[1] == 9 && memory[2] == 9 && memory[3] == 0);
}

TEST(a_wrapped_address_must_suit_the_kernel_but_not_a_copy) {
    char *memory = test_alloc(64);
    foil_buffer *buffer = NULL;
    OK(foil_buffer_wrap(test_device(), &(foil_wrap_desc){.data = memory + 1, .length = 8},
                        &buffer));
    FAILS(host_step(host_step_kernel(NULL), buffer, 1, NULL), FOIL_ERROR_INVALID, "misaligned");
    OK(foil_buffer_copy(buffer, 0, test_buffer("abc", 4), 0, 4, NULL));
    OK(foil_buffer_wait(buffer));
    foil_buffer_release(buffer);
    CHECK_STR(memory + 1, "abc");
}

TEST(the_memory_limit_gives_a_clean_error_and_loses_nothing) {
    foil_device *device = test_open_device(NULL);
    OK(foil_device_set_option(device, "memory_limit", "1K"));
    foil_buffer *full = host_buffer(device, FOIL_STORAGE_PRIVATE, 1024);
    OK(foil_buffer_write(full, 0, &(uint32_t){42}, 4, NULL));
    foil_buffer *more = NULL;
    FAILS(foil_buffer_similar(full, 1, &more), FOIL_ERROR_MEMORY, "1024");
    FAILS(foil_buffer_resized(full, 2048, NULL, &more), FOIL_ERROR_MEMORY, "memory_limit");
    CHECK_INT(host_first(full), 42);
    CHECK_INT(foil_device_allocated_bytes(device), 1024);
    OK(foil_device_set_option(device, "memory_limit", NULL));
    CHECK(host_buffer(device, FOIL_STORAGE_PRIVATE, 4096) != NULL);
}

TEST(memory_that_only_queued_work_holds_is_reclaimed_at_the_limit) {
    foil_device *device = test_open_device(NULL);
    OK(foil_device_set_option(device, "memory_limit", "1K"));
    for (int i = 0; i < 3; i++) {
        foil_buffer *buffer = NULL;
        OK(foil_buffer_create(device, &(foil_buffer_desc){.length = 1000}, &buffer));
        OK(foil_buffer_fill(buffer, 0, 1000, 1, NULL));
        foil_buffer_release(buffer);
    }
    OK(foil_device_wait(device));
    CHECK_INT(foil_device_allocated_bytes(device), 0);
}

TEST(a_transfer_of_several_staging_pieces_arrives_whole) {
    enum { COUNT = (17 << 20) + 3 };
    uint32_t *values = test_alloc(COUNT * sizeof *values);
    for (uint32_t i = 0; i < COUNT; i++)
        values[i] = i;
    foil_buffer *buffer = host_buffer(test_open_device(NULL), FOIL_STORAGE_PRIVATE, COUNT * 4 + 4);
    OK(foil_buffer_write(buffer, 4, values, COUNT * 4, NULL));
    memset(values, 0, COUNT * sizeof *values);
    OK(foil_buffer_read(buffer, 4, values, COUNT * 4, NULL));
    uint32_t same = 0;
    while (same < COUNT && values[same] == same)
        same++;
    CHECK_INT(same, COUNT);
}

static const int64_t past_4_gib = ((int64_t)4 << 30) + 4096;

static foil_device *open_large_device(int64_t bytes) {
    foil_device *device = test_open_device(&(foil_device_desc){.checks = "default"});
    const foil_limits *limits = &foil_device_get_info(device)->limits;
    if (limits->max_buffer_length < past_4_gib || limits->recommended_memory < bytes)
        SKIP("the device has too little memory");
    return device;
}

TEST(offsets_past_4_gib_do_not_wrap) {
    foil_buffer *buffer =
        host_buffer(open_large_device(past_4_gib), FOIL_STORAGE_SHARED, past_4_gib);
    const int64_t far = (int64_t)1 << 32;
    OK(foil_buffer_fill(buffer, far, 3, 'x', NULL));
    OK(foil_buffer_copy(buffer, far + 4, buffer, far + 1, 2, NULL));
    char seen[7] = "";
    OK(foil_buffer_read(buffer, far, seen, 6, NULL));
    CHECK(memcmp(seen, "xxx\0xx", 6) == 0);
    CHECK_INT(host_first(buffer), 0);
}

FULL_TEST(a_buffer_over_4_gib_copies_whole) {
    foil_device *device = open_large_device(past_4_gib + (1 << 30));
    foil_buffer *from = host_buffer(device, FOIL_STORAGE_PRIVATE, past_4_gib);
    foil_buffer *to = host_buffer(device, FOIL_STORAGE_PRIVATE, past_4_gib);
    const int64_t marks[] = {0, ((int64_t)2 << 30) - 4, ((int64_t)4 << 30) - 4, past_4_gib - 8};
    for (int i = 0; i < FOIL_COUNT(marks); i++)
        OK(foil_buffer_write(from, marks[i], &(int64_t){~marks[i]}, 8, NULL));
    OK(foil_buffer_copy(to, 0, from, 0, past_4_gib, NULL));
    for (int i = 0; i < FOIL_COUNT(marks); i++) {
        int64_t seen = 0;
        OK(foil_buffer_read(to, marks[i], &seen, 8, NULL));
        CHECK_INT(seen, ~marks[i]);
    }
}

TEST(copies_and_fills_take_any_offsets_and_lengths) {
    enum { SIZE = 40 };
    uint8_t counting[SIZE];
    for (int i = 0; i < SIZE; i++)
        counting[i] = (uint8_t)(i + 1);
    foil_buffer *from = test_buffer(counting, SIZE);
    static const int lengths[] = {1, 3, 4, 7, 8, 21};
    for (int i = 0; i < 4 * 5 * FOIL_COUNT(lengths); i++) {
        const int to_offset = 4 + (i % 4);
        const int from_offset = i / 4 % 5; /* 4 stands for a fill */
        const int length = lengths[i / 20];
        foil_buffer *to = test_buffer(NULL, SIZE);
        uint8_t expected[SIZE] = {0};
        for (int k = 0; k < length; k++)
            expected[to_offset + k] = from_offset == 4 ? 0xff : counting[from_offset + k];
        OK(from_offset == 4 ? foil_buffer_fill(to, to_offset, length, 0xff, NULL)
                            : foil_buffer_copy(to, to_offset, from, from_offset, length, NULL));
        CHECK_MSG(memcmp(test_read(to), expected, SIZE) == 0, "%d bytes from %d to %d", length,
                  from_offset, to_offset);
    }
}
