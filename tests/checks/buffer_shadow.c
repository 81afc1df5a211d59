/* A buffer's shadow, against an array with a flag for each byte. */
#include "emulator/runtime/buffer_shadow.h"

#include "conformance/harness/test.h"

#include <string.h>

enum { LENGTH = 333, ROUNDS = 5000 };

static uint64_t below(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

static void destroy(void *shadow) {
    emu_shadow_destroy(shadow);
}

static bool agrees(const emu_buffer *buffer, const bool *unwritten) {
    const uint64_t run = 1 + below(64);
    for (uint64_t first = 0; first + run <= LENGTH; first++) {
        uint64_t expected = 0;
        for (uint64_t i = 0; i < run; i++)
            expected |= (uint64_t)unwritten[first + i] << i;
        if (emu_buffer_unwritten(buffer, first, run) != expected)
            return false;
    }
    return true;
}

TEST(marks_and_overlapping_copies_match_a_plain_array) {
    emu_buffer buffers[2];
    bool unwritten[2][LENGTH];
    for (int i = 0; i < 2; i++)
        buffers[i] = (emu_buffer){.length = LENGTH,
                                  .shadow = test_defer(destroy, emu_shadow_create(LENGTH))};
    memset(unwritten, true, sizeof unwritten);
    for (int round = 0; round < ROUNDS; round++) {
        const uint64_t length = below(20) == 0 ? LENGTH : 1 + below(150);
        const uint64_t to = below(2);
        const uint64_t from = below(2);
        const uint64_t to_offset = below(LENGTH - length + 1);
        const uint64_t from_offset = below(LENGTH - length + 1);
        const uint64_t action = below(4);
        if (action == 0)
            emu_buffer_mark_written(&buffers[to], to_offset, length);
        else if (action == 1)
            emu_buffer_mark_unwritten(&buffers[to], to_offset, length);
        else
            emu_buffer_mark_copied(&buffers[to], to_offset, &buffers[from], from_offset, length);
        if (action < 2)
            memset(unwritten[to] + to_offset, action == 1, length);
        else
            memmove(unwritten[to] + to_offset, unwritten[from] + from_offset, length);
        REQUIRE_MSG(agrees(&buffers[to], unwritten[to]), "round %d", round);
    }
}
