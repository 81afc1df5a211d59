/* Which bytes of a buffer have been written. launch.h has the rest. */
#ifndef FOIL_RUNTIME_BUFFER_SHADOW_H
#define FOIL_RUNTIME_BUFFER_SHADOW_H

#include "emulator/runtime/worker.h"

enum { SHADOW_WORD_BITS = 64 };

struct emu_shadow {
    atomic_bool is_all_written;
    _Atomic uint64_t written[];
};

static inline bool emu_buffer_is_all_written(const emu_buffer *buffer) {
    return !buffer->shadow || buffer->shadow->is_all_written;
}

/* Bit n is set when byte `offset + n` was never written. `length` is from 1 to 64. */
static inline uint64_t emu_buffer_unwritten(const emu_buffer *buffer, uint64_t offset,
                                            uint64_t length) {
    if (emu_buffer_is_all_written(buffer))
        return 0;
    _Atomic uint64_t *word = &buffer->shadow->written[offset / SHADOW_WORD_BITS];
    const uint64_t first = offset % SHADOW_WORD_BITS;
    uint64_t written = word[0] >> first;
    if (first + length > SHADOW_WORD_BITS)
        written |= word[1] << (SHADOW_WORD_BITS - first);
    return ~written & UINT64_MAX >> (SHADOW_WORD_BITS - length);
}

/* For a SIMD-group's access to a buffer that has a shadow. */
bool emu_buffer_lanes_are_written(const lane_access *access);
void emu_buffer_mark_lanes_written(const lane_access *access);

#endif
