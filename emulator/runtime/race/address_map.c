#include "emulator/runtime/race/address_map.h"

#include <stdbool.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 1024 };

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
            *address_map_probe(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t *address_map_place(address_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity && !enlarge(map))
        return NULL;
    address_entry *entry = address_map_probe(map, key);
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
