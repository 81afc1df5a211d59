/* Finds the words that point into a dispatch's buffers, and keeps their places as strided runs. */
#include "trace/format/pointers.h"

#include "support/grow.h"
#include "trace/format/format.h"

#include <stdlib.h>
#include <string.h>

size_t pointer_buffer(uint64_t stored) {
    return (size_t)(stored >> TRACE_POINTER_SHIFT) - 1;
}

int64_t pointer_offset(uint64_t stored) {
    return (int64_t)(stored & (((uint64_t)1 << TRACE_POINTER_SHIFT) - 1));
}

static int by_address(const void *a, const void *b) {
    const uint64_t left = ((const pointer_target *)a)->address;
    const uint64_t right = ((const pointer_target *)b)->address;
    return (left > right) - (left < right);
}

void pointer_targets_sort(pointer_target *targets, size_t count) {
    qsort(targets, count, sizeof *targets, by_address);
}

/* A pointer just past a buffer's end counts, unless another buffer starts there. */
static const pointer_target *find_target(uint64_t word, const pointer_target *targets,
                                         size_t count) {
    while (count > 1) {
        const size_t half = count / 2;
        const bool upper = targets[half].address <= word;
        targets += upper ? half : 0;
        count = upper ? count - half : half;
    }
    return word - targets->address <= (uint64_t)targets->length ? targets : NULL;
}

static bool note_place(contents *into, int64_t place) {
    if (into->pointer_count) {
        pointer_run *last = &into->pointers[into->pointer_count - 1];
        if (last->count == 1)
            last->stride = place - last->at;
        if (place == last->at + (last->count * last->stride)) {
            last->count++;
            return true;
        }
    }
    if (!GROW(into->pointers, into->pointer_capacity, into->pointer_count + 1))
        return false;
    into->pointers[into->pointer_count++] = (pointer_run){place, 1, 8};
    return true;
}

foil_status pointers_capture(uint8_t *bytes, int64_t offset, int64_t size,
                             const pointer_target *targets, size_t target_count, contents *into) {
    for (int64_t at = 0; target_count && at + 8 <= size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, sizeof word);
        const pointer_target *target = word ? find_target(word, targets, target_count) : NULL;
        if (!target)
            continue;
        word = (uint64_t)(target->buffer + 1) << TRACE_POINTER_SHIFT | (word - target->address);
        memcpy(bytes + at, &word, sizeof word);
        if (!note_place(into, offset + at))
            return core_out_of_memory();
    }
    return FOIL_OK;
}

foil_status pointers_relocate(uint8_t *bytes, const contents *of, const uint64_t *addresses,
                              size_t buffer_count) {
    for (size_t i = 0; i < of->pointer_count; i++) {
        const pointer_run *run = &of->pointers[i];
        for (int64_t k = 0; k < run->count; k++) {
            uint8_t *place = bytes + run->at + (k * run->stride);
            uint64_t word = 0;
            memcpy(&word, place, sizeof word);
            if (pointer_buffer(word) >= buffer_count)
                return core_fail(FOIL_ERROR_FORMAT, "a pointer names a buffer that is not there");
            word = addresses[pointer_buffer(word)] + (uint64_t)pointer_offset(word);
            memcpy(place, &word, sizeof word);
        }
    }
    return FOIL_OK;
}

static int against_run(const void *key, const void *element) {
    const int64_t place = *(const int64_t *)key;
    const pointer_run *run = element;
    return (place > run->at + ((run->count - 1) * run->stride)) - (place < run->at);
}

bool pointers_include(const contents *of, int64_t place) {
    if (!of->pointer_count)
        return false;
    const pointer_run *run =
        bsearch(&place, of->pointers, of->pointer_count, sizeof *run, against_run);
    return run && (place - run->at) % run->stride == 0;
}

int64_t pointers_end(const contents *of) {
    if (!of->pointer_count)
        return 0;
    const pointer_run *last = &of->pointers[of->pointer_count - 1];
    return last->at + ((last->count - 1) * last->stride) + (int64_t)sizeof(uint64_t);
}
