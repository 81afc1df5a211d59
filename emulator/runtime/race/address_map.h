/* A hash table from integers to integers, which empties in constant time. Start from {0}. */
#ifndef FOIL_RACE_ADDRESS_MAP_H
#define FOIL_RACE_ADDRESS_MAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key, value, generation;
} address_entry;

typedef struct {
    address_entry *entries;
    size_t count, capacity;
    uint64_t generation; /* entries of any other are free */
} address_map;

/* The key's entry, or the free one where it would go. The capacity must not be 0. */
static inline address_entry *address_map_probe(const address_map *map, uint64_t key) {
    size_t index = key * UINT64_C(0x9e3779b97f4a7c15) >> __builtin_clzll(map->capacity - 1);
    while (map->entries[index].generation == map->generation && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

/* 0 for a key that is absent. */
static inline uint64_t address_map_get(const address_map *map, uint64_t key) {
    if (map->count == 0)
        return 0;
    const address_entry *entry = address_map_probe(map, key);
    return entry->generation == map->generation ? entry->value : 0;
}

/* Where the key's value is, until the next call. A new one is 0. NULL when memory runs out. */
uint64_t *address_map_place(address_map *map, uint64_t key);

void address_map_clear(address_map *map);
void address_map_free(address_map *map);

#endif
