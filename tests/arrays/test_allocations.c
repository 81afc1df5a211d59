/* Counts the allocations of warm array operations, and fails each one of cold ones in turn. */
#include "conformance/harness/release.h"
#include "conformance/harness/test.h"
#include "tests/host/heap.h"

#include <foil/foil.h>

#define OK(call) REQUIRE_MSG((call) == FOIL_OK, "%s failed: %s", #call, foil_last_error())

static foil_device *open_device(void) {
    foil_device *device;
    OK(foil_device_open(
        &(foil_device_desc){.backend = "emulator", .checks = "default", .record = ""}, &device));
    return test_defer(test_close_device, device);
}

/* Gives whether the sum was right. */
static bool run_round(foil_device *device, int round) {
    const int64_t rows = 90 - (round * 7 % 90), columns = 100 - (round * 13 % 100);
    const foil_shape shape = round % 3 ? FOIL_SHAPE(rows, columns) : FOIL_SHAPE(rows * columns);
    FOIL_POOL_SCOPE(pool, device);
    foil_array *a, *b, *c;
    float sum;
    OK(foil_pool_acquire(pool, FOIL_F32, shape, &a));
    OK(foil_pool_acquire(pool, FOIL_F32, shape, &b));
    OK(foil_pool_acquire(pool, FOIL_F32, shape, &c));
    OK(foil_fill(a, FOIL_VALUE(round % 10)));
    OK(foil_fill(b, FOIL_VALUE(0.5)));
    OK(foil_map(c, "a + b", FOIL_INPUTS(a, b)));
    OK(foil_reduce_to_host(FOIL_OP_SUM, c, FOIL_F32, &sum));
    return sum == (double)(rows * columns) * (round % 10 + 0.5);
}

TEST(warm_rounds_allocate_nothing) {
    enum { WARM_UP = 30, ROUNDS = 1000 };
    foil_device *device = open_device();
    /* A kernel that turned hot would be built, which allocates. */
    OK(foil_device_set_option(device, "executor", "interpreter"));
    int right = 0;
    for (int round = 0; round < WARM_UP; round++)
        right += run_round(device, round);
    const int64_t buffers = foil_device_allocation_count(device);
    heap_watch(0);
    for (int round = WARM_UP; round < WARM_UP + ROUNDS; round++)
        right += run_round(device, round);
    CHECK_INT(heap_stop().asked, 0);
    CHECK_INT(foil_device_allocation_count(device) - buffers, 0);
    CHECK_INT(right, WARM_UP + ROUNDS);
}

static foil_status sort_and_print(foil_device *device, char **text) {
    foil_array *a = NULL, *reversed = NULL, *hits = NULL;
    foil_status status =
        foil_array_from_doubles(device, FOIL_F32, FOIL_SHAPE(3), (double[]){2, 0, -1}, &a);
    status = status ? status : foil_array_slice(a, 0, 2, -1, -1, &reversed);
    status = status ? status : foil_array_append(a, reversed);
    status = status ? status : foil_sort(a, a, NULL);
    status = status ? status : foil_findall(a, &hits);
    status = status ? status : foil_array_format(hits, text);
    foil_array_release(a);
    foil_array_release(reversed);
    foil_array_release(hits);
    return status;
}

TEST(a_failed_allocation_is_an_error_and_nothing_worse) {
    foil_device *device = open_device();
    foil_pool *pool;
    char *text = NULL;
    OK(foil_pool_get(device, &pool));
    OK(sort_and_print(device, &text));
    for (int64_t failing = 1, asked = 1; failing <= asked; failing++) {
        foil_free(text);
        text = NULL;
        (void)foil_device_wait(device);
        OK(foil_pool_trim(pool, NULL));
        heap_watch(failing);
        const foil_status status = sort_and_print(device, &text);
        asked = heap_stop().asked;
        if (status == FOIL_OK)
            CHECK_STR(text, "[0 1 4 5]");
        else
            CHECK_INT(status, FOIL_ERROR_MEMORY);
    }
    foil_free(text);
}
