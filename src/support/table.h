/* A hash table from pairs of words to pointers or numbers. Start from {0}.
 *
 * Its entries live in an arena, or on the heap if every call passes NULL for one. */
#ifndef FOIL_SUPPORT_TABLE_H
#define FOIL_SUPPORT_TABLE_H

#include "support/arena.h"

typedef struct table_entry table_entry;

typedef struct {
    table_entry *entries;
    size_t capacity, count;
    uint64_t generation;
} table;

/* Where the key's value is, until the next such call. A new one is NULL, or 0. The result is NULL
 * when memory runs out. */
void **table_slot(arena *memory, table *map, uint64_t key, uint64_t subkey);
uint64_t *table_number_slot(arena *memory, table *map, uint64_t key, uint64_t subkey);

/* NULL, or 0, for a key that is absent. */
void *table_get(const table *map, uint64_t key, uint64_t subkey);
uint64_t table_get_number(const table *map, uint64_t key, uint64_t subkey);

/* Empties it in constant time, and keeps its memory. */
void table_clear(table *map);

/* For a table on the heap. */
void table_free(table *map);

#endif
