#include "tests/arrays/rounds.h"

#include "conformance/harness/release.h"
#include "conformance/harness/test.h"
#include "tests/host/heap.h"

static int64_t waits, buffers;

#define COUNTED(name, parameters, arguments)                                                       \
    foil_status __real_##name parameters;                                                          \
    foil_status __wrap_##name parameters;                                                          \
    foil_status __wrap_##name parameters {                                                         \
        waits++;                                                                                   \
        return __real_##name arguments;                                                            \
    }

COUNTED(foil_buffer_read,
        (foil_buffer * from, int64_t offset, void *data, int64_t length, foil_queue *queue),
        (from, offset, data, length, queue))
COUNTED(foil_buffer_write,
        (foil_buffer * to, int64_t offset, const void *data, int64_t length, foil_queue *queue),
        (to, offset, data, length, queue))
COUNTED(foil_buffer_map, (foil_buffer * buffer, void **data), (buffer, data))
COUNTED(foil_buffer_wait, (foil_buffer * buffer), (buffer))
COUNTED(foil_device_wait, (foil_device * device), (device))

foil_device *rounds_open_device(void) {
    const foil_option executor = {"executor", "interpreter"};
    const foil_device_desc desc = {.backend = "emulator",
                                   .checks = "default",
                                   .record = "",
                                   .options = &executor,
                                   .option_count = 1};
    foil_device *device;
    REQUIRE_MSG(foil_device_open(&desc, &device) == FOIL_OK, "%s", foil_last_error());
    return test_defer(test_close_device, device);
}

void rounds_begin(foil_device *device) {
    waits = 0;
    buffers = foil_device_allocation_count(device);
    heap_watch(0);
}

void rounds_end(foil_device *device, int rounds) {
    CHECK_INT(heap_stop().asked, 0);
    CHECK_INT(foil_device_allocation_count(device), buffers);
    CHECK_INT(waits, rounds);
}
