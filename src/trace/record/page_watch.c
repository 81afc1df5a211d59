/* A userfaultfd in its asynchronous mode write-protects the pages. The system itself lifts that at
 * the first write, so the program sees no signal and its system calls still work. The PAGEMAP_SCAN
 * request then lists the unprotected pages and protects them again, in one step. */
#include "trace/record/page_watch.h"

#ifdef __linux__

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux's interface, under names of our own, since distributions' headers lag their kernels. */
enum { USER_MODE_ONLY = 1, FEATURE_WP_UNPOPULATED = 1 << 13, FEATURE_WP_ASYNC = 1 << 15 };
enum { SCAN_PROTECT = 1 << 0, SCAN_ONLY_WATCHED = 1 << 1 };
enum { CATEGORY_WRITTEN = 1 << 1, CATEGORY_FILE = 1 << 2 };

typedef struct {
    uint64_t start, end, categories;
} scan_region;

typedef struct {
    uint64_t size, flags, start, end, walk_end, regions, region_count, max_pages;
    uint64_t inverted, all_of, any_of, returned;
} scan_request;

#define SCAN_PAGEMAP _IOWR('f', 16, scan_request)

enum { REGIONS_AT_ONCE = 64 };

void page_watcher_open(page_watcher *self) {
    *self = (page_watcher){.faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY),
                           .pagemap = -1,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    struct uffdio_api wanted = {.api = UFFD_API,
                                .features = FEATURE_WP_UNPOPULATED | FEATURE_WP_ASYNC};
    if (self->faults >= 0 && ioctl(self->faults, UFFDIO_API, &wanted) == 0)
        self->pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

void page_watcher_close(page_watcher *self) {
    if (self->faults >= 0)
        close(self->faults);
    if (self->pagemap >= 0)
        close(self->pagemap);
    pthread_mutex_destroy(&self->lock);
}

static struct uffdio_range pages_of(const page_watch *self) {
    return (struct uffdio_range){self->first_page, self->last_page_end - self->first_page};
}

/* Two watches of one page would each take writes that the other must see. */
static bool overlaps_another(const page_watch *self, const page_watcher *watcher) {
    for (const page_watch *other = watcher->watches; other; other = other->next)
        if (other->first_page < self->last_page_end && self->first_page < other->last_page_end)
            return true;
    return false;
}

void page_watch_start(page_watch *self, page_watcher *watcher, const void *memory, int64_t length,
                      bool is_foreign) {
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t start = (uintptr_t)memory;
    const uintptr_t end = start + (uintptr_t)length;
    *self = (page_watch){.memory = start,
                         .first_page = (start + page - 1) / page * page,
                         .last_page_end = end / page * page,
                         .memory_end = end,
                         .is_foreign = is_foreign};
    if (watcher->pagemap < 0 || self->first_page >= self->last_page_end)
        return;
    struct uffdio_register request = {.range = pages_of(self), .mode = UFFDIO_REGISTER_MODE_WP};
    pthread_mutex_lock(&watcher->lock);
    if (!overlaps_another(self, watcher) &&
        ioctl(watcher->faults, UFFDIO_REGISTER, &request) == 0) {
        self->watcher = watcher;
        self->next = watcher->watches;
        watcher->watches = self;
    }
    pthread_mutex_unlock(&watcher->lock);
}

void page_watch_stop(page_watch *self) {
    page_watcher *watcher = self->watcher;
    if (!watcher)
        return;
    struct uffdio_range range = pages_of(self);
    pthread_mutex_lock(&watcher->lock);
    ioctl(watcher->faults, UFFDIO_UNREGISTER, &range);
    page_watch **link = &watcher->watches;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    pthread_mutex_unlock(&watcher->lock);
    self->watcher = NULL;
}

bool page_watch_take(const page_watch *self, page_visitor *visit, void *context) {
    if (!self->watcher)
        return false;
    scan_region regions[REGIONS_AT_ONCE];
    /* A page of a file or of shared memory can change through another mapping, unseen. */
    scan_request request = {.size = sizeof request,
                            .flags = SCAN_PROTECT | SCAN_ONLY_WATCHED,
                            .start = self->first_page,
                            .end = self->last_page_end,
                            .regions = (uintptr_t)regions,
                            .region_count = REGIONS_AT_ONCE,
                            .all_of = self->is_foreign ? 0 : CATEGORY_WRITTEN,
                            .any_of = self->is_foreign ? CATEGORY_WRITTEN | CATEGORY_FILE : 0,
                            .returned = CATEGORY_WRITTEN};
    for (; request.start < request.end; request.start = request.walk_end) {
        const int count = ioctl(self->watcher->pagemap, SCAN_PAGEMAP, &request);
        if (count < 0)
            return false;
        for (int i = 0; i < count; i++)
            visit(context, (int64_t)(regions[i].start - self->memory),
                  (int64_t)(regions[i].end - regions[i].start));
    }
    /* The pages at either end also hold other things, and are not watched. */
    visit(context, 0, (int64_t)(self->first_page - self->memory));
    visit(context, (int64_t)(self->last_page_end - self->memory),
          (int64_t)(self->memory_end - self->last_page_end));
    return true;
}

#else

void page_watcher_open(page_watcher *self) {
    *self = (page_watcher){.faults = -1, .pagemap = -1};
}

void page_watcher_close(page_watcher *self) {
    (void)self;
}

void page_watch_start(page_watch *self, page_watcher *watcher, const void *memory, int64_t length,
                      bool is_foreign) {
    (void)self, (void)watcher, (void)memory, (void)length, (void)is_foreign;
}

void page_watch_stop(page_watch *self) {
    (void)self;
}

bool page_watch_take(const page_watch *self, page_visitor *visit, void *context) {
    (void)self, (void)visit, (void)context;
    return false;
}

#endif
