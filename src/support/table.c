/* Open addressing with linear probing. An entry counts only if it has the table's generation, so
 * raising that empties the table. */
#include "support/table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

struct table_entry {
    uint64_t key, subkey, generation;
    union {
        void *pointer;
        uint64_t number;
    };
};

/* The key's entry, or the free one where it would go. */
static table_entry *probe(const table *map, uint64_t key, uint64_t subkey) {
    uint64_t hash = (key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) + subkey;
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    for (size_t i = hash >> 32;; i++) {
        table_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (entry->generation != map->generation || (entry->key == key && entry->subkey == subkey))
            return entry;
    }
}

static bool enlarge(arena *memory, table *map) {
    /* An arena keeps the old entries too, so there the table grows less often. */
    const size_t capacity = map->capacity ? map->capacity * (memory ? 4 : 2) : FIRST_CAPACITY;
    const table larger = {.entries = memory ? ARENA_NEW(memory, table_entry, capacity)
                                            : calloc(capacity, sizeof(table_entry)),
                          .capacity = capacity,
                          .count = map->count,
                          .generation = map->generation ? map->generation : 1};
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].generation == map->generation)
            *probe(&larger, map->entries[i].key, map->entries[i].subkey) = map->entries[i];
    if (!memory)
        free(map->entries);
    *map = larger;
    return true;
}

static table_entry *place(arena *memory, table *map, uint64_t key, uint64_t subkey) {
    if (3 * map->count >= 2 * map->capacity && !enlarge(memory, map))
        return NULL;
    table_entry *entry = probe(map, key, subkey);
    if (entry->generation != map->generation) {
        *entry = (table_entry){.key = key, .subkey = subkey, .generation = map->generation};
        map->count++;
    }
    return entry;
}

static const table_entry *find(const table *map, uint64_t key, uint64_t subkey) {
    static const table_entry absent;
    const table_entry *entry = map->count ? probe(map, key, subkey) : &absent;
    return entry->generation == map->generation ? entry : &absent;
}

void **table_slot(arena *memory, table *map, uint64_t key, uint64_t subkey) {
    table_entry *entry = place(memory, map, key, subkey);
    return entry ? &entry->pointer : NULL;
}

uint64_t *table_number_slot(arena *memory, table *map, uint64_t key, uint64_t subkey) {
    table_entry *entry = place(memory, map, key, subkey);
    return entry ? &entry->number : NULL;
}

void *table_get(const table *map, uint64_t key, uint64_t subkey) {
    return find(map, key, subkey)->pointer;
}

uint64_t table_get_number(const table *map, uint64_t key, uint64_t subkey) {
    return find(map, key, subkey)->number;
}

void table_clear(table *map) {
    map->count = 0;
    map->generation++;
}

void table_free(table *map) {
    free(map->entries);
    *map = (table){0};
}
