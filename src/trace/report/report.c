/* The sentences that the terminal and the page share, and the choice between the three forms. */
#include "trace/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *key, *words;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_IDENTICAL] = {"identical", "identical"},
    [VERDICT_WITHIN_TOLERANCE] = {"within-tolerance", "within tolerance"},
    [VERDICT_IGNORED] = {"ignored", "ignored"},
    [VERDICT_KERNEL_DIFFERS] = {"kernel-differs", "this kernel differs"},
    [VERDICT_INPUTS_DIFFER] = {"inputs-differ", "the inputs already differed"},
    [VERDICT_FAULT] = {"fault", "a check failed"},
    [VERDICT_ONLY_A] = {"only-in-a", "only in A"},
    [VERDICT_ONLY_B] = {"only-in-b", "only in B"},
};

/* By bit. */
static const struct {
    const char *key, *sentence;
} remarks[] = {
    {"inputs-differ", "the inputs differed, but the results agree"},
    {"inputs-close", "the inputs agreed within tolerance, but were not identical"},
    {"code-differs", "its code differs: see change"},
    {"launch-differs", "the grid, the function constants or the samplers differ"},
    {"recorded-fault", "the kernel had a fault while it was recorded"},
};

const char *verdict_key(verdict which) {
    return verdicts[which].key;
}

const char *remark_key(remark which) {
    return remarks[__builtin_ctz(which)].key;
}

void say_remark(const outcome *self, remark which, text_buffer *out) {
    text_puts(out, remarks[__builtin_ctz(which)].sentence);
    if (which == REMARK_CODE_DIFFERS)
        text_printf(out, " %zu", self->change);
}

size_t say_indented(const text_buffer *lines, const char *indent, size_t most, text_buffer *out) {
    size_t count = 0;
    for (const char *line = text_string(lines), *end; (end = strchr(line, '\n')); line = end + 1)
        if (count++ < most)
            text_printf(out, "%s%.*s\n", indent, (int)(end - line), line);
    out->failed |= lines->failed;
    return count > most ? count - most : 0;
}

void say_name(const char *name, text_buffer *out) {
    enum { C1_LEAD = 0xc2, C1_END = 0xa0, DELETE = 0x7f };
    for (const unsigned char *at = (const unsigned char *)name; at && *at; at++)
        if (at[0] == C1_LEAD && at[1] && at[1] < C1_END)
            text_printf(out, "\\x%02x", *++at);
        else if (*at < ' ' || *at == DELETE)
            text_printf(out, "\\x%02x", *at);
        else
            text_putc(out, (char)*at);
}

bool comparison_has_hardware(const foil_comparison *comparison) {
    for (int side = 0; side < 2; side++) {
        const json_t *devices = comparison->sides[side].devices;
        for (size_t i = 0; i < json_array_size(devices); i++)
            if (json_is_true(json_object_get(json_array_get(devices, i), "hardware")))
                return true;
    }
    return false;
}

void say_dispatches(int64_t count, text_buffer *out) {
    text_printf(out, "%" PRId64 " dispatch%s", count, count == 1 ? "" : "es");
}

void say_side(const comparison_side *side, text_buffer *out) {
    text_printf(out, "%s: ", side->role);
    say_name(side->path, out);
    text_puts(out, side->path ? ", " : "");
    if (side->devices)
        say_dispatches(side->dispatch_count, out);
    else
        text_puts(out, side->contents);
    for (size_t i = 0; i < json_array_size(side->devices); i++) {
        const json_t *device = json_array_get(side->devices, i);
        text_puts(out, i ? " and " : " on ");
        say_name(json_string_value(json_object_get(device, "name")), out);
        text_puts(out, " (");
        say_name(json_string_value(json_object_get(device, "backend")), out);
        text_putc(out, ')');
    }
    text_puts(out, side->cut_short ? ", cut short\n" : "\n");
}

void say_header(const foil_comparison *comparison, text_buffer *out) {
    say_side(&comparison->sides[0], out);
    say_side(&comparison->sides[1], out);
    if (!comparison_is_of_arrays(comparison) && !comparison_has_hardware(comparison))
        text_puts(out, "Neither device is real hardware.\n");
    const foil_tolerance *limits = &comparison->tolerance.limits;
    char rtol[NUMBER_TEXT_SIZE];
    char atol[NUMBER_TEXT_SIZE];
    if (comparison->tolerance.is_set)
        text_printf(out, "Tolerance: %" PRIu64 " ULP, rtol %s, atol %s.\n", limits->ulp,
                    number_print(limits->rtol, NUMBER_DOUBLE, rtol),
                    number_print(limits->atol, NUMBER_DOUBLE, atol));
}

static const char *verdict_words(const foil_comparison *comparison, verdict which) {
    return comparison_is_of_arrays(comparison) && which == VERDICT_KERNEL_DIFFERS
               ? "different"
               : verdicts[which].words;
}

static const char *conclusion_of(const foil_comparison *comparison) {
    const uint64_t gaps = comparison_gaps(comparison);
    if (comparison_differs(comparison))
        return "They differ. ";
    if (gaps & FOIL_ALLOW_EMPTY)
        return "Nothing was compared, which fails without --allow-empty. ";
    if (gaps & FOIL_ALLOW_CUT_SHORT)
        return "Nothing differs, but a trace is cut short, which fails without --allow-cut-short. ";
    return "They agree. ";
}

void say_summary(const foil_comparison *comparison, text_buffer *out) {
    static const char *const tallies[VERDICT_COUNT] = {
        [VERDICT_KERNEL_DIFFERS] = "where the kernel differs",
        [VERDICT_INPUTS_DIFFER] = "whose inputs already differed",
        [VERDICT_FAULT] = "with a fault",
    };
    if (comparison_is_of_arrays(comparison)) {
        text_printf(out, "The arrays are %s.",
                    verdict_words(comparison, comparison->outcomes->verdict));
        return;
    }
    size_t counts[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < comparison->outcome_count; i++)
        counts[comparison->outcomes[i].verdict]++;
    text_puts(out, conclusion_of(comparison));
    say_dispatches((int64_t)comparison->outcome_count, out);
    const char *separator = ": ";
    for (int i = 0; i < VERDICT_COUNT; i++) {
        if (!counts[i])
            continue;
        text_printf(out, "%s%zu %s", separator, counts[i],
                    tallies[i] ? tallies[i] : verdicts[i].words);
        separator = ", ";
    }
    text_putc(out, '.');
}

void say_position(const outcome *self, text_buffer *out) {
    text_printf(out, "%" PRId64, self->a < 0 ? self->b : self->a);
    if (self->a >= 0 && self->b >= 0 && self->a != self->b)
        text_printf(out, " (%" PRId64 " in B)", self->b);
}

void say_verdict(const foil_comparison *comparison, const outcome *self, text_buffer *out) {
    text_puts(out, verdict_words(comparison, self->verdict));
}

void say_first_difference(const foil_comparison *comparison, const finding *self,
                          text_buffer *out) {
    const difference *found = &self->difference;
    text_puts(out, self->is_input ? "input " : "");
    say_name(self->argument, out);
    say_name(found->path, out);
    if (self->only_in)
        text_printf(out, ": only %s has it, and wrote %s", self->only_in, found->b);
    else
        text_printf(out, ": %s = %s, %s = %s", comparison->sides[0].role, found->a,
                    comparison->sides[1].role, found->b);
}

static void say_roughly(double value, text_buffer *out) {
    char text[NUMBER_TEXT_SIZE];
    text_puts(out, number_print(value, isinf((float)value) ? NUMBER_DOUBLE : NUMBER_FLOAT, text));
}

void say_errors(const finding *self, text_buffer *out) {
    const difference *found = &self->difference;
    text_printf(out, "%" PRId64 " of %" PRId64 " value%s differ%s", found->count, found->total,
                found->total == 1 ? "" : "s", found->count == 1 ? "s" : "");
    if (self->only_in)
        return;
    if (found->histogram[ULP_NOT_FINITE])
        text_printf(out, ", %" PRId64 " by NaN or infinity", found->histogram[ULP_NOT_FINITE]);
    if (found->max_absolute > 0) {
        text_puts(out, "; largest error: absolute ");
        say_roughly(found->max_absolute, out);
        text_puts(out, ", relative ");
        say_roughly(found->max_relative, out);
    }
    if (found->max_ulp)
        text_printf(out, ", %" PRIu64 " ULP", found->max_ulp);
}

int64_t map_end(const difference_map *map) {
    const int64_t end = map->start + (map->cell_count * map->cell_size);
    return end > map->total && map->total > map->last ? map->total : end;
}

void say_map_range(const difference_map *map, text_buffer *out) {
    text_printf(out, "%s %" PRId64 " to %" PRId64, map->is_in_bytes ? "bytes" : "elements",
                map->start, map_end(map) - 1);
    if (map_end(map) < map->total)
        text_printf(out, " of %" PRId64, map->total);
}

void say_bucket(int bucket, text_buffer *out) {
    if (bucket == ULP_NOT_FINITE)
        text_puts(out, "NaN or infinity");
    else if (bucket == ULP_LARGER)
        text_printf(out, "over %d", 1 << (ULP_LARGER - 1));
    else if (bucket < 2)
        text_printf(out, "%d", 1 << bucket);
    else
        text_printf(out, "%d to %d", (1 << (bucket - 1)) + 1, 1 << bucket);
}

foil_status foil_comparison_report(const foil_comparison *comparison, foil_comparison_format format,
                                   char **text) {
    static void (*const writers[])(const foil_comparison *, text_buffer *) = {
        [FOIL_COMPARISON_TEXT] = comparison_to_text,
        [FOIL_COMPARISON_JSON] = comparison_to_json,
        [FOIL_COMPARISON_HTML] = comparison_to_html,
    };
    if (text)
        *text = NULL;
    if (!comparison || !text || (unsigned)format >= FOIL_COUNT(writers))
        return core_fail(FOIL_ERROR_INVALID, "foil_comparison_report needs a comparison, a format "
                                             "and a place for the text");
    text_buffer out = {0};
    writers[format](comparison, &out);
    return (*text = text_take(&out)) ? FOIL_OK : core_out_of_memory();
}
