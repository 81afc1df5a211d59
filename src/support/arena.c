/* An arena hands out the bytes of its newest chunk in order. Chunks grow with the total, so a small
 * arena stays small and a large one seldom calls calloc. */
#include "support/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_CHUNK = 1 << 11, LARGEST_CHUNK = 1 << 18 };
static const size_t jumping_limit = (size_t)3 << 30;

struct arena_chunk {
    arena_chunk *previous;
    alignas(max_align_t) char bytes[];
};

static void *run_out(arena *memory) {
    memory->failed = true;
    if (memory->exhausted)
        longjmp(*memory->exhausted, 1);
    return NULL;
}

static bool add_chunk(arena *memory, size_t needed) {
    size_t bytes = memory->total < LARGEST_CHUNK ? memory->total + SMALLEST_CHUNK : LARGEST_CHUNK;
    if (bytes < needed)
        bytes = needed;
    if (memory->exhausted && memory->total + bytes > jumping_limit)
        return false;
    arena_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        return false;
    chunk->previous = memory->chunks;
    memory->chunks = chunk;
    memory->next = chunk->bytes;
    memory->left = bytes;
    memory->total += bytes;
    return true;
}

void *arena_allocate(arena *memory, size_t size) {
    if (size > SIZE_MAX / 2)
        return run_out(memory);
    size = (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if ((size > memory->left || !memory->next) && !add_chunk(memory, size))
        return run_out(memory);
    memory->left -= size;
    memory->next += size;
    return memory->next - size;
}

void *arena_array(arena *memory, size_t count, size_t size) {
    size_t bytes = 0;
    return arena_allocate(memory, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

char *arena_copy(arena *memory, const void *bytes, size_t size) {
    char *copy = arena_allocate(memory, size + 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(arena *memory, const char *string) {
    return string ? arena_copy(memory, string, strlen(string)) : NULL;
}

char *arena_format(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(memory, size);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_extend(arena *memory, void *items, size_t count, size_t item_size) {
    const bool is_full = (count & (count - 1)) == 0;
    if (!is_full)
        return items;
    void *grown = arena_array(memory, count ? 2 * count : 1, item_size);
    return grown && count ? memcpy(grown, items, count * item_size) : grown;
}

void arena_release(arena *memory) {
    while (memory->chunks) {
        arena_chunk *previous = memory->chunks->previous;
        free(memory->chunks);
        memory->chunks = previous;
    }
    *memory = (arena){.exhausted = memory->exhausted};
}
