/* Puts a launch into words, with B's values beside A's where they differ:
 *
 *     grid: 64 x 2 threads in groups of 32
 *     constants: causal = 1 (B: 0)
 *     arguments: args.rows = 8, scale = 0.5 */
#include "trace/report/report.h"

#include <string.h>

static void say_extent(const json_t *sizes, text_buffer *out) {
    size_t rank = json_array_size(sizes);
    while (rank > 1 && json_integer_value(json_array_get(sizes, rank - 1)) == 1)
        rank--;
    for (size_t i = 0; i < rank; i++)
        text_printf(out, "%s%lld", i ? " x " : "", json_integer_value(json_array_get(sizes, i)));
}

static void say_grid(const json_t *summary, text_buffer *out) {
    const json_t *threads = json_object_get(summary, "threads");
    const size_t start = out->length;
    say_extent(threads ? threads : json_object_get(summary, "groups"), out);
    const bool is_one = strcmp(text_string(out) + start, "1") == 0;
    text_printf(out, threads ? " thread%s in groups of " : " group%s of ", is_one ? "" : "s");
    say_extent(json_object_get(summary, "group_size"), out);
}

static bool same_member(const json_t *a, const json_t *b, const char *key) {
    const json_t *own = json_object_get(a, key);
    return own ? json_equal(own, json_object_get(b, key)) : !json_object_get(b, key);
}

static void say_value(const json_t *values, const char *name, text_buffer *out) {
    const char *value = json_string_value(json_object_get(values, name));
    say_name(value ? value : "none", out);
}

static void say_values(const char *title, json_t *own, json_t *other, text_buffer *out) {
    json_t *const sides[] = {own, other};
    bool has_any = false;
    for (int side = 0; side < 2; side++) {
        const char *name = NULL;
        json_t *unused = NULL;
        json_object_foreach(sides[side], name, unused) {
            if (side == 1 && json_object_get(own, name))
                continue;
            text_puts(out, has_any ? ", " : title);
            has_any = true;
            say_name(name, out);
            text_puts(out, " = ");
            say_value(own, name, out);
            if (!other || same_member(own, other, name))
                continue;
            text_puts(out, " (B: ");
            say_value(other, name, out);
            text_putc(out, ')');
        }
    }
    text_puts(out, has_any ? "\n" : "");
}

void say_summaries(const json_t *own, const json_t *other, text_buffer *out) {
    text_puts(out, "grid: ");
    say_grid(own, out);
    if (other && !(same_member(own, other, "threads") && same_member(own, other, "groups") &&
                   same_member(own, other, "group_size"))) {
        text_puts(out, " (B: ");
        say_grid(other, out);
        text_putc(out, ')');
    }
    text_putc(out, '\n');
    say_values("constants: ", json_object_get(own, "constants"),
               json_object_get(other, "constants"), out);
    say_values("arguments: ", json_object_get(own, "scalars"), json_object_get(other, "scalars"),
               out);
}

void say_launch(const outcome *self, text_buffer *out) {
    if (self->test) {
        text_puts(out, "test: ");
        say_name(self->test, out);
        text_putc(out, '\n');
    }
    json_t *summaries[2] = {NULL, NULL};
    for (int side = 0; side < 2; side++)
        if (self->launches[side] && !(summaries[side] = json_loads(self->launches[side], 0, NULL)))
            out->failed = true;
    if (summaries[0])
        say_summaries(summaries[0], summaries[1], out);
    json_decref(summaries[0]);
    json_decref(summaries[1]);
}
