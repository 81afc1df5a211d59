/* Many programs never release a pipeline, and some never exit properly. So heat is saved as it
 * grows, each time by a half, which takes few writes and loses at most a third. Processes that run
 * at once overwrite one another's, which only delays a build. */
#include "emulator/device/heat.h"

#include "emulator/device/cache/cache.h"

#include <stdlib.h>

/* With less than this in a run, loading machine code would cost about as much as it saves. */
static const uint64_t least_worth_saving = 2000000;

void heat_load(heat *self, hash128 variant) {
    self->key = variant;
    hash_add_string(&self->key, "heat");
    size_t size = 0;
    uint64_t *stored = cache_read(self->key, &size);
    if (stored && size == sizeof(uint64_t))
        self->earlier = *stored;
    free(stored);
}

static void save(const heat *self, uint64_t total) {
    cache_write(self->key, &total, sizeof total);
}

uint64_t heat_add(heat *self, uint64_t nanoseconds) {
    const uint64_t own = self->own += nanoseconds;
    uint64_t saved = self->saved;
    if (own >= saved + (saved / 2) + least_worth_saving &&
        atomic_compare_exchange_strong(&self->saved, &saved, own))
        save(self, self->earlier + own);
    return own;
}

uint64_t heat_take_earlier(heat *self) {
    save(self, 0);
    return atomic_exchange(&self->earlier, 0);
}
