/* Puts a change of sources or options into lines, each numbered as in its own file:
 *
 *       math: A = fast, B = safe
 *       scale.metal:
 *           3  const float x = in[i];
 *     -     4  out[i] = x;
 *     +     4  out[i] = 2 * x; */
#include "trace/report/report.h"

#include <string.h>

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void say_option(const foil_comparison *comparison, const json_t *option, text_buffer *out) {
    text_puts(out, "  ");
    say_name(text_at(option, "name"), out);
    for (int side = 0; side < 2; side++) {
        const char *value = text_at(option, side ? "b" : "a");
        text_printf(out, "%s%s%s", side ? ", " : ": ", comparison->sides[side].role,
                    value ? " = " : " has none");
        say_name(value, out);
    }
    text_putc(out, '\n');
}

void say_code(const char *line, size_t length, text_buffer *out) {
    text_buffer spaced = {0};
    for (size_t i = 0; i < length; i++)
        text_append(&spaced, line[i] == '\t' ? "    " : &line[i], line[i] == '\t' ? 4 : 1);
    say_name(text_string(&spaced), out);
    out->failed |= spaced.failed;
    text_free(&spaced);
}

static void say_hunk(const json_t *hunk, text_buffer *out) {
    json_int_t a = json_integer_value(json_object_get(hunk, "a"));
    json_int_t b = json_integer_value(json_object_get(hunk, "b"));
    const json_t *lines = json_object_get(hunk, "lines");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        text_printf(out, "%c %5lld  ", line[0], line[0] == '-' ? a : b);
        say_code(line + 1, strlen(line + 1), out);
        text_putc(out, '\n');
        a += line[0] != '+';
        b += line[0] != '-';
    }
}

static void say_file(const foil_comparison *comparison, const json_t *file, text_buffer *out) {
    const char *a = text_at(file, "a");
    const char *b = text_at(file, "b");
    text_puts(out, "  ");
    say_name(a ? a : b, out);
    if (!a || !b) {
        text_printf(out, " (only in %s)", comparison->sides[!a].role);
    } else if (strcmp(a, b) != 0) {
        text_puts(out, " and ");
        say_name(b, out);
    }
    text_puts(out, ":\n");
    const json_t *hunks = json_object_get(file, "hunks");
    for (size_t i = 0; i < json_array_size(hunks); i++) {
        text_puts(out, i ? "    ...\n" : "");
        say_hunk(json_array_get(hunks, i), out);
    }
}

void say_change(const foil_comparison *comparison, size_t number, text_buffer *out) {
    const json_t *change = json_array_get(comparison->changes, number - 1);
    const json_t *options = json_object_get(change, "options");
    const json_t *files = json_object_get(change, "files");
    for (size_t i = 0; i < json_array_size(options); i++)
        say_option(comparison, json_array_get(options, i), out);
    for (size_t i = 0; i < json_array_size(files); i++)
        say_file(comparison, json_array_get(files, i), out);
}
