/* Memory that lives as long as one translation, and a hash table in it. */
#ifndef FOIL_IR_ARENA_H
#define FOIL_IR_ARENA_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

typedef struct arena_chunk arena_chunk;

typedef struct {
    arena_chunk *chunks;
    char *next;
    size_t left, total;
    jmp_buf *exhausted; /* taken when memory runs out, or the arena passes its limit */
} arena;

/* Zeroed, and never NULL. */
void *arena_allocate(arena *memory, size_t size);
#define ARENA_NEW(memory, type, count) ((type *)arena_allocate(memory, sizeof(type) * (count)))

char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_release(arena *memory);

/* Makes room for one more in an array of `count` items that only this function has grown. */
void *arena_extend(arena *memory, void *items, size_t count, size_t item_size);
#define ARENA_PUSH(memory, items, count, item)                                                     \
    ((items) = arena_extend(memory, items, count, sizeof *(items)), (items)[(count)++] = (item))

typedef struct table_entry table_entry;

/* Maps pairs of words to pointers. Start from {0}. */
typedef struct {
    table_entry *entries;
    size_t capacity, count;
} table;

/* The key's value, which starts as NULL. The address is good until the next call. */
void **table_slot(arena *memory, table *map, uint64_t key, uint64_t subkey);
void *table_get(const table *map, uint64_t key, uint64_t subkey);

#endif
