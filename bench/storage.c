/* What the storage modes, wrapping and a warm launch cost the host. */
#include "bench/harness/bench.h"

#include "support/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    foil_storage storage;
    float *values; /* the host's own array */
    int64_t count;
} building;

static void count_up(float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(int32_t)i;
}

static double finish(const building *self, foil_buffer *buffer, double start) {
    OK(foil_buffer_wait(buffer));
    const double seconds = bench_now() - start;
    float tail[16];
    const int64_t first = self->count - FOIL_COUNT(tail);
    OK(foil_buffer_read(buffer, first * 4, tail, sizeof tail, NULL));
    bench_agree(tail, self->values + first, FOIL_COUNT(tail), 0);
    foil_buffer_release(buffer);
    return seconds;
}

static foil_buffer *create(const building *self, const float *data) {
    const foil_buffer_desc desc = {
        .length = self->count * 4, .storage = self->storage, .data = data};
    foil_buffer *buffer = NULL;
    OK(foil_buffer_create(bench_device(), &desc, &buffer));
    return buffer;
}

/* Values go straight into a shared buffer. A private one needs them in an array first. */
static double compute_values(void *context) {
    const building *self = context;
    const double start = bench_now();
    if (self->storage == FOIL_STORAGE_PRIVATE) {
        count_up(self->values, self->count);
        return finish(self, create(self, self->values), start);
    }
    foil_buffer *buffer = create(self, NULL);
    count_up(foil_buffer_contents(buffer), self->count);
    return finish(self, buffer, start);
}

/* One copy into fresh pages against two, so the ratio is a half, give or take the caches. */
static double copy_values(void *context) {
    const building *self = context;
    const double start = bench_now();
    return finish(self, create(self, self->values), start);
}

BENCH(shared_buffer) {
    const int64_t count = (int64_t)(1e7 * bench_scale());
    building shared = {FOIL_STORAGE_SHARED, bench_alloc(count * 4), count};
    building private = {FOIL_STORAGE_PRIVATE, shared.values, count};
    count_up(shared.values, count);
    bench_compare("computing 10^7 floats", (bench_side){"shared", compute_values, &shared},
                  (bench_side){"private", compute_values, &private}, AT_MOST(0.5));
    bench_compare("copying them from an array", (bench_side){"shared", copy_values, &shared},
                  (bench_side){"private", copy_values, &private}, AT_MOST(0.5));
}

static double wrap_memory(void *desc) {
    enum { ROUNDS = 1000 };
    const double start = bench_now();
    for (int i = 0; i < ROUNDS; i++) {
        foil_buffer *buffer = NULL;
        OK(foil_buffer_wrap(bench_device(), desc, &buffer));
        foil_buffer_release(buffer);
    }
    return (bench_now() - start) / ROUNDS;
}

BENCH(wrap) {
    char *memory = bench_alloc((1 << 30) + 4);
    foil_wrap_desc large = {.data = memory + 4, .length = 1 << 30};
    foil_wrap_desc small = {.data = memory + 4, .length = 1 << 10};
    bench_compare("constant time", (bench_side){"1 GiB", wrap_memory, &large},
                  (bench_side){"1 KiB", wrap_memory, &small}, AT_MOST(1.2));
}

/* Only a program that holds Foil's objects itself can tell their allocations from PoCL's. */
BENCH(warm_launch_allocations) {
    const char *command = getenv("FOIL");
    if (!command)
        bench_skip("FOIL does not name the built command");
    const char *program = path_join(path_directory(command), "tests/host/test_allocations");
    const char *output = bench_command((const char *[]){program, "warm_launch", NULL}).output;
    const char *figure = strstr(output, "# ");
    if (!figure)
        bench_fail("no count in: %s", output);
    bench_note("%.*s", (int)strcspn(figure + 2, "\n"), figure + 2);
}
