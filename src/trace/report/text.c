/* The terminal shows the first few of each kind. The other reports have them all. */
#include "trace/report/report.h"
#include "trace/report/tally.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SHOWN = 10, MOST_CHANGES = 5, MOST_CHANGE_LINES = 40, MOST_KERNELS = 20 };

typedef enum { GROUP_DIFFERENT, GROUP_EXTRA, GROUP_REMARKABLE, GROUP_COUNT } group;

static group group_of(const outcome *self) {
    if (self->verdict >= VERDICT_ONLY_A)
        return GROUP_EXTRA;
    if (outcome_fails(self))
        return GROUP_DIFFERENT;
    return self->remarks & REMARK_INPUTS_DIFFER ? GROUP_REMARKABLE : GROUP_COUNT;
}

/* A wide map has two cells to a character. */
static void write_map(const difference_map *map, const char *indent, text_buffer *out) {
    const int step = map->cell_count > MAP_CELLS / 2 ? 2 : 1;
    text_printf(out, "%s  [", indent);
    for (int i = 0; i < map->cell_count; i += step)
        text_putc(out, map->cells[i] || map->cells[i + step - 1] ? '#' : '.');
    text_puts(out, "] ");
    say_map_range(map, out);
    text_putc(out, '\n');
}

static void write_details(const foil_comparison *comparison, const outcome *self,
                          const char *indent, text_buffer *out) {
    for (size_t i = 0; i < self->finding_count; i++) {
        const finding *found = &comparison->findings[self->first_finding + i];
        text_puts(out, indent);
        say_first_difference(comparison, found, out);
        text_printf(out, "\n%s  ", indent);
        say_errors(found, out);
        text_putc(out, '\n');
        if (found->difference.map.cell_count > 1)
            write_map(&found->difference.map, indent, out);
    }
    for (unsigned bit = 1; bit < REMARK_END; bit <<= 1) {
        if (!(self->remarks & bit))
            continue;
        text_printf(out, "%snote: ", indent);
        say_remark(self, bit, out);
        text_putc(out, '\n');
    }
    if (self->explanation) {
        text_puts(out, indent);
        say_name(self->explanation, out);
        text_putc(out, '\n');
    }
}

static void write_outcome(const foil_comparison *comparison, const outcome *self,
                          text_buffer *out) {
    text_puts(out, "dispatch ");
    say_position(self, out);
    text_puts(out, ", kernel ");
    say_name(self->kernel, out);
    if (self->label) {
        text_puts(out, " \"");
        say_name(self->label, out);
        text_putc(out, '"');
    }
    text_puts(out, ": ");
    say_verdict(comparison, self, out);
    text_putc(out, '\n');
    text_buffer launch = {0};
    say_launch(self, &launch);
    say_indented(&launch, "  ", SIZE_MAX, out);
    text_free(&launch);
    write_details(comparison, self, "  ", out);
}

static void write_dispatches(const foil_comparison *comparison, text_buffer *out) {
    size_t counts[GROUP_COUNT] = {0};
    size_t hidden = 0;
    for (size_t i = 0; i < comparison->outcome_count; i++) {
        const outcome *self = &comparison->outcomes[i];
        const group kind = group_of(self);
        if (kind != GROUP_COUNT && counts[kind]++ < MOST_SHOWN)
            write_outcome(comparison, self, out);
        else
            hidden += outcome_fails(self);
    }
    if (hidden)
        text_printf(out, "... and %zu more of the %zu that differ; --json and --html list them\n",
                    hidden, counts[GROUP_DIFFERENT] + counts[GROUP_EXTRA]);
}

static void write_changes(const foil_comparison *comparison, text_buffer *out) {
    const tally_list changes = tally_changes(comparison, out);
    for (size_t i = 0; i < changes.count && i < MOST_CHANGES; i++) {
        text_printf(out, "change %zu, from %s to %s; with it, ", changes.items[i].change,
                    comparison->sides[0].role, comparison->sides[1].role);
        say_tally(&changes.items[i], out);
        text_putc(out, '\n');
        text_buffer lines = {0};
        say_change(comparison, changes.items[i].change, &lines);
        const size_t hidden = say_indented(&lines, "", MOST_CHANGE_LINES, out);
        if (hidden)
            text_printf(out, "  ... and %zu more of its %zu lines; --json and --html show them\n",
                        hidden, hidden + MOST_CHANGE_LINES);
        text_free(&lines);
    }
    if (changes.count > MOST_CHANGES)
        text_printf(out, "... and %zu more of the %zu changes; --json and --html show them\n",
                    changes.count - MOST_CHANGES, changes.count);
    free(changes.items);
}

/* With one dispatch, or none that differs, the last line says it all. */
static void write_kernels(const foil_comparison *comparison, text_buffer *out) {
    if (comparison->outcome_count < 2 || !comparison_differs(comparison))
        return;
    const tally_list kernels = tally_kernels(comparison, out);
    size_t failing = 0;
    for (; failing < kernels.count && kernels.items[failing].failures; failing++) {
        const tally *kernel = &kernels.items[failing];
        if (failing >= MOST_KERNELS)
            continue;
        text_puts(out, "kernel ");
        say_name(kernel->kernel, out);
        text_puts(out, ": ");
        say_tally(kernel, out);
        if (kernel->max_ulp)
            text_printf(out, ", by up to %" PRIu64 " ULP", kernel->max_ulp);
        text_putc(out, '\n');
    }
    if (failing > MOST_KERNELS)
        text_printf(out, "... and %zu more of the %zu kernels that differ\n",
                    failing - MOST_KERNELS, failing);
    if (failing < kernels.count)
        text_printf(out, "%zu of %zu kernels agree%s throughout\n", kernels.count - failing,
                    kernels.count, kernels.count - failing == 1 ? "s" : "");
    free(kernels.items);
}

static void write_arrays(const foil_comparison *comparison, text_buffer *out) {
    write_details(comparison, comparison->outcomes, "", out);
}

static void write_paragraph(void (*write)(const foil_comparison *, text_buffer *),
                            const foil_comparison *comparison, text_buffer *out) {
    const size_t start = out->length;
    write(comparison, out);
    if (out->length > start)
        text_putc(out, '\n');
}

void comparison_to_text(const foil_comparison *comparison, text_buffer *out) {
    write_paragraph(say_header, comparison, out);
    write_paragraph(comparison_is_of_arrays(comparison) ? write_arrays : write_dispatches,
                    comparison, out);
    write_paragraph(write_changes, comparison, out);
    write_paragraph(write_kernels, comparison, out);
    say_summary(comparison, out);
    text_putc(out, '\n');
}
