/* The accesses that `race` remembers for each piece of memory: the last plain write and its bytes,
 * and a sample of the reads and atomics. Only pages that a kernel touches have a history, and its
 * cells are as coarse as the accesses to that page allow. Each field is an array over the page's
 * cells, so that a SIMD-group's neighbouring accesses are checked as vectors. */
#ifndef FOIL_RACE_HISTORY_H
#define FOIL_RACE_HISTORY_H

#include "support/table.h"

enum { HISTORY_PAGE = 1024, COARSEST_CELL_SHIFT = 4, SHARED_ACCESSES = 3, RECENT_PAGES = 256 };

typedef enum { ACCESS_READ, ACCESS_ATOMIC_READ, ACCESS_ATOMIC_WRITE, ACCESS_WRITE } access_kind;

/* All zeros is no access. */
typedef struct {
    uint32_t time; /* also tells the threadgroup and the dispatch */
    uint32_t who;  /* the thread in the low bits, then the kind, then the site or 0 */
} past_access;

enum { WHO_KIND_SHIFT = 14, WHO_SITE_SHIFT = 16, WHO_THREAD = (1 << WHO_KIND_SHIFT) - 1 };

static inline uint32_t past_who(uint32_t thread, access_kind kind, uint16_t site) {
    return thread | (uint32_t)kind << WHO_KIND_SHIFT | (uint32_t)site << WHO_SITE_SHIFT;
}

static inline uint32_t past_thread(past_access past) {
    return past.who & WHO_THREAD;
}

static inline access_kind past_kind(past_access past) {
    return (access_kind)(past.who >> WHO_KIND_SHIFT & 3);
}

static inline uint32_t past_site(past_access past) {
    return past.who >> WHO_SITE_SHIFT;
}

/* A plane is one access for each cell: all their times, and then each one's `who`. */
typedef struct {
    uintptr_t number;
    unsigned shift;   /* of the size of a cell */
    uint32_t *write;  /* a plane; NULL, with `bytes`, until the page is written */
    uint32_t *shared; /* SHARED_ACCESSES planes; NULL until the page has such an access */
    uint8_t *bytes;
} history_page;

static inline size_t history_cells(const history_page *page) {
    return HISTORY_PAGE >> page->shift;
}

static inline uint32_t *history_shared(const history_page *page, int which) {
    return page->shared + (size_t)which * 2 * history_cells(page);
}

static inline past_access history_get(const history_page *page, const uint32_t *plane,
                                      size_t cell) {
    return (past_access){plane[cell], plane[history_cells(page) + cell]};
}

static inline void history_set(const history_page *page, uint32_t *plane, size_t cell,
                               past_access access) {
    plane[cell] = access.time;
    plane[history_cells(page) + cell] = access.who;
}

typedef struct history_block history_block;

typedef struct {
    table pages;
    history_page *recent[RECENT_PAGES];
    history_block *blocks, *current;
    size_t used;  /* bytes of the current block */
    size_t taken; /* bytes of all blocks, since the last clearing */
} race_history;

history_page *history_make_page(race_history *history, uintptr_t number, unsigned shift,
                                bool writes);

/* The page with `address`, made ready for an access of `size` bytes there: its cells are fine
 * enough, and it has the planes that the access changes. NULL when memory runs out. */
static inline history_page *history_page_for(race_history *history, uintptr_t address,
                                             uintptr_t size, bool writes) {
    const unsigned shift = (unsigned)__builtin_ctzll(address | size | 1U << COARSEST_CELL_SHIFT);
    history_page *page = history->recent[address / HISTORY_PAGE % RECENT_PAGES];
    if (page && page->number == address / HISTORY_PAGE && page->shift <= shift &&
        (writes ? page->write : page->shared))
        return page;
    return history_make_page(history, address / HISTORY_PAGE, shift, writes);
}

/* Keeps some memory, so that the next dispatch need not fault it in. */
void history_clear(race_history *history);
void history_free(race_history *history);

#endif
