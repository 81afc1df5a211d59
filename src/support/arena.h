/* Memory that is freed all at once. Start from {0}.
 *
 * When memory runs out, an arena that has `exhausted` jumps there, so its users never see NULL. Any
 * other gives NULL and sets `failed`, which a caller that follows no result may check once, at the
 * end. */
#ifndef FOIL_SUPPORT_ARENA_H
#define FOIL_SUPPORT_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct arena_chunk arena_chunk;

typedef struct {
    arena_chunk *chunks;
    char *next;
    size_t left, total;
    jmp_buf *exhausted; /* with this, passing 3 GiB also counts as running out */
    bool failed;
} arena;

/* Zeroed, and aligned for any type. */
void *arena_allocate(arena *memory, size_t size);
void *arena_array(arena *memory, size_t count, size_t size);
#define ARENA_NEW(memory, type, count) ((type *)arena_array(memory, count, sizeof(type)))

/* A copy that is followed by a NUL. */
char *arena_copy(arena *memory, const void *bytes, size_t size);
char *arena_string(arena *memory, const char *string); /* NULL stays NULL */
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Makes room for one more in an array of `count` items that only this function has grown. The macro
 * is for arenas that have `exhausted`. */
void *arena_extend(arena *memory, void *items, size_t count, size_t item_size);
#define ARENA_PUSH(memory, items, count, item)                                                     \
    ((items) = arena_extend(memory, items, count, sizeof *(items)), (items)[(count)++] = (item))

/* Frees everything. The arena may be used again. */
void arena_release(arena *memory);

#endif
