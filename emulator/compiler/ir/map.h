/* A pass's own notes on values or blocks: a table by `id` that starts out all zero, and grows as
 * the pass makes more of them. It lasts until the pass ends, and its entries never move.
 *
 *     IR_MAP(int) uses = IR_NEW_MAP(fn);
 *     IR_AT(uses, value)++;
 */
#ifndef FOIL_IR_MAP_H
#define FOIL_IR_MAP_H

#include "support/arena.h"

enum { IR_MAP_PAGE = 256 };

typedef struct {
    arena *memory;
    char **pages;
    size_t page_count;
} ir_map;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define IR_MAP(type)                                                                               \
    union {                                                                                        \
        ir_map map;                                                                                \
        type *entry; /* only gives IR_AT its type */                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define IR_NEW_MAP(fn)                                                                             \
    {                                                                                              \
        .map = {.memory = &(fn)->scratch }                                                         \
    }
#define IR_AT(notes, item)                                                                         \
    (*(__typeof__((notes).entry))ir_map_entry(&(notes).map, (size_t)(item)->id,                    \
                                              sizeof *(notes).entry))

void ir_map_add_page(ir_map *map, size_t page, size_t entry_size);

static inline void *ir_map_entry(ir_map *map, size_t id, size_t entry_size) {
    const size_t page = id / IR_MAP_PAGE;
    if (page >= map->page_count || !map->pages[page])
        ir_map_add_page(map, page, entry_size);
    return map->pages[page] + id % IR_MAP_PAGE * entry_size;
}

#endif
