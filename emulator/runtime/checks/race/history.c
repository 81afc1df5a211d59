/* Pages and their planes come from large blocks, which are given back all at once. */
#include "emulator/runtime/checks/race/history.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20, KEPT_BLOCKS = 64, ALIGNMENT = 64 };

struct history_block {
    _Alignas(ALIGNMENT) uint8_t bytes[BLOCK_BYTES];
    history_block *next;
};

static void *take(race_history *history, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!history->current || history->used + size > BLOCK_BYTES) {
        history_block **next = history->current ? &history->current->next : &history->blocks;
        if (!*next && (*next = aligned_alloc(ALIGNMENT, sizeof **next)))
            (*next)->next = NULL;
        if (!*next)
            return NULL;
        history->current = *next;
        history->used = 0;
    }
    history->used += size;
    history->taken += size;
    return history->current->bytes + history->used - size;
}

/* Each new cell has the history of the one that it is part of in `coarser`, which may be NULL. */
static uint32_t *take_planes(race_history *history, size_t planes, unsigned shift,
                             const uint32_t *coarser, unsigned coarser_shift) {
    const size_t count = 2 * planes * (HISTORY_PAGE >> shift);
    uint32_t *words = take(history, count * sizeof *words);
    if (words && !coarser)
        memset(words, 0, count * sizeof *words);
    for (size_t i = 0; words && coarser && i < count; i++)
        words[i] = coarser[i >> (coarser_shift - shift)];
    return words;
}

static bool refine(race_history *history, history_page *page, unsigned shift) {
    history_page finer = *page;
    finer.shift = shift;
    if ((page->write &&
         !(finer.write = take_planes(history, 1, shift, page->write, page->shift))) ||
        (page->shared &&
         !(finer.shared = take_planes(history, SHARED_ACCESSES, shift, page->shared, page->shift))))
        return false;
    *page = finer;
    return true;
}

history_page *history_make_page(race_history *history, uintptr_t number, unsigned shift,
                                bool writes) {
    history_page **slot = (history_page **)table_slot(NULL, &history->pages, number, 0);
    if (slot && !*slot && (*slot = take(history, sizeof **slot)))
        **slot = (history_page){.number = number, .shift = shift};
    history_page *page = slot ? *slot : NULL;
    if (!page || (page->shift > shift && !refine(history, page, shift)))
        return NULL;
    if (writes && !page->write && (page->bytes = take(history, HISTORY_PAGE)))
        page->write = take_planes(history, 1, page->shift, NULL, 0);
    if (!writes && !page->shared)
        page->shared = take_planes(history, SHARED_ACCESSES, page->shift, NULL, 0);
    history->recent[number % RECENT_PAGES] = page;
    return (writes ? page->write : page->shared) ? page : NULL;
}

static void free_blocks(history_block **first) {
    while (*first) {
        history_block *next = (*first)->next;
        free(*first);
        *first = next;
    }
}

void history_clear(race_history *history) {
    if (history->pages.count == 0)
        return;
    memset((void *)history->recent, 0, sizeof history->recent);
    history_block **rest = &history->blocks;
    for (int i = 0; i < KEPT_BLOCKS && *rest; i++)
        rest = &(*rest)->next;
    if (*rest)
        table_free(&history->pages);
    free_blocks(rest);
    table_clear(&history->pages);
    history->current = NULL;
    history->taken = 0;
}

void history_free(race_history *history) {
    free_blocks(&history->blocks);
    table_free(&history->pages);
    memset(history, 0, sizeof *history);
}
