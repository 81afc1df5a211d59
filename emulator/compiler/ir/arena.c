#include "emulator/compiler/ir/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 18 };
static const size_t ARENA_LIMIT = (size_t)3 << 30;

struct arena_chunk {
    arena_chunk *previous;
    uint64_t bytes[];
};

struct table_entry {
    uint64_t key, subkey;
    void *value;
    bool used;
};

void *arena_allocate(arena *memory, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size > memory->left || !memory->next) {
        size_t bytes = size > CHUNK_BYTES ? size : CHUNK_BYTES;
        memory->total += bytes;
        arena_chunk *chunk = memory->total <= ARENA_LIMIT ? calloc(1, sizeof *chunk + bytes) : NULL;
        if (!chunk)
            longjmp(*memory->exhausted, 1);
        chunk->previous = memory->chunks;
        memory->chunks = chunk;
        memory->next = (char *)chunk->bytes;
        memory->left = bytes;
    }
    memory->left -= size;
    memory->next += size;
    return memory->next - size;
}

char *arena_format(arena *memory, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(memory, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(arena *memory) {
    while (memory->chunks) {
        arena_chunk *previous = memory->chunks->previous;
        free(memory->chunks);
        memory->chunks = previous;
    }
}

void *arena_extend(arena *memory, void *items, size_t count, size_t item_size) {
    bool is_full = (count & (count - 1)) == 0;
    if (!is_full)
        return items;
    void *grown = arena_allocate(memory, (count ? 2 * count : 1) * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

static table_entry *probe(const table *map, uint64_t key, uint64_t subkey) {
    uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15U + subkey;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    for (size_t i = hash >> 32;; i++) {
        table_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->used || (entry->key == key && entry->subkey == subkey))
            return entry;
    }
}

static void enlarge(arena *memory, table *map) {
    table old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 64;
    map->entries = ARENA_NEW(memory, table_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *probe(map, old.entries[i].key, old.entries[i].subkey) = old.entries[i];
}

void **table_slot(arena *memory, table *map, uint64_t key, uint64_t subkey) {
    if (3 * map->count >= 2 * map->capacity)
        enlarge(memory, map);
    table_entry *entry = probe(map, key, subkey);
    if (!entry->used) {
        *entry = (table_entry){key, subkey, NULL, true};
        map->count++;
    }
    return &entry->value;
}

void *table_get(const table *map, uint64_t key, uint64_t subkey) {
    return map->capacity ? probe(map, key, subkey)->value : NULL;
}
