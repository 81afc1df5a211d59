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

/* 0 for a key that is absent. */
uint64_t address_map_get(const address_map *map, uint64_t key);

/* Where the key's value is, until the next call. A new one is 0. NULL when memory runs out. */
uint64_t *address_map_place(address_map *map, uint64_t key);

void address_map_clear(address_map *map);
void address_map_free(address_map *map);

#endif
