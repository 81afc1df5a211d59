/* Myers's greedy algorithm ("An O(ND) difference algorithm and its variations", 1986) marks the
 * fewest lines to remove and add. The marks are then gathered into hunks with some context. */
#include "trace/diff/line_diff.h"

#include "support/arena.h"
#include "support/encoding.h"
#include "support/json.h"

#include <stdlib.h>
#include <string.h>

/* Texts that are further apart than MOST_EDITS count as rewritten between their common ends. */
enum { CONTEXT = 2, MOST_EDITS = 1000 };

typedef struct {
    char *text;
    const char **lines;
    bool *is_edited;
    int count;
} side;

static bool split_lines(const foil_source_file *file, arena *memory, side *self) {
    size_t length = 0;
    if (!(self->text = encoding_to_utf8(file->text, (size_t)file->length, &length)))
        return false;
    size_t most = 1;
    for (size_t i = 0; i < length; i++)
        most += self->text[i] == '\n' || self->text[i] == '\r' || !self->text[i];
    self->lines = ARENA_NEW(memory, const char *, most);
    self->is_edited = ARENA_NEW(memory, bool, most);
    for (char *at = self->text; at < self->text + length && !memory->failed;) {
        char *end = at + strcspn(at, "\r\n");
        self->lines[self->count++] = at;
        at = end + 1 + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
    }
    return !memory->failed;
}

static bool same_line(const side *a, int x, const side *b, int y) {
    return strcmp(a->lines[x], b->lines[y]) == 0;
}

/* A round has, for each diagonal k = x - y, the furthest x that so many edits reach. */
static bool arrives_by_adding(const int *before, int edits, int k) {
    return k == -edits || (k != edits && before[k - 1] < before[k + 1]);
}

static void mark_path(side *a, side *b, int *const *rounds, int edits) {
    for (int k = a->count - b->count; edits > 0; edits--) {
        const int *before = rounds[edits - 1];
        const bool is_added = arrives_by_adding(before, edits, k);
        k += is_added ? 1 : -1;
        if (is_added)
            b->is_edited[before[k] - k] = true;
        else
            a->is_edited[before[k]] = true;
    }
}

static bool mark_fewest(side *a, side *b, arena *memory) {
    int *rounds[MOST_EDITS + 1];
    for (int edits = 0; edits <= MOST_EDITS; edits++) {
        int *now = ARENA_NEW(memory, int, (2 * edits) + 1);
        if (!now)
            return false;
        rounds[edits] = now += edits;
        for (int k = -edits; k <= edits; k += 2) {
            int x = 0;
            if (edits > 0) {
                const int *before = rounds[edits - 1];
                x = arrives_by_adding(before, edits, k) ? before[k + 1] : before[k - 1] + 1;
            }
            while (x < a->count && x - k < b->count && same_line(a, x, b, x - k))
                x++;
            now[k] = x;
            if (x == a->count && x - k == b->count) {
                mark_path(a, b, rounds, edits);
                return true;
            }
        }
    }
    return false;
}

static void mark_middle(side *a, side *b) {
    const int shorter = a->count < b->count ? a->count : b->count;
    int head = 0;
    int tail = 0;
    while (head < shorter && same_line(a, head, b, head))
        head++;
    while (head + tail < shorter && same_line(a, a->count - 1 - tail, b, b->count - 1 - tail))
        tail++;
    for (int x = head; x < a->count - tail; x++)
        a->is_edited[x] = true;
    for (int y = head; y < b->count - tail; y++)
        b->is_edited[y] = true;
}

static json_t *add_line(json_t *lines, char mark, const char *text) {
    return json_appended(lines, json_sprintf("%c%s", mark, text));
}

/* How many lines from (x, y) on are on both sides. */
static int common_run(const side *a, int x, const side *b, int y) {
    int run = 0;
    while (x + run < a->count && y + run < b->count && !a->is_edited[x + run] &&
           !b->is_edited[y + run])
        run++;
    return run;
}

static json_t *gather_hunks(const side *a, const side *b) {
    json_t *hunks = json_array();
    int x = common_run(a, 0, b, 0);
    int y = x;
    while (x < a->count || y < b->count) {
        const int lead = x < CONTEXT ? x : CONTEXT;
        const int first[] = {x - lead + 1, y - lead + 1};
        json_t *lines = json_array();
        for (int i = x - lead; i < x; i++)
            lines = add_line(lines, ' ', a->lines[i]);
        for (bool goes_on = true; goes_on;) {
            while (x < a->count && a->is_edited[x])
                lines = add_line(lines, '-', a->lines[x++]);
            while (y < b->count && b->is_edited[y])
                lines = add_line(lines, '+', b->lines[y++]);
            const int run = common_run(a, x, b, y);
            goes_on = run <= 2 * CONTEXT && (x + run < a->count || y + run < b->count);
            for (int i = 0; i < run && (goes_on || i < CONTEXT); i++)
                lines = add_line(lines, ' ', a->lines[x + i]);
            x += run;
            y += run;
        }
        hunks = json_appended(
            hunks, json_pack("{s:i, s:i, s:o}", "a", first[0], "b", first[1], "lines", lines));
    }
    return hunks;
}

json_t *line_diff(const foil_source_file *a, const foil_source_file *b) {
    if (a->length == b->length && memcmp(a->text, b->text, (size_t)a->length) == 0)
        return json_array();
    arena memory = {0};
    side sides[2] = {0};
    json_t *hunks = NULL;
    if (split_lines(a, &memory, &sides[0]) && split_lines(b, &memory, &sides[1])) {
        if (!mark_fewest(&sides[0], &sides[1], &memory))
            mark_middle(&sides[0], &sides[1]);
        hunks = gather_hunks(&sides[0], &sides[1]);
    }
    free(sides[0].text);
    free(sides[1].text);
    arena_release(&memory);
    return hunks;
}
