/* Asks the system which pages of host memory have been written, by the program or by a kernel.
 *
 * Linux 6.7 and later can say, unless a sandbox forbids userfaultfd. Elsewhere no watch starts, and
 * the caller must assume that anything may have been written. */
#ifndef FOIL_TRACE_PAGE_WATCH_H
#define FOIL_TRACE_PAGE_WATCH_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct page_watch page_watch;

typedef struct {
    int faults, pagemap; /* -1 where the system cannot watch */
    pthread_mutex_t lock;
    page_watch *watches;
} page_watcher;

/* Start from {0}. */
struct page_watch {
    page_watcher *watcher; /* NULL unless it has started */
    uintptr_t memory, first_page, last_page_end, memory_end;
    bool is_foreign;
    page_watch *next;
};

void page_watcher_open(page_watcher *self);
void page_watcher_close(page_watcher *self);

/* Foreign memory is the program's own, and may be a mapping that something else writes through. */
void page_watch_start(page_watch *self, page_watcher *watcher, const void *memory, int64_t length,
                      bool is_foreign);
void page_watch_stop(page_watch *self);

/* Passes on each range that may have been written since the last call. False if it cannot tell. */
typedef void page_visitor(void *context, int64_t offset, int64_t length);
bool page_watch_take(const page_watch *self, page_visitor *visit, void *context);

#endif
