#include "emulator/runtime/checks/race/history.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_CELLS = 1 << 15, KEPT_BLOCKS = 16 };

struct history_block {
    history_block *next;
    history_cell cells[BLOCK_CELLS];
};

static history_cell *take_cells(race_history *history, size_t count) {
    if (!history->current || history->used + count > BLOCK_CELLS) {
        history_block **next = history->current ? &history->current->next : &history->blocks;
        if (!*next && !(*next = calloc(1, sizeof **next)))
            return NULL;
        history->current = *next;
        history->used = 0;
    }
    history->used += count;
    history->taken += count;
    return history->current->cells + history->used - count;
}

history_cell *history_cells(race_history *history, uintptr_t address, unsigned *shift) {
    uint64_t *page = table_number_slot(NULL, &history->pages, address / HISTORY_PAGE, 0);
    if (!page)
        return NULL;
    const unsigned old_shift = *page % sizeof(uint64_t);
    history_cell *old = (history_cell *)(uintptr_t)(*page - old_shift);
    history_cell *cells = old;
    if (old && old_shift <= *shift) {
        *shift = old_shift;
    } else {
        const size_t count = HISTORY_PAGE >> *shift;
        if (!(cells = take_cells(history, count)))
            return NULL;
        for (size_t i = 0; old && i < count; i++)
            cells[i] = old[i >> (old_shift - *shift)];
        *page = (uintptr_t)cells + *shift;
    }
    const size_t slot = address / HISTORY_PAGE % RECENT_PAGES;
    history->recent[slot].key = history_key(address, *shift);
    history->recent[slot].cells = cells;
    return cells + (address % HISTORY_PAGE >> *shift);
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
    memset(history->recent, 0, sizeof history->recent);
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
