/* A tracefile has a record for each source:
 *
 *     TN:foil
 *     SF:/src/k.metal
 *     FN:4,scale   FNDA:64,scale   FNF:1   FNH:1           each on a line of its own
 *     BRDA:5,900,0,50   BRDA:5,900,1,14   BRF:2   BRH:2
 *     DA:4,64   DA:5,64   LF:2   LH:2
 *     end_of_record
 *
 * lcov knows a function by its name alone, so overloads are told apart as `name@line`. */
#include "coverage/tracefile.h"

#include "support/grow.h"
#include "support/hash.h"
#include "support/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tracefile_add(coverage_counts *counts, coverage_count count) {
    if (GROW(counts->items, counts->capacity, counts->count + 1))
        counts->items[counts->count++] = count;
    else
        counts->failed = true;
}

/* Reading */

/* Takes a number, and the comma after it. `-` is 0. */
static uint64_t take_number(char **at) {
    const uint64_t number = strtoull(*at, at, 10);
    *at += **at == ',';
    return number;
}

static void read_function(char *at, coverage_count *count) {
    count->line = (int)take_number(&at);
    count->name = at;
    char *suffix = strrchr(at, '@');
    if (suffix && strtol(suffix + 1, NULL, 10) == count->line)
        *suffix = '\0';
}

/* A record's FNDA lines are in the order of its FN lines. */
void tracefile_read(char *text, coverage_counts *counts) {
    const char *file = "";
    size_t function = counts->count;
    for (char *at; (at = strsep(&text, "\n"));) {
        const char *key = strsep(&at, ":");
        coverage_count count = {.file = file};
        if (!at)
            continue;
        if (strcmp(key, "SF") == 0) {
            file = at;
            function = counts->count;
        } else if (strcmp(key, "FN") == 0) {
            read_function(at, &count);
        } else if (strcmp(key, "FNDA") == 0 && function < counts->count) {
            counts->items[function++].threads = take_number(&at);
        } else if (strcmp(key, "BRDA") == 0 || strcmp(key, "DA") == 0) {
            count.kind = key[0] == 'B' ? COVERAGE_BRANCH : COVERAGE_LINE;
            count.line = (int)take_number(&at);
            if (count.kind == COVERAGE_BRANCH) {
                count.branch = (int)take_number(&at);
                count.arm = (int)take_number(&at);
            }
            count.threads = take_number(&at);
        }
        if (count.line > 0)
            tracefile_add(counts, count);
    }
}

/* Writing */

static int compare_files(const coverage_count *a, const coverage_count *b) {
    return a->file == b->file ? 0 : strcmp(a->file, b->file);
}

static int compare(const void *left, const void *right) {
    const coverage_count *a = left, *b = right;
    const int x[] = {compare_files(a, b), (int)a->kind, a->line, a->branch, a->arm};
    const int y[] = {0, (int)b->kind, b->line, b->branch, b->arm};
    for (size_t i = 0; i < sizeof x / sizeof *x; i++)
        if (x[i] != y[i])
            return x[i] < y[i] ? -1 : 1;
    return a->kind == COVERAGE_FUNCTION ? strcmp(a->name, b->name) : 0;
}

static void merge(coverage_counts *counts) {
    if (counts->count == 0)
        return;
    qsort(counts->items, counts->count, sizeof *counts->items, compare);
    coverage_count *last = counts->items;
    for (size_t i = 1; i < counts->count; i++)
        if (compare(last, &counts->items[i]) == 0)
            last->threads += counts->items[i].threads;
        else
            *++last = counts->items[i];
    counts->count = (size_t)(last + 1 - counts->items);
}

static uint64_t name_key(const coverage_count *function) {
    return hash_bytes(function->name, strlen(function->name));
}

static void write_name(text_buffer *text, const table *uses, const coverage_count *function) {
    text_puts(text, function->name);
    if (table_get_number(uses, name_key(function), 0) > 1)
        text_printf(text, "@%d", function->line);
    text_putc(text, '\n');
}

static void write_functions(text_buffer *text, const coverage_count *first,
                            const coverage_count *end) {
    table uses = {0};
    for (const coverage_count *each = first; each < end; each++) {
        uint64_t *count = table_number_slot(NULL, &uses, name_key(each), 0);
        if (count)
            ++*count;
        text->failed |= !count;
    }
    for (const coverage_count *each = first; each < end; each++) {
        text_printf(text, "FN:%d,", each->line);
        write_name(text, &uses, each);
    }
    for (const coverage_count *each = first; each < end; each++) {
        text_printf(text, "FNDA:%" PRIu64 ",", each->threads);
        write_name(text, &uses, each);
    }
    table_free(&uses);
}

/* The arms of a branch that no thread reached have `-` for a count. */
static void write_branches(text_buffer *text, const coverage_count *first,
                           const coverage_count *end) {
    for (const coverage_count *next = first; first < end;) {
        bool is_reached = false;
        for (; next < end && next->line == first->line && next->branch == first->branch; next++)
            is_reached |= next->threads > 0;
        for (; first < next; first++) {
            text_printf(text, "BRDA:%d,%d,%d,", first->line, first->branch, first->arm);
            if (is_reached)
                text_printf(text, "%" PRIu64 "\n", first->threads);
            else
                text_puts(text, "-\n");
        }
    }
}

static void write_lines(text_buffer *text, const coverage_count *first, const coverage_count *end) {
    for (; first < end; first++)
        text_printf(text, "DA:%d,%" PRIu64 "\n", first->line, first->threads);
}

/* Returns the first count of the next file. */
static const coverage_count *write_record(text_buffer *text, const coverage_count *first,
                                          const coverage_count *end, coverage_totals *totals) {
    static const struct {
        const char *key;
        void (*write)(text_buffer *text, const coverage_count *first, const coverage_count *end);
    } kinds[] = {[COVERAGE_FUNCTION] = {"FN", write_functions},
                 [COVERAGE_BRANCH] = {"BR", write_branches},
                 [COVERAGE_LINE] = {"L", write_lines}};
    text_printf(text, TRACEFILE_MARK "SF:%s\n", first->file);
    const coverage_count *next = first;
    for (coverage_kind kind = 0; kind < COVERAGE_KINDS; kind++) {
        const coverage_count *start = next;
        uint64_t found = 0, hit = 0;
        for (; next < end && next->kind == kind && compare_files(next, first) == 0; next++, found++)
            hit += next->threads > 0;
        kinds[kind].write(text, start, next);
        text_printf(text, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", kinds[kind].key, found,
                    kinds[kind].key, hit);
        totals->found[kind] += found;
        totals->hit[kind] += hit;
    }
    text_puts(text, "end_of_record\n");
    return next;
}

coverage_totals tracefile_write(coverage_counts *counts, text_buffer *text) {
    coverage_totals totals = {0};
    merge(counts);
    text->failed |= counts->failed;
    for (size_t done = 0; done < counts->count;)
        done = (size_t)(write_record(text, counts->items + done, counts->items + counts->count,
                                     &totals) -
                        counts->items);
    return totals;
}
