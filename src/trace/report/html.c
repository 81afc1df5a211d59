/* One page with no scripts. Words are gathered in `words`, and reach the page only escaped. */
#include "support/junit.h"
#include "trace/report/report.h"
#include "trace/report/tally.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Beyond these, a browser labours. */
enum { MOST_DETAILED = 200, MOST_AGREEING_ROWS = 5000, MOST_CHANGE_LINES = 2000 };

static const char style[] = {
#include "src/trace/report/report.css.embed"
};

typedef struct {
    const foil_comparison *comparison;
    text_buffer *out;
    text_buffer words;
} page;

static void put_words(page *self, const char *before, const char *after) {
    text_puts(self->out, before);
    xml_escape(self->out, text_string(&self->words));
    text_puts(self->out, after);
    text_truncate(&self->words, 0);
}

static void write_histogram(page *self) {
    const int64_t *counts = self->comparison->histogram;
    int64_t most = 0;
    int first = ULP_BUCKETS;
    int last = -1;
    for (int i = 0; i < ULP_BUCKETS; i++) {
        most = counts[i] > most ? counts[i] : most;
        first = counts[i] && i < first ? i : first;
        last = counts[i] && i < ULP_LARGER ? i : last;
    }
    text_puts(self->out, "<h2>ULP histogram</h2>\n");
    if (!most) {
        text_puts(self->out, "<p>No floating-point results are unequal.</p>\n");
        return;
    }
    text_puts(self->out, "<table class=\"histogram\"><tr><th>Error in ULP<th>Values<th>Unequal "
                         "results, within tolerance or not (logarithmic scale)\n");
    for (int i = first; i < ULP_BUCKETS; i++) {
        if (i > last && !counts[i])
            continue;
        say_bucket(i, &self->words);
        put_words(self, "<tr><td>", "");
        text_printf(self->out, "<td>%" PRId64 "<td><div style=\"width:%d%%\"></div>\n", counts[i],
                    (int)ceil(100 * log1p((double)counts[i]) / log1p((double)most)));
    }
    text_puts(self->out, "</table>\n");
}

static void write_cell(page *self, const difference_map *map, int index, uint32_t most) {
    const int64_t start = map->start + (index * map->cell_size);
    const int64_t end =
        start + map->cell_size < map_end(map) ? start + map->cell_size : map_end(map);
    text_printf(self->out,
                "<rect x=\"%d\" width=\"1\" height=\"1\" opacity=\"%d%%\"><title>%" PRIu32
                " in %s %" PRId64,
                index, 35 + (int)(65.0 * map->cells[index] / most), map->cells[index],
                map->is_in_bytes ? "byte" : "element", start);
    if (end - start > 1)
        text_printf(self->out, " to %" PRId64, end - 1);
    text_puts(self->out, "</title></rect>");
}

static void write_map(page *self, const difference_map *map) {
    uint32_t most = 1;
    for (int i = 0; i < map->cell_count; i++)
        most = map->cells[i] > most ? map->cells[i] : most;
    text_printf(self->out,
                "<svg class=\"map\" viewBox=\"0 0 %d 1\" preserveAspectRatio=\"none\" role=\"img\" "
                "aria-label=\"Where the differences lie\">",
                map->cell_count);
    for (int i = 0; i < map->cell_count; i++)
        if (map->cells[i])
            write_cell(self, map, i, most);
    say_map_range(map, &self->words);
    put_words(self, "</svg>\n<div class=\"axis\"><span>", "</span>");
    text_printf(self->out,
                "<span>the first to differ is %" PRId64 ", and the last %" PRId64 "</span></div>\n",
                map->first, map->last);
}

static void write_notes(page *self, const outcome *result, const char *before, const char *after) {
    for (unsigned bit = 1; bit < REMARK_END; bit <<= 1) {
        if (!(result->remarks & bit))
            continue;
        text_puts(self->out, before);
        const bool has_link = bit == REMARK_CODE_DIFFERS && result->change < MOST_DETAILED;
        if (has_link)
            text_printf(self->out, "<a href=\"#c%zu\">", result->change);
        say_remark(result, bit, &self->words);
        put_words(self, "", has_link ? "</a>" : "");
        text_puts(self->out, after);
    }
    if (result->explanation) {
        say_name(result->explanation, &self->words);
        put_words(self, before, after);
    }
}

static void write_change(page *self, const tally *change) {
    const foil_comparison *comparison = self->comparison;
    text_printf(self->out, "<section id=\"c%zu\">\n<h3>Change %zu, from %s to %s</h3>\n",
                change->change, change->change, comparison->sides[0].role,
                comparison->sides[1].role);
    say_tally(change, &self->words);
    put_words(self, "<p class=\"note\">With it, ", ".</p>\n<pre class=\"change\">");
    text_buffer lines = {0};
    say_change(comparison, change->change, &lines);
    size_t count = 0;
    for (const char *line = text_string(&lines), *end; (end = strchr(line, '\n')); line = end + 1) {
        if (count++ >= MOST_CHANGE_LINES)
            continue;
        text_append(&self->words, line, (size_t)(end + 1 - line));
        if (line[0] == ' ')
            put_words(self, "", "");
        else
            put_words(self, line[0] == '-' ? "<del>" : "<ins>",
                      line[0] == '-' ? "</del>" : "</ins>");
    }
    text_puts(self->out, "</pre>\n");
    if (count > MOST_CHANGE_LINES)
        text_printf(self->out, "<p>The JSON report has %zu more of its %zu lines.</p>\n",
                    count - MOST_CHANGE_LINES, count);
    text_puts(self->out, "</section>\n");
    self->out->failed |= lines.failed;
    text_free(&lines);
}

static void write_changes(page *self) {
    const tally_list changes = tally_changes(self->comparison, self->out);
    text_puts(self->out, changes.count ? "<h2>Changes to sources and options</h2>\n" : "");
    for (size_t i = 0; i < changes.count && i < MOST_DETAILED; i++)
        write_change(self, &changes.items[i]);
    if (changes.count > MOST_DETAILED)
        text_printf(self->out, "<p>The JSON report has %zu more of the %zu changes.</p>\n",
                    changes.count - MOST_DETAILED, changes.count);
    free(changes.items);
}

static void write_kernels(page *self) {
    const tally_list kernels = tally_kernels(self->comparison, self->out);
    text_puts(self->out, "<h2>Kernels</h2>\n<table><tr><th>Kernel<th>First to differ<th>Result"
                         "<th>Largest ULP error\n");
    for (const tally *kernel = kernels.items; kernel < kernels.items + kernels.count; kernel++) {
        text_printf(self->out, "<tr class=\"%s\">", kernel->failures ? "bad" : "good");
        say_name(kernel->kernel, &self->words);
        put_words(self, "<td><code>", "</code><td>");
        if (kernel->failures) {
            text_printf(self->out, "<a href=\"#r%zu\">", kernel->first);
            say_position(&self->comparison->outcomes[kernel->first], &self->words);
            put_words(self, "dispatch ", "</a>");
        }
        say_tally(kernel, &self->words);
        put_words(self, "<td>", "");
        text_printf(self->out, "<td>%" PRIu64 "\n", kernel->max_ulp);
    }
    text_puts(self->out, "</table>\n");
    free(kernels.items);
}

static bool has_details(const outcome *result) {
    return outcome_fails(result) && result->verdict < VERDICT_ONLY_A;
}

static void write_details(page *self, size_t index) {
    const foil_comparison *comparison = self->comparison;
    const outcome *result = &comparison->outcomes[index];
    text_printf(self->out, "<section id=\"d%zu\">\n", index);
    if (!comparison_is_of_arrays(comparison)) {
        say_position(result, &self->words);
        put_words(self, "<h3>Dispatch ", ", ");
        say_name(result->kernel, &self->words);
        put_words(self, "<code>", "</code>");
        say_name(result->label, &self->words);
        put_words(self, result->label ? " <q>" : "", result->label ? "</q>: " : ": ");
        say_verdict(comparison, result, &self->words);
        put_words(self, "", "</h3>\n");
        say_launch(result, &self->words);
        put_words(self, "<pre class=\"launch\">", "</pre>\n");
    }
    write_notes(self, result, "<p class=\"note\">", "</p>\n");
    for (size_t i = 0; i < result->finding_count; i++) {
        const finding *found = &comparison->findings[result->first_finding + i];
        say_first_difference(comparison, found, &self->words);
        put_words(self, "<p><code>", "</code><br>");
        say_errors(found, &self->words);
        put_words(self, "", "</p>\n");
        if (found->pictures)
            pictures_to_html(comparison, found->pictures, self->out);
        else
            write_map(self, &found->difference.map);
    }
    text_puts(self->out, "</section>\n");
}

static void write_differences(page *self) {
    size_t count = 0;
    for (size_t i = 0; i < self->comparison->outcome_count; i++) {
        if (!has_details(&self->comparison->outcomes[i]) || count++ >= MOST_DETAILED)
            continue;
        text_puts(self->out, count == 1 ? "<h2>Differences</h2>\n" : "");
        write_details(self, i);
    }
    if (count > MOST_DETAILED)
        text_printf(self->out, "<p>The JSON report has the details of %zu more of the %zu.</p>\n",
                    count - MOST_DETAILED, count);
}

static void write_row(page *self, size_t index, bool is_linked) {
    const outcome *result = &self->comparison->outcomes[index];
    text_printf(self->out, "<tr id=\"r%zu\" class=\"%s\">", index,
                outcome_fails(result) ? "bad" : "good");
    say_position(result, &self->words);
    put_words(self, "<td>", "");
    say_name(result->kernel, &self->words);
    put_words(self, "<td><code>", "</code>");
    say_name(result->label, &self->words);
    put_words(self, " ", "");
    say_launch(result, &self->words);
    put_words(self, "<pre class=\"launch\">", "</pre><td>");
    if (is_linked)
        text_printf(self->out, "<a href=\"#d%zu\">", index);
    say_verdict(self->comparison, result, &self->words);
    put_words(self, "", is_linked ? "</a>" : "");
    if (!is_linked)
        write_notes(self, result, "<div class=\"note\">", "</div>");
    text_printf(self->out, "<td>%" PRIu64 "\n", result->max_ulp);
}

static void write_dispatches(page *self) {
    text_puts(self->out,
              "<h2>Dispatches</h2>\n<input type=\"checkbox\" id=\"only\"> <label for=\"only\">Only "
              "those that differ</label>\n<table class=\"dispatches\"><tr><th>Dispatch<th>Kernel"
              "<th>Result<th>Largest ULP error\n");
    size_t agreeing = 0;
    size_t detailed = 0;
    for (size_t i = 0; i < self->comparison->outcome_count; i++) {
        const outcome *result = &self->comparison->outcomes[i];
        if (outcome_fails(result) || agreeing++ < MOST_AGREEING_ROWS)
            write_row(self, i, has_details(result) && detailed++ < MOST_DETAILED);
    }
    text_puts(self->out, "</table>\n");
    if (agreeing > MOST_AGREEING_ROWS)
        text_printf(self->out, "<p>%zu of the %zu that agree are left out.</p>\n",
                    agreeing - MOST_AGREEING_ROWS, agreeing);
}

void comparison_to_html(const foil_comparison *comparison, text_buffer *out) {
    page self = {comparison, out, {0}};
    text_printf(out,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta "
                "http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
                "data:; style-src "
                "'unsafe-inline'\">\n<meta name=\"viewport\" content=\"width=device-width\">\n"
                "<title>Foil comparison</title>\n<style>\n%s</style>\n",
                style);
    say_summary(comparison, &self.words);
    put_words(&self,
              foil_comparison_agrees(comparison) ? "<h1 class=\"good\">" : "<h1 class=\"bad\">",
              "</h1>\n");
    say_header(comparison, &self.words);
    put_words(&self, "<pre>", "</pre>\n");
    if (!comparison_is_of_arrays(comparison))
        write_kernels(&self);
    write_changes(&self);
    write_differences(&self);
    write_histogram(&self);
    if (!comparison_is_of_arrays(comparison))
        write_dispatches(&self);
    text_puts(out, "</html>\n");
    out->failed |= self.words.failed;
    text_free(&self.words);
}
