#include "coverage/summary.h"

#include "support/grow.h"
#include "support/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BRANCHES = 5 }; /* of one kernel */

bool summary_add(json_t *total, json_t *part) {
    const char *key = NULL;
    json_t *value = NULL;
    bool is_whole = true;
    json_object_foreach(part, key, value) {
        json_t *known = json_object_get(total, key);
        const uint64_t sum =
            (uint64_t)json_integer_value(known) + (uint64_t)json_integer_value(value);
        if (json_is_object(known))
            is_whole &= summary_add(known, value);
        else if (known)
            json_integer_set(known, (json_int_t)sum);
        else
            is_whole &= json_object_set(total, key, value) == 0;
    }
    return is_whole;
}

/* A kernel, an object or a branch. The heaviest come first. */
typedef struct {
    const char *place, *name;
    json_t *counts;
    uint64_t weight;
} row;

typedef struct {
    row *items;
    size_t count, capacity;
} rows;

typedef struct {
    text_buffer *text;
    const char *directory;
} writer;

static uint64_t count_at(const json_t *counts, const char *key) {
    return (uint64_t)json_integer_at(counts, key);
}

static uint64_t bytes_moved(json_t *object) {
    return count_at(object, "read") + count_at(object, "written");
}

static uint64_t device_bytes(json_t *kernel) {
    const char *name = NULL;
    json_t *object = NULL;
    uint64_t total = 0;
    json_object_foreach(json_object_get(kernel, "device"), name, object) {
        total += bytes_moved(object);
    }
    return total;
}

static uint64_t splits(json_t *branch) {
    return count_at(branch, "splits");
}

static void add_rows(const writer *self, rows *list, const char *place, json_t *all,
                     uint64_t (*weigh)(json_t *counts)) {
    const char *name = NULL;
    json_t *counts = NULL;
    json_object_foreach(all, name, counts) {
        if (GROW(list->items, list->capacity, list->count + 1))
            list->items[list->count++] = (row){place, name, counts, weigh(counts)};
        else
            self->text->failed = true;
    }
}

static int heaviest_first(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    const int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->place, b->place);
}

static void sort_rows(rows *list) {
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, heaviest_first);
}

static const char *shortened(const writer *self, const char *place) {
    const size_t length = strlen(self->directory);
    return text_starts_with(place, self->directory) && place[length] == '/' ? place + length + 1
                                                                            : place;
}

static void write_traffic(const writer *self, json_t *kernel, const char *space) {
    rows objects = {0};
    add_rows(self, &objects, "", json_object_get(kernel, space), bytes_moved);
    sort_rows(&objects);
    if (objects.count > 0)
        text_printf(self->text, "  %-11s memory %14s %14s %14s\n", space, "bytes read",
                    "bytes written", "atomics");
    for (size_t i = 0; i < objects.count; i++) {
        const row *each = &objects.items[i];
        text_printf(self->text, "    %-16s %14" PRIu64 " %14" PRIu64 " %14" PRIu64 "\n", each->name,
                    count_at(each->counts, "read"), count_at(each->counts, "written"),
                    count_at(each->counts, "atomics"));
    }
    free(objects.items);
}

static void write_divergence(const writer *self, json_t *kernel) {
    rows branches = {0};
    add_rows(self, &branches, "", json_object_get(kernel, "branches"), splits);
    sort_rows(&branches);
    const bool diverges = branches.count > 0 && branches.items[0].weight > 0;
    text_puts(self->text, diverges ? "  most divergent branches\n" : "  no branch diverged\n");
    for (size_t i = 0; i < branches.count && i < MOST_BRANCHES && branches.items[i].weight; i++)
        text_printf(self->text, "    %s: split the SIMD-group %" PRIu64 " of %" PRIu64 " times\n",
                    shortened(self, branches.items[i].name), branches.items[i].weight,
                    count_at(branches.items[i].counts, "visits"));
    free(branches.items);
}

static void write_kernel(const writer *self, const row *kernel) {
    const uint64_t launches = count_at(kernel->counts, "launches");
    const uint64_t threads = count_at(kernel->counts, "threads");
    if (launches == 0)
        return;
    text_printf(self->text, "\n%s (%s): %" PRIu64 " launch%s, %" PRIu64 " thread%s\n", kernel->name,
                shortened(self, kernel->place), launches, launches == 1 ? "" : "es", threads,
                threads == 1 ? "" : "s");
    write_traffic(self, kernel->counts, "device");
    write_traffic(self, kernel->counts, "threadgroup");
    write_divergence(self, kernel->counts);
}

void summary_write(json_t *kernels, const coverage_totals *totals, const char *directory,
                   text_buffer *text) {
    const writer self = {text, directory};
    rows all = {0};
    const char *place = NULL;
    json_t *declared = NULL;
    json_object_foreach(kernels, place, declared) {
        add_rows(&self, &all, place, declared, device_bytes);
    }
    sort_rows(&all);
    size_t launched = 0;
    for (size_t i = 0; i < all.count; i++)
        launched += count_at(all.items[i].counts, "launches") > 0;
    text_printf(text,
                "covered %zu of %zu kernels, %" PRIu64 " of %" PRIu64 " lines and %" PRIu64
                " of %" PRIu64 " branches\n",
                launched, all.count, totals->hit[COVERAGE_LINE], totals->found[COVERAGE_LINE],
                totals->hit[COVERAGE_BRANCH], totals->found[COVERAGE_BRANCH]);
    for (size_t i = 0; i < all.count; i++)
        write_kernel(&self, &all.items[i]);
    free(all.items);
}
