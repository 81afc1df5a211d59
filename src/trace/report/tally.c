/* Groups outcomes by a key. A comparison keeps each kernel's name once, so its address is one. */
#include "trace/report/tally.h"

#include "support/grow.h"

#include <stdlib.h>

static int failures_first(const void *a, const void *b) {
    const tally *x = a;
    const tally *y = b;
    if (!x->failures != !y->failures)
        return x->failures ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static void count_outcome(tally *self, const outcome *result, size_t index) {
    self->dispatches++;
    if (outcome_fails(result) && !self->failures++)
        self->first = index;
    if (result->max_ulp > self->max_ulp)
        self->max_ulp = result->max_ulp;
}

static tally_list tally_by(const foil_comparison *comparison, bool by_change, text_buffer *out) {
    tally_list list = {0};
    size_t capacity = 0;
    table positions = {0};
    for (size_t i = 0; i < comparison->outcome_count; i++) {
        const outcome *result = &comparison->outcomes[i];
        const tally fresh = {.kernel = by_change ? NULL : result->kernel,
                             .change = by_change ? result->change : 0,
                             .first = i};
        if (by_change && !result->change)
            continue;
        uint64_t *place =
            table_number_slot(NULL, &positions, (uintptr_t)fresh.kernel, fresh.change);
        if (!place || !GROW(list.items, capacity, list.count + 1)) {
            out->failed = true;
            list.count = 0;
            break;
        }
        if (!*place) {
            list.items[list.count++] = fresh;
            *place = list.count;
        }
        count_outcome(&list.items[*place - 1], result, i);
    }
    table_free(&positions);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, failures_first);
    return list;
}

tally_list tally_kernels(const foil_comparison *comparison, text_buffer *out) {
    return tally_by(comparison, false, out);
}

tally_list tally_changes(const foil_comparison *comparison, text_buffer *out) {
    return tally_by(comparison, true, out);
}

void say_tally(const tally *self, text_buffer *out) {
    text_printf(out, "%zu of %zu dispatch%s differ%s", self->failures, self->dispatches,
                self->dispatches == 1 ? "" : "es",
                self->failures == 1 || self->dispatches == 1 ? "s" : "");
}
