#include "support/file.h"
#include "support/npy.h"
#include "tests/trace/recording.h"

#include <dirent.h>
#include <pthread.h>
#include <string.h>

static json_t *replay_exactly(const recording *self) {
    return replay_of(&(foil_replay_desc){.trace = self->path, .tolerance = &exactly});
}

/* Exports a dispatch, and gives one of its arrays. */
static const void *exported(const recording *self, int64_t dispatch, const char *name) {
    const char *directory = test_format("%s/arrays", test_directory());
    replay_of(&(foil_replay_desc){.trace = self->path,
                                  .only_one = true,
                                  .dispatch = dispatch,
                                  .export_directory = directory});
    npy_array array;
    npy_error why;
    REQUIRE_MSG(npy_read(test_format("%s/%d-%s.npy", directory, (int)dispatch, name), &array, &why),
                "%s", why.text);
    const size_t size = (size_t)array.count * array.item_size;
    const void *copy = memcpy(test_alloc(size), array.data, size);
    npy_free(&array);
    return copy;
}

TEST(every_kind_of_write_reaches_the_next_dispatch) {
    static const char *const storages[] = {"private", "shared"};
    for (int i = 0; i < FOIL_COUNT(storages); i++) {
        const recording self = start_recording(storages[i]);
        OK(foil_device_set_option(self.device, "storage", storages[i]));
        foil_pipeline *copy = kernel_of(&self, "copy");
        const float values[] = {1, 2, 3};
        foil_buffer *in = buffer_of(&self, &values[0], 4);
        foil_buffer *out = buffer_of(&self, NULL, 4);
        RUN(copy, 1, {.buffer = out}, {.buffer = in});
        if (foil_buffer_contents(in))
            *(float *)foil_buffer_contents(in) = values[1];
        else
            OK(foil_buffer_write(in, 0, &values[1], 4, NULL));
        RUN(copy, 1, {.buffer = out}, {.buffer = in});
        OK(foil_buffer_fill(in, 0, 4, 0, NULL));
        RUN(copy, 1, {.buffer = out}, {.buffer = in});
        RUN(copy, 1, {.buffer = in}, BYTES(values[2]));
        RUN(copy, 1, {.buffer = out}, {.buffer = in});

        CHECK_STR(verdicts(replay_exactly(&self)), "=====");
        CHECK(*(const float *)exported(&self, 1, "in-before") == 2);
        CHECK(*(const float *)exported(&self, 2, "in-before") == 0);
        CHECK(*(const float *)exported(&self, 4, "out-recorded") == 3);
        CHECK(*(const float *)exported(&self, 4, "out-replayed") == 3);
    }
}

static recording record_pointers(const char *name, float last) {
    const recording self = start_recording(name);
    const float values[] = {0, 1, 2, last};
    foil_buffer *reached[] = {buffer_of(&self, values, sizeof values), buffer_of(&self, NULL, 12)};
    const uint64_t job[] = {foil_buffer_address(reached[0]) + 4, foil_buffer_address(reached[1]),
                            0};
    OK(foil_launch(&(foil_launch_desc){
        .pipeline = kernel_of(&self, "through_pointers"),
        .threads = foil_1d(3),
        .arguments = &(foil_argument){.buffer = buffer_of(&self, job, sizeof job)},
        .argument_count = 1,
        .declared = reached,
        .declared_count = FOIL_COUNT(reached)}));
    OK(foil_device_wait(self.device));
    return self;
}

TEST(pointers_are_relocated_and_give_their_targets_a_type) {
    const recording a = record_pointers("a", 3);
    const recording same = record_pointers("same", 3);
    const recording other = record_pointers("other", 4);
    CHECK_STR(verdicts(replay_exactly(&a)), "=");
    CHECK(((const float *)exported(&a, 0, "declared_1-replayed"))[2] == 6);
    CHECK_STR(verdicts(diff_of(&a, &same, &exactly)), "=");
    const json_t *report = diff_of(&a, &other, &exactly);
    CHECK_STR(verdicts(report), "I");
    CHECK_STR(field(report, "dispatches/0/differences/0/element"), "[2]");
    CHECK_STR(field(report, "dispatches/0/differences/0/b"), "8");
}

TEST(indirect_grids_and_threadgroup_memory_replay) {
    const recording self = start_recording("a");
    const uint32_t counts[] = {9, 2, 1, 1};
    const uint32_t data[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    const uint32_t expected[12] = {3, 2, 1, 0, 7, 6, 5, 4, 8, 9, 10, 11};
    const foil_argument arguments[] = {{.buffer = buffer_of(&self, data, sizeof data)},
                                       {.threadgroup_length = 16}};
    OK(foil_launch(&(foil_launch_desc){.pipeline = kernel_of(&self, "reverse_groups"),
                                       .indirect = buffer_of(&self, counts, sizeof counts),
                                       .indirect_offset = 4,
                                       .group_size = foil_1d(4),
                                       .arguments = arguments,
                                       .argument_count = FOIL_COUNT(arguments),
                                       .label = "swap"}));
    OK(foil_device_wait(self.device));
    const json_t *report = replay_exactly(&self);
    CHECK_STR(verdicts(report), "=");
    CHECK_STR(field(report, "dispatches/0/label"), "swap");
    CHECK(memcmp(exported(&self, 0, "data-replayed"), expected, sizeof expected) == 0);
}

TEST(a_recorded_fault_fails_the_replay) {
    const recording self = start_recording("a");
    foil_buffer *small = buffer_of(&self, NULL, 4);
    const foil_argument arguments[] = {{.buffer = small}, {.slot = 1, .buffer = small}};
    OK(foil_launch(&(foil_launch_desc){.pipeline = kernel_of(&self, "copy"),
                                       .threads = foil_1d(2),
                                       .arguments = arguments,
                                       .argument_count = FOIL_COUNT(arguments)}));
    CHECK_INT(foil_device_wait(self.device), FOIL_ERROR_FAULT);
    const json_t *report = replay_exactly(&self);
    CHECK_STR(verdicts(report), "F");
    CHECK_CONTAINS(field(report, "dispatches/0/explanation"), "[out-of-bounds]");
    CHECK_CONTAINS(field(report, "dispatches/0/notes"), "recorded-fault");
}

enum { THREADS = 4, LAUNCHES = 25 };

typedef struct {
    foil_pipeline *pipeline;
    foil_buffer *out;
    int number;
    foil_status status;
} worker;

static void *work(void *context) {
    worker *self = context;
    for (int i = 0; i < LAUNCHES && self->status == FOIL_OK; i++) {
        const float value = (float)((self->number * LAUNCHES) + i);
        const foil_argument arguments[] = {{.buffer = self->out},
                                           {.slot = 1, .bytes = &value, .length = sizeof value}};
        self->status = foil_launch(&(foil_launch_desc){.pipeline = self->pipeline,
                                                       .threads = foil_1d(1),
                                                       .arguments = arguments,
                                                       .argument_count = FOIL_COUNT(arguments),
                                                       .commit = true});
    }
    return NULL;
}

static recording record_threads(const char *name, bool backwards) {
    const recording self = start_recording(name);
    foil_pipeline *copy = kernel_of(&self, "copy");
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        workers[i] =
            (worker){copy, buffer_of(&self, NULL, 4), backwards ? THREADS - 1 - i : i, FOIL_OK};
    OK(foil_device_wait(self.device));
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        CHECK_INT(workers[i].status, FOIL_OK);
    }
    OK(foil_device_wait(self.device));
    return self;
}

TEST(threads_line_up_whatever_their_order) {
    const recording a = record_threads("a", false);
    const recording b = record_threads("b", true);
    const char *letters = verdicts(diff_of(&a, &b, &exactly));
    CHECK_INT(strlen(letters), THREADS * LAUNCHES);
    CHECK_INT(strspn(letters, "="), THREADS * LAUNCHES);
    CHECK_INT(strspn(verdicts(replay_exactly(&a)), "="), THREADS * LAUNCHES);
}

static int count_chunks(const recording *self) {
    DIR *listing = opendir(test_format("%s/data", self->path));
    REQUIRE(listing);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

TEST(unchanged_bytes_are_stored_once) {
    const recording self = start_recording("a");
    const float values[100] = {1, 2, 3};
    foil_pipeline *copy = kernel_of(&self, "copy");
    for (int i = 0; i < 20; i++)
        RUN(copy, FOIL_COUNT(values), {.buffer = buffer_of(&self, NULL, sizeof values)},
            {.buffer = buffer_of(&self, values, sizeof values)});
    CHECK_INT(count_chunks(&self), 3); /* the sources, the zeros and the values */
}

TEST(a_failure_to_record_is_an_error_and_the_work_still_runs) {
    const recording self = start_recording("a");
    const float value = 5;
    foil_buffer *out = buffer_of(&self, NULL, 4);
    REQUIRE(file_remove_tree(test_format("%s/data", self.path)));
    const foil_argument arguments[] = {{.buffer = out}, {.slot = 1, .bytes = &value, .length = 4}};
    OK(foil_launch(&(foil_launch_desc){.pipeline = kernel_of(&self, "copy"),
                                       .threads = foil_1d(1),
                                       .arguments = arguments,
                                       .argument_count = FOIL_COUNT(arguments)}));
    CHECK_INT(foil_device_wait(self.device), FOIL_ERROR_IO);
    CHECK_CONTAINS(foil_last_error(), "cannot record into");
    float result = 0;
    OK(foil_buffer_read(out, 0, &result, sizeof result, NULL));
    CHECK(result == value);
}

TEST(reserved_words_must_be_zero) {
    const recording self = start_recording("a");
    foil_comparison *comparison = NULL;
    foil_diff_desc diff = {.a = self.path, .b = self.path, .reserved = {1}};
    foil_replay_desc replay = {.trace = self.path, .reserved = {1}};
    for (int round = 0; round < 2; round++) {
        CHECK_INT(foil_diff(&diff, &comparison), FOIL_ERROR_INVALID);
        CHECK_CONTAINS(foil_last_error(), "reserved");
        CHECK_INT(foil_replay(self.device, &replay, &comparison), FOIL_ERROR_INVALID);
        CHECK_CONTAINS(foil_last_error(), "reserved");
        diff.reserved[0] = replay.reserved[0] = 0;
        diff.allow = replay.allow = 1 << 8;
    }
}
