/* A bit for each byte, set once it is written. The system backs only the pages that change. */
#include "emulator/runtime/buffer_shadow.h"

#include <stdlib.h>

enum { BITS = SHADOW_WORD_BITS };

emu_shadow *emu_shadow_create(uint64_t length) {
    return calloc(1, sizeof(emu_shadow) + (length / BITS + 2) * sizeof(uint64_t));
}

void emu_shadow_destroy(emu_shadow *shadow) {
    free(shadow);
}

static uint64_t low_bits(uint64_t count) {
    return UINT64_MAX >> (BITS - count);
}

/* How much of the range lies in its first word. */
static uint64_t first_run(uint64_t offset, uint64_t length) {
    return BITS - offset % BITS < length ? BITS - offset % BITS : length;
}

static void set_run(emu_shadow *shadow, uint64_t offset, uint64_t run, uint64_t written) {
    _Atomic uint64_t *word = &shadow->written[offset / BITS];
    const uint64_t range = low_bits(run) << offset % BITS;
    const uint64_t wanted = written << offset % BITS & range;
    const uint64_t old = *word & range;
    if (wanted & ~old)
        atomic_fetch_or(word, wanted);
    if (old & ~wanted)
        atomic_fetch_and(word, wanted | ~range);
}

static void set_range(emu_shadow *shadow, uint64_t offset, uint64_t length, uint64_t written) {
    for (uint64_t run = 0; length > 0; offset += run, length -= run) {
        run = first_run(offset, length);
        set_run(shadow, offset, run, written);
    }
}

static void spell_out(const emu_buffer *buffer) {
    if (!buffer->shadow->is_all_written)
        return;
    set_range(buffer->shadow, 0, buffer->length, UINT64_MAX);
    buffer->shadow->is_all_written = false;
}

void emu_buffer_mark_written(const emu_buffer *buffer, uint64_t offset, uint64_t length) {
    if (emu_buffer_is_all_written(buffer))
        return;
    if (length == buffer->length)
        buffer->shadow->is_all_written = true;
    else
        set_range(buffer->shadow, offset, length, UINT64_MAX);
}

void emu_buffer_mark_unwritten(const emu_buffer *buffer, uint64_t offset, uint64_t length) {
    if (!buffer->shadow)
        return;
    if (length == buffer->length)
        buffer->shadow->is_all_written = false;
    spell_out(buffer);
    set_range(buffer->shadow, offset, length, 0);
}

void emu_buffer_mark_copied(const emu_buffer *to, uint64_t to_offset, const emu_buffer *from,
                            uint64_t from_offset, uint64_t length) {
    if (!to->shadow || emu_buffer_is_all_written(from)) {
        emu_buffer_mark_written(to, to_offset, length);
        return;
    }
    spell_out(to);
    const bool backwards = to->shadow == from->shadow && to_offset > from_offset;
    for (uint64_t done = 0, run = 0; done < length; done += run) {
        const uint64_t left = length - done;
        if (backwards) {
            run = (to_offset + left - 1) % BITS + 1;
            run = run < left ? run : left;
        } else {
            run = first_run(to_offset + done, left);
        }
        const uint64_t at = backwards ? left - run : done;
        set_run(to->shadow, to_offset + at, run,
                ~emu_buffer_unwritten(from, from_offset + at, run));
    }
}

/* Takes the lowest of `*lanes`, and those after it whose bytes follow on, and gives their range. */
static uint64_t take_range(const lane_access *access, uint32_t *lanes, uint64_t *length) {
    const int first = __builtin_ctz(*lanes);
    const int count =
        access->pattern == LANES_IN_ORDER ? __builtin_ctzll(~(uint64_t)(*lanes >> first)) : 1;
    *lanes &= access->pattern == LANES_TOGETHER ? 0 : (uint32_t)(UINT64_MAX << (first + count));
    *length = (uint64_t)count * access->size;
    return access->offset + (uint64_t)access->distances[first];
}

bool emu_buffer_lanes_are_written(const lane_access *access) {
    for (uint32_t lanes = access->mask; lanes;) {
        uint64_t length = 0, offset = take_range(access, &lanes, &length);
        for (uint64_t run = 0; length > 0; offset += run, length -= run) {
            run = first_run(offset, length);
            if (emu_buffer_unwritten(access->object->buffer, offset, run))
                return false;
        }
    }
    return true;
}

void emu_buffer_mark_lanes_written(const lane_access *access) {
    for (uint32_t lanes = access->mask; lanes;) {
        uint64_t length = 0;
        const uint64_t offset = take_range(access, &lanes, &length);
        set_range(access->object->buffer->shadow, offset, length, UINT64_MAX);
    }
}
