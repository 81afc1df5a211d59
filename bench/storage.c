/* What the storage modes, wrapping and a warm launch cost the host. */
#include "bench/harness/bench.h"

#include "support/path.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    foil_storage storage;
    const float *values;
    int64_t count;
} upload;

static double build_buffer(void *context) {
    const upload *self = context;
    const foil_buffer_desc desc = {
        .length = self->count * 4, .storage = self->storage, .data = self->values};
    foil_buffer *buffer = NULL;
    const double start = bench_now();
    OK(foil_buffer_create(bench_device(), &desc, &buffer));
    OK(foil_buffer_wait(buffer));
    const double seconds = bench_now() - start;
    float tail[16];
    OK(foil_buffer_read(buffer, desc.length - (int64_t)sizeof tail, tail, sizeof tail, NULL));
    bench_agree(tail, self->values + self->count - FOIL_COUNT(tail), FOIL_COUNT(tail), 0);
    foil_buffer_release(buffer);
    return seconds;
}

BENCH(shared_upload) {
    const int64_t count = (int64_t)(1e7 * bench_scale());
    const float *values = bench_random(count, 1);
    bench_compare(
        "10^7 floats",
        (bench_side){"shared", build_buffer, &(upload){FOIL_STORAGE_SHARED, values, count}},
        (bench_side){"private", build_buffer, &(upload){FOIL_STORAGE_PRIVATE, values, count}},
        AT_MOST(0.5));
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
