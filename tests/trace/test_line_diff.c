/* Line diffs of random texts: each turns one text into the other, with the fewest edits. */
#include "conformance/harness/test.h"
#include "trace/diff/line_diff.h"

#include <string.h>

static void release(void *json) {
    json_decref(json);
}

/* A line for each letter. */
static foil_source_file file_of(const char *letters, const char *line_end) {
    char *text = test_alloc((strlen(letters) * 3) + 1);
    for (const char *at = letters; *at; at++)
        strcat(strncat(text, at, 1), line_end);
    return (foil_source_file){"k.metal", text, (int64_t)strlen(text)};
}

/* Applies the hunks to `a`, and counts their edits. */
static const char *patched(const char *a, const char *b, int *edits) {
    const foil_source_file files[] = {file_of(a, "\n"), file_of(b, "\r\n")};
    const json_t *hunks = test_defer(release, line_diff(&files[0], &files[1]));
    char *result = test_alloc(strlen(a) + strlen(b) + 1);
    int x = 0;
    int y = 0;
    for (size_t h = 0; h < json_array_size(hunks); h++) {
        const json_t *hunk = json_array_get(hunks, h);
        while (x < json_integer_value(json_object_get(hunk, "a")) - 1)
            result[y++] = a[x++];
        CHECK_INT(json_integer_value(json_object_get(hunk, "a")), x + 1);
        CHECK_INT(json_integer_value(json_object_get(hunk, "b")), y + 1);
        const json_t *lines = json_object_get(hunk, "lines");
        for (size_t i = 0; i < json_array_size(lines); i++) {
            const char *line = json_string_value(json_array_get(lines, i));
            if (line[0] != '+')
                REQUIRE(a[x++] == line[1]);
            if (line[0] != '-')
                result[y++] = line[1];
            *edits += line[0] != ' ';
        }
    }
    return strcat(result, a + x);
}

enum { LONGEST = 40 };

static int fewest_edits(const char *a, const char *b) {
    const int n = (int)strlen(a);
    const int m = (int)strlen(b);
    int cost[LONGEST + 1][LONGEST + 1];
    for (int x = 0; x <= n; x++) {
        for (int y = 0; y <= m; y++)
            if (x == 0 || y == 0)
                cost[x][y] = x + y;
            else if (a[x - 1] == b[y - 1])
                cost[x][y] = cost[x - 1][y - 1];
            else
                cost[x][y] =
                    1 + (cost[x - 1][y] < cost[x][y - 1] ? cost[x - 1][y] : cost[x][y - 1]);
    }
    return cost[n][m];
}

static unsigned below(unsigned limit) {
    static uint64_t state;
    state = (state * 6364136223846793005U) + 1442695040888963407U;
    return (unsigned)(state >> 33) % limit;
}

TEST(random_edits_are_found_exactly) {
    for (int trial = 0; trial < 500; trial++) {
        char a[LONGEST + 1] = "";
        char b[LONGEST + 1] = "";
        const unsigned rarity = 2 + below(20);
        for (unsigned left = below(LONGEST), x = 0, y = 0; left > 0; left--) {
            const char letter = (char)('a' + below(4));
            if (below(rarity))
                a[x++] = letter;
            if (below(rarity))
                b[y++] = letter;
        }
        int edits = 0;
        CHECK_STR(patched(a, b, &edits), b);
        CHECK_INT(edits, fewest_edits(a, b));
    }
}

TEST(a_rewrite_keeps_the_common_ends) {
    enum { LINES = 1500 };
    char *a = memset(test_alloc(LINES + 1), 'a', LINES);
    char *b = memset(test_alloc(LINES + 1), 'b', LINES);
    b[0] = b[LINES - 1] = 'a';
    int edits = 0;
    CHECK_STR(patched(a, b, &edits), b);
    CHECK_INT(edits, 2 * (LINES - 2));
}
