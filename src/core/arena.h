/* Memory that is freed all at once. Start from {0}. Running out sticks, so a caller that never
 * follows a NULL result may check once, at the end. */
#ifndef FOIL_CORE_ARENA_H
#define FOIL_CORE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    struct core_arena_block *blocks;
    bool failed;
} core_arena;

/* Zeroed, and aligned for any type. */
void *core_arena_alloc(core_arena *arena, size_t count, size_t size);

/* A copy that is followed by a NUL. */
char *core_arena_copy(core_arena *arena, const void *bytes, size_t size);

/* NULL stays NULL. */
char *core_arena_string(core_arena *arena, const char *string);

void core_arena_free(core_arena *arena);

#endif
