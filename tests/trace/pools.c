/* Small dispatches on a large buffer: what they cost, and that no write to it is missed. */
#include "conformance/harness/release.h"
#include "support/file.h"
#include "tests/trace/recording.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MIB = 1 << 20, POOL = 20 * MIB, ROUNDS = 70 };

static int64_t size_of(const char *path) {
    struct stat facts;
    REQUIRE(stat(path, &facts) == 0);
    return facts.st_size;
}

static int64_t trace_size(const recording *self) {
    int64_t total = size_of(test_format("%s/trace.jsonl", self->path));
    DIR *listing = opendir(test_format("%s/data", self->path));
    REQUIRE(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            total += size_of(test_format("%s/data/%s", self->path, entry->d_name));
    closedir(listing);
    return total;
}

static bool replays(const recording *self, int64_t dispatch) {
    const foil_replay_desc desc = {
        .trace = self->path, .tolerance = &exactly, .only_one = true, .dispatch = dispatch};
    return strcmp(verdicts(replay_of(&desc)), "=") == 0;
}

/* Bytes that do not compress, in the first chunk and again in each other. */
static uint8_t *noise(void) {
    uint8_t *bytes = test_alloc(POOL);
    uint64_t state = 1;
    for (int i = 0; i < POOL; i++) {
        state = (state * 6364136223846793005U) + 1442695040888963407U;
        bytes[i] = i < MIB ? (uint8_t)(state >> 56) : bytes[i - MIB];
    }
    return bytes;
}

TEST(a_small_change_takes_little_room_and_replays) {
    const recording self = start_recording("a");
    foil_pipeline *copy = kernel_of(&self, "copy");
    foil_buffer *pool = buffer_of(&self, noise(), POOL);
    int64_t first = 0;
    for (int i = 0; i < ROUNDS; i++) {
        const float value = (float)i;
        RUN(copy, 1, {.buffer = pool, .offset = MIB + (i * 5000L)}, BYTES(value));
        first = first ? first : trace_size(&self);
    }
    /* A page and a line for each round, and the whole chunk once more when its patches grow many.
     */
    CHECK(trace_size(&self) - first < MIB + (ROUNDS * 6000));
    CHECK(replays(&self, 63) && replays(&self, 64) && replays(&self, ROUNDS - 1));
}

/* A replay reads the recorded input, so it disagrees if the recorder missed the write. */
static void check_seen(const recording *self, foil_buffer *pool, int64_t offset, float value,
                       int64_t *dispatches) {
    foil_buffer *out = buffer_of(self, NULL, sizeof value);
    RUN(kernel_of(self, "copy"), 1, {.buffer = out}, {.buffer = pool, .offset = offset});
    float seen = 0;
    OK(foil_buffer_read(out, 0, &seen, sizeof seen, NULL));
    CHECK(seen == value);
    CHECK_MSG(replays(self, (*dispatches)++), "the write of %g at %lld was missed", value,
              (long long)offset);
}

static foil_buffer *pool_of(const recording *self, foil_storage storage) {
    foil_buffer *pool = NULL;
    OK(foil_buffer_create(
        self->device, &(foil_buffer_desc){.length = 3 * MIB, .storage = storage, .zeroed = true},
        &pool));
    return test_defer(test_release_buffer, pool);
}

TEST(commands_and_kernels_that_write_a_private_pool_are_seen) {
    const recording self = start_recording("a");
    foil_buffer *pool = pool_of(&self, FOIL_STORAGE_PRIVATE);
    const float values[] = {1, 2};
    int64_t dispatches = 0;
    check_seen(&self, pool, MIB, 0, &dispatches);
    OK(foil_buffer_write(pool, MIB - 4, values, sizeof values, NULL));
    check_seen(&self, pool, MIB, 2, &dispatches);
    OK(foil_buffer_fill(pool, MIB, 4, 0, NULL));
    check_seen(&self, pool, MIB, 0, &dispatches);
    RUN(kernel_of(&self, "copy"), 1, {.buffer = pool, .offset = (3 * MIB) - 4}, BYTES(values[0]));
    dispatches++;
    check_seen(&self, pool, (3 * MIB) - 4, 1, &dispatches);
}

static int file_of(const float *values, size_t size) {
    const int file = open(test_write_file("values", ""), O_RDWR);
    REQUIRE(file >= 0 && write(file, values, size) == (ssize_t)size);
    return file;
}

TEST(stores_and_system_calls_that_write_a_shared_pool_are_seen) {
    const recording self = start_recording("a");
    foil_buffer *pool = pool_of(&self, FOIL_STORAGE_SHARED);
    float *contents = foil_buffer_contents(pool);
    int64_t dispatches = 0;
    check_seen(&self, pool, MIB, 0, &dispatches);
    contents[MIB / 4] = 5;
    check_seen(&self, pool, MIB, 5, &dispatches);
    const int file = file_of(&(float){6}, sizeof(float));
    CHECK(pread(file, &contents[MIB / 4], sizeof(float), 0) == sizeof(float));
    close(file);
    check_seen(&self, pool, MIB, 6, &dispatches);
}

static foil_buffer *wrap(const recording *self, void *memory, int64_t length) {
    foil_buffer *buffer = NULL;
    OK(foil_buffer_wrap(self->device, &(foil_wrap_desc){.data = memory, .length = length},
                        &buffer));
    return test_defer(test_release_buffer, buffer);
}

TEST(memory_that_two_buffers_wrap_is_seen_through_both) {
    float *memory = test_alloc(3 * MIB);
    const recording self = start_recording("a");
    foil_buffer *pools[] = {wrap(&self, memory, 3 * MIB), wrap(&self, memory, 2 * MIB)};
    int64_t dispatches = 0;
    for (int round = 0; round < 2; round++) {
        memory[0] = memory[MIB / 4] = (float)round;
        for (int i = 0; i < 4; i++)
            check_seen(&self, pools[i % 2], i / 2 * MIB, (float)round, &dispatches);
    }
}

static void unmap(void *memory) {
    munmap(memory, 3 * MIB);
}

TEST(a_mapped_file_that_changes_is_seen) {
    const int file = file_of(test_alloc(3 * MIB), 3 * MIB);
    void *memory = mmap(NULL, 3 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(memory != MAP_FAILED);
    test_defer(unmap, memory);
    const recording self = start_recording("a");
    foil_buffer *pool = wrap(&self, memory, 3 * MIB);
    int64_t dispatches = 0;
    check_seen(&self, pool, MIB, 0, &dispatches);
    CHECK(pwrite(file, &(float){7}, sizeof(float), MIB) == sizeof(float));
    close(file);
    check_seen(&self, pool, MIB, 7, &dispatches);
}

TEST(a_pointer_that_appears_in_a_pool_is_relocated) {
    const recording self = start_recording("a");
    const float values[] = {1, 2};
    foil_buffer *pool = pool_of(&self, FOIL_STORAGE_SHARED);
    foil_buffer *reached[] = {buffer_of(&self, values, sizeof values), buffer_of(&self, NULL, 4)};
    uint64_t *words = foil_buffer_contents(pool);
    for (int i = 0; i < 2; i++) {
        uint64_t *job = words + (i * MIB / 8);
        job[0] = foil_buffer_address(reached[0]) + (4 * (uint64_t)i);
        job[1] = foil_buffer_address(reached[1]);
        OK(foil_launch(
            &(foil_launch_desc){.pipeline = kernel_of(&self, "through_pointers"),
                                .threads = foil_1d(1),
                                .arguments = &(foil_argument){.buffer = pool, .offset = i * MIB},
                                .argument_count = 1,
                                .declared = reached,
                                .declared_count = FOIL_COUNT(reached)}));
        OK(foil_device_wait(self.device));
        CHECK(replays(&self, i));
    }
}

static const char *find_patch(const recording *self) {
    DIR *listing = opendir(test_format("%s/data", self->path));
    REQUIRE(listing);
    const char *found = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strstr(entry->d_name, ".patch"))
            found = test_format("%s/data/%s", self->path, entry->d_name);
    closedir(listing);
    REQUIRE(found);
    return found;
}

TEST(a_damaged_patch_is_refused) {
    enum { HASH = 32, HEADER = 65 };
    const recording self = start_recording("a");
    const float value = 1;
    RUN(kernel_of(&self, "copy"), 1, {.buffer = buffer_of(&self, NULL, MIB)}, BYTES(value));
    const char *path = find_patch(&self);
    size_t size = 0;
    const char *sound = test_defer(free, file_read(path, &size));
    REQUIRE(sound && size > HEADER);
    for (int damage = 0; damage < 4; damage++) {
        char *bytes = memcpy(test_alloc(size), sound, size);
        if (damage == 0) /* it is its own base */
            memcpy(bytes, strrchr(path, '/') + 1, HASH);
        if (damage == 1)
            bytes[2] = '/';
        if (damage == 2) /* it lists pages that it lacks */
            bytes[HEADER - 1] = 1;
        REQUIRE(file_write_atomic(path, bytes, damage == 3 ? HEADER - 1 : size));
        foil_comparison *comparison = NULL;
        CHECK_INT(foil_diff(&(foil_diff_desc){.a = self.path, .b = self.path}, &comparison),
                  FOIL_ERROR_FORMAT);
        CHECK_CONTAINS(foil_last_error(), ".patch is truncated or corrupt");
    }
}
