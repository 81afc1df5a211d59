#include "core/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 2048 };

typedef struct core_arena_block {
    struct core_arena_block *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
} block;

void *core_arena_alloc(core_arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) {
        arena->failed = true;
        return NULL;
    }
    const size_t needed = (count * size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    block *last = arena->blocks;
    if (!last || last->size - last->used < needed) {
        const size_t room = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
        last = calloc(1, sizeof *last + room);
        if (!last) {
            arena->failed = true;
            return NULL;
        }
        last->next = arena->blocks;
        last->size = room;
        arena->blocks = last;
    }
    last->used += needed;
    return last->bytes + last->used - needed;
}

char *core_arena_copy(core_arena *arena, const void *bytes, size_t size) {
    char *copy = core_arena_alloc(arena, size + 1, 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

char *core_arena_string(core_arena *arena, const char *string) {
    return string ? core_arena_copy(arena, string, strlen(string)) : NULL;
}

void core_arena_free(core_arena *arena) {
    for (block *each = arena->blocks, *next = NULL; each; each = next) {
        next = each->next;
        free(each);
    }
    *arena = (core_arena){0};
}
