/* Order means something only within a queue. So queues are paired by how they start, each pair is
 * aligned as two sequences, and what is left over is paired wherever it occurs. */
#include "trace/diff/align.h"

#include <stdlib.h>
#include <string.h>

/* The same run has the same sources too: libraries often share their kernels' names. */
typedef enum { SAME_RUN, SAME_ARGUMENTS, SAME_LAUNCH, SAME_KERNEL, ANY } likeness;

/* How far the best alignment may stray from the direct one, and the most cells to spend on it. */
enum { SLACK = 256, MAX_CELLS = 32 << 20 };

/* Dispatches of one trace, by position. */
typedef struct {
    const trace_entry *entries;
    size_t *items;
    size_t count;
} sequence;

typedef struct {
    uint64_t key;
    size_t item;
} keyed;

static const trace_entry *entry_at(const sequence *from, size_t index) {
    return &from->entries[from->items[index]];
}

static uint64_t key_of(const sequence *from, size_t index, likeness level) {
    const trace_entry *entry = entry_at(from, index);
    const uint64_t keys[] = {entry->arguments ^ entry->pipeline->library_hash, entry->arguments,
                             entry->launch, entry->pipeline->kernel_hash, 0};
    return keys[level];
}

static void join(size_t *partners[2], size_t a, size_t b) {
    partners[0][a] = b;
    partners[1][b] = a;
}

static int by_key(const void *a, const void *b) {
    const keyed *x = a;
    const keyed *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    return (x->item > y->item) - (x->item < y->item);
}

static keyed *sort_unpaired(const sequence *from, const size_t *partners, likeness level,
                            size_t *count) {
    keyed *list = malloc((from->count + 1) * sizeof *list);
    for (size_t i = 0; list && i < from->count; i++)
        if (partners[from->items[i]] == UNPAIRED)
            list[(*count)++] = (keyed){key_of(from, i, level), from->items[i]};
    if (list)
        qsort(list, *count, sizeof *list, by_key);
    return list;
}

/* Pairs the nth of each kind with the nth, most alike first. */
static bool pair_by_kind(const sequence sides[2], size_t *partners[2], likeness loosest) {
    bool enough_memory = true;
    for (likeness level = SAME_RUN; level <= loosest && enough_memory; level++) {
        size_t counts[2] = {0, 0};
        keyed *a = sort_unpaired(&sides[0], partners[0], level, &counts[0]);
        keyed *b = sort_unpaired(&sides[1], partners[1], level, &counts[1]);
        enough_memory = a && b;
        for (size_t i = 0, k = 0; i < counts[0] && k < counts[1];)
            if (a[i].key < b[k].key)
                i++;
            else if (a[i].key > b[k].key)
                k++;
            else
                join(partners, a[i++].item, b[k++].item);
        free(a);
        free(b);
    }
    return enough_memory;
}

static bool alike(const sequence sides[2], size_t i, size_t k, likeness level) {
    return key_of(&sides[0], i, level) == key_of(&sides[1], k, level);
}

static int64_t score(const sequence sides[2], size_t i, size_t k) {
    if (!alike(sides, i, k, SAME_KERNEL))
        return 0;
    const bool same_code = entry_at(&sides[0], i)->pipeline->library_hash ==
                           entry_at(&sides[1], k)->pipeline->library_hash;
    return 2 + (2 * alike(sides, i, k, SAME_LAUNCH)) + alike(sides, i, k, SAME_ARGUMENTS) +
           same_code;
}

/* The pairing in order with the highest score, by dynamic programming over a band of diagonals.
 * Cell d of row i stands for a's items from i on and b's from i + d - below on. */
static bool pair_in_order(const sequence sides[2], size_t *partners[2], size_t below,
                          size_t width) {
    enum { SKIP_A, SKIP_B, PAIR };
    const size_t n = sides[0].count;
    const size_t m = sides[1].count;
    uint8_t *moves = malloc(n * width);
    int64_t *best = calloc(width + 1, sizeof *best);
    int64_t *next = calloc(width + 1, sizeof *next);
    const bool enough_memory = moves && best && next;
    for (size_t i = n; enough_memory && i-- > 0;) {
        memcpy(next, best, width * sizeof *next);
        for (size_t d = width; d-- > 0;) {
            const size_t k = i + d - below;
            const int64_t gain = k < m ? score(sides, i, k) : 0;
            const int64_t totals[] = {d ? next[d - 1] : -1, d + 1 < width ? best[d + 1] : -1,
                                      gain ? gain + next[d] : -1};
            int move = totals[SKIP_A] >= totals[SKIP_B] ? SKIP_A : SKIP_B;
            move = totals[PAIR] >= totals[move] ? PAIR : move;
            moves[(i * width) + d] = (uint8_t)move;
            best[d] = k < m ? totals[move] : 0;
        }
    }
    for (size_t i = 0, k = 0; enough_memory && i < n && k < m;) {
        const int move = moves[(i * width) + k + below - i];
        if (move == PAIR)
            join(partners, sides[0].items[i], sides[1].items[k]);
        i += move != SKIP_B;
        k += move != SKIP_A;
    }
    free(moves);
    free(best);
    free(next);
    return enough_memory;
}

static size_t common_start(const sequence sides[2], likeness level) {
    size_t i = 0;
    while (i < sides[0].count && i < sides[1].count && alike(sides, i, i, level))
        i++;
    return i;
}

static bool align_streams(sequence a, sequence b, size_t *partners[2]) {
    sequence sides[2] = {a, b};
    size_t direct = common_start(sides, SAME_LAUNCH);
    if (direct != a.count || direct != b.count)
        direct = common_start(sides, SAME_RUN);
    for (size_t i = 0; i < direct; i++)
        join(partners, a.items[i], b.items[i]);
    for (int side = 0; side < 2; side++) {
        sides[side].items += direct;
        sides[side].count -= direct;
    }
    const size_t n = sides[0].count;
    const size_t m = sides[1].count;
    if (!n || !m)
        return true;
    const size_t width = (n > m ? n - m : m - n) + (2 * SLACK) + 1;
    if (n > MAX_CELLS / width)
        return pair_by_kind(sides, partners, SAME_KERNEL);
    return pair_in_order(sides, partners, (n > m ? n - m : 0) + SLACK, width);
}

/* A trace's dispatches grouped by stream, and the first of each stream. */
typedef struct {
    sequence all, heads;
    size_t *starts; /* in `all`, for each stream and one more */
    size_t *head_partners;
} streams;

static size_t *unpaired_list(size_t count) {
    size_t *list = malloc((count + 1) * sizeof *list);
    return list ? memset(list, 0xff, (count + 1) * sizeof *list) : NULL;
}

static bool group_streams(const trace_reader *trace, streams *self) {
    *self = (streams){{trace->entries, unpaired_list(trace->count), trace->count},
                      {trace->entries, unpaired_list(trace->stream_count), trace->stream_count},
                      calloc(trace->stream_count + 1, sizeof *self->starts),
                      unpaired_list(trace->count)};
    if (!self->all.items || !self->heads.items || !self->starts || !self->head_partners)
        return false;
    for (size_t i = 0; i < trace->count; i++)
        self->starts[trace->entries[i].stream]++;
    for (size_t s = 0; s < trace->stream_count; s++)
        self->starts[s + 1] += self->starts[s];
    for (size_t i = trace->count; i-- > 0;) {
        const size_t stream = trace->entries[i].stream;
        self->all.items[--self->starts[stream]] = i;
        self->heads.items[stream] = i;
    }
    return true;
}

static sequence stream_of(const streams *self, size_t dispatch) {
    const size_t *start = &self->starts[self->all.entries[dispatch].stream];
    return (sequence){self->all.entries, self->all.items + start[0], start[1] - start[0]};
}

foil_status align_traces(const trace_reader *a, const trace_reader *b, size_t *partners[2]) {
    streams sides[2] = {0};
    partners[0] = unpaired_list(a->count);
    partners[1] = unpaired_list(b->count);
    bool enough_memory =
        partners[0] && partners[1] && group_streams(a, &sides[0]) && group_streams(b, &sides[1]) &&
        pair_by_kind((sequence[]){sides[0].heads, sides[1].heads},
                     (size_t *[]){sides[0].head_partners, sides[1].head_partners}, ANY);
    for (size_t s = 0; s < a->stream_count && enough_memory; s++) {
        const size_t head = sides[0].heads.items[s];
        const size_t partner = sides[0].head_partners[head];
        if (partner != UNPAIRED)
            enough_memory =
                align_streams(stream_of(&sides[0], head), stream_of(&sides[1], partner), partners);
    }
    enough_memory = enough_memory && pair_by_kind((sequence[]){sides[0].all, sides[1].all},
                                                  partners, SAME_ARGUMENTS);
    for (int side = 0; side < 2; side++) {
        free(sides[side].all.items);
        free(sides[side].heads.items);
        free(sides[side].starts);
        free(sides[side].head_partners);
    }
    return enough_memory ? FOIL_OK : core_out_of_memory();
}
