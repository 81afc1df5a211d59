#include "emulator/runtime/race/address_map.h"

#include <stdbool.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 1024 };

/* The key's entry, or the free one where it would go. The capacity must not be 0. */
static address_entry *probe(const address_map *map, uint64_t key) {
    size_t index = key * UINT64_C(0x9e3779b97f4a7c15) >> __builtin_clzll(map->capacity - 1);
    while (map->entries[index].generation == map->generation && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

uint64_t address_map_get(const address_map *map, uint64_t key) {
    if (map->count == 0)
        return 0;
    const address_entry *entry = probe(map, key);
    return entry->generation == map->generation ? entry->value : 0;
}

static bool enlarge(address_map *map) {
    const size_t capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    const address_map larger = {.entries = calloc(capacity, sizeof *larger.entries),
                                .count = map->count,
                                .capacity = capacity,
                                .generation = map->generation ? map->generation : 1};
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].generation == map->generation)
            *probe(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t *address_map_place(address_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity && !enlarge(map))
        return NULL;
    address_entry *entry = probe(map, key);
    if (entry->generation != map->generation) {
        *entry = (address_entry){.key = key, .generation = map->generation};
        map->count++;
    }
    return &entry->value;
}

void address_map_clear(address_map *map) {
    map->count = 0;
    map->generation++;
}

void address_map_free(address_map *map) {
    free(map->entries);
    *map = (address_map){0};
}
