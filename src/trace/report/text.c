/* The terminal shows the first few of each kind. The other reports have them all. */
#include "trace/report/report.h"

enum { MOST_SHOWN = 10 };

typedef enum { GROUP_DIFFERENT, GROUP_EXTRA, GROUP_REMARKABLE, GROUP_COUNT } group;

static group group_of(const outcome *self) {
    if (self->verdict >= VERDICT_ONLY_A)
        return GROUP_EXTRA;
    if (outcome_fails(self))
        return GROUP_DIFFERENT;
    return self->remarks & REMARK_INPUTS_DIFFER ? GROUP_REMARKABLE : GROUP_COUNT;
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
    }
    for (unsigned bit = 1; bit < REMARK_END; bit <<= 1)
        if (self->remarks & bit)
            text_printf(out, "%snote: %s\n", indent, remark_sentence(bit));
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
        text_printf(out, "... and %zu more, which the JSON and HTML reports list\n", hidden);
}

void comparison_to_text(const foil_comparison *comparison, text_buffer *out) {
    say_header(comparison, out);
    text_putc(out, '\n');
    const size_t start = out->length;
    if (comparison_is_of_arrays(comparison))
        write_details(comparison, comparison->outcomes, "", out);
    else
        write_dispatches(comparison, out);
    if (out->length > start)
        text_putc(out, '\n');
    say_summary(comparison, out);
    text_putc(out, '\n');
}
