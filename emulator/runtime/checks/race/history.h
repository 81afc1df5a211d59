/* The accesses that `race` remembers for each piece of memory. Only pages that a kernel touches
 * have a history, and its cells are as coarse as the accesses to that page allow. */
#ifndef FOIL_RACE_HISTORY_H
#define FOIL_RACE_HISTORY_H

#include "support/table.h"

enum { HISTORY_PAGE = 256, COARSEST_CELL_SHIFT = 4, SHARED_ACCESSES = 3, RECENT_PAGES = 1024 };

typedef enum { ACCESS_READ, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE, ACCESS_WRITE } access_kind;

typedef struct {
    uint32_t time; /* also tells the threadgroup and the dispatch */
    uint16_t thread : 14, kind : 2;
    uint16_t site; /* 0 when its number does not fit */
} past_access;

typedef struct {
    past_access write;                   /* the last plain one */
    past_access shared[SHARED_ACCESSES]; /* a sample of the reads and atomics */
} history_cell;

typedef struct history_block history_block;

typedef struct {
    table pages; /* to the address of the cells, plus the shift of their size */
    struct {
        uint64_t key; /* history_key */
        history_cell *cells;
    } recent[RECENT_PAGES];
    history_block *blocks, *current;
    size_t used;  /* cells of the current block */
    size_t taken; /* cells of all blocks, since the last clearing */
} race_history;

/* The cell that starts at `address`, followed by those for the rest of its page. `shift` gives the
 * largest size that will do, and takes the cells' own. NULL when memory runs out. A new cell may
 * hold accesses from before the last clearing, so the caller must ignore old times. */
history_cell *history_cells(race_history *history, uintptr_t address, unsigned *shift);

static inline uint64_t history_key(uintptr_t address, unsigned shift) {
    return address / HISTORY_PAGE * HISTORY_PAGE + shift;
}

/* The same, but NULL unless that lately gave cells of this size for the page. */
static inline history_cell *history_find(const race_history *history, uintptr_t address,
                                         unsigned shift) {
    const size_t slot = address / HISTORY_PAGE % RECENT_PAGES;
    if (history->recent[slot].key != history_key(address, shift))
        return NULL;
    return history->recent[slot].cells + (address % HISTORY_PAGE >> shift);
}

/* Keeps a little memory, so that small dispatches allocate nothing. */
void history_clear(race_history *history);
void history_free(race_history *history);

#endif
