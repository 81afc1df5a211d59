/* One dispatch to a line, each made and written in turn, so that a long trace takes little memory.
 */
#include "support/json.h"
#include "trace/format/describe.h"
#include "trace/report/report.h"
#include "trace/report/tally.h"

#include <math.h>
#include <stdlib.h>

enum { REPORT_VERSION = 1 };

static void write_value(json_t *json, text_buffer *out) {
    char *line = json ? json_to_line(json, JSON_ENCODE_ANY) : NULL;
    text_puts(out, line ? line : "");
    out->failed |= !line;
    free(line);
    json_decref(json);
}

static json_t *optional_text(const char *text) {
    return text ? json_readable(text) : json_null();
}

static json_t *optional_index(int64_t index) {
    return index < 0 ? json_null() : json_integer(index);
}

static json_t *finite_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *ulp_json(uint64_t ulp) {
    return json_integer(ulp > INT64_MAX ? INT64_MAX : (json_int_t)ulp);
}

static json_t *side_json(const comparison_side *side) {
    if (!side->devices)
        return json_pack("{s:o, s:s}", "path", json_readable(side->path), "array", side->contents);
    return json_pack("{s:o, s:O, s:I, s:b}", "path", optional_text(side->path), "devices",
                     side->devices, "dispatch_count", (json_int_t)side->dispatch_count, "cut_short",
                     side->cut_short);
}

static json_t *histogram_json(const int64_t counts[ULP_BUCKETS]) {
    json_t *list = json_array();
    for (int i = 0; i < ULP_BUCKETS; i++) {
        if (!counts[i])
            continue;
        text_buffer name = {0};
        say_bucket(i, &name);
        list = json_appended(list, json_pack("{s:s, s:I}", "ulp", name.failed ? NULL : name.data,
                                             "count", (json_int_t)counts[i]));
        text_free(&name);
    }
    return list;
}

static json_t *map_json(const difference_map *map) {
    json_t *cells = json_array();
    for (int i = 0; i < map->cell_count; i++)
        cells = json_appended(cells, json_integer(map->cells[i]));
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:I, s:o}", "unit",
                     map->is_in_bytes ? "byte" : "element", "total", (json_int_t)map->total,
                     "first", (json_int_t)map->first, "last", (json_int_t)map->last, "start",
                     (json_int_t)map->start, "cell_size", (json_int_t)map->cell_size, "cells",
                     cells);
}

static json_t *finding_json(const finding *self) {
    const difference *found = &self->difference;
    return json_pack("{s:o, s:s, s:s?, s:o, s:I, s:s, s:s, s:I, s:I, s:o, s:o, s:o, s:I, s:o}",
                     "argument", json_readable(self->argument), "role",
                     self->is_input ? "input" : "output", "only_in", self->only_in, "element",
                     json_readable(found->path), "offset", (json_int_t)found->offset, "a", found->a,
                     "b", found->b, "count", (json_int_t)found->count, "not_finite",
                     (json_int_t)found->histogram[ULP_NOT_FINITE], "max_absolute",
                     finite_or_null(found->max_absolute), "max_relative",
                     finite_or_null(found->max_relative), "max_ulp", ulp_json(found->max_ulp),
                     "total", (json_int_t)found->total, "map", map_json(&found->map));
}

static json_t *launch_json(const char *line) {
    return line ? json_loads(line, 0, NULL) : json_null();
}

static json_t *outcome_json(const foil_comparison *comparison, const outcome *self) {
    json_t *notes = json_array();
    for (unsigned bit = 1; bit < REMARK_END; bit <<= 1)
        if (self->remarks & bit)
            notes = json_appended(notes, json_string(remark_key(bit)));
    json_t *differences = json_array();
    for (size_t i = 0; i < self->finding_count; i++)
        differences = json_appended(differences,
                                    finding_json(&comparison->findings[self->first_finding + i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "a",
                     optional_index(self->a), "b", optional_index(self->b), "kernel",
                     json_readable(self->kernel), "label", optional_text(self->label), "verdict",
                     verdict_key(self->verdict), "max_ulp", ulp_json(self->max_ulp), "notes", notes,
                     "explanation", optional_text(self->explanation), "differences", differences,
                     "test", optional_text(self->test), "launch", launch_json(self->launches[0]),
                     "launch_b", launch_json(self->launches[1]), "change",
                     self->change ? json_integer((json_int_t)self->change) : json_null());
}

static void write_kernels(const foil_comparison *comparison, text_buffer *out) {
    const tally_list kernels =
        comparison_is_of_arrays(comparison) ? (tally_list){0} : tally_kernels(comparison, out);
    for (size_t i = 0; i < kernels.count; i++) {
        const tally *kernel = &kernels.items[i];
        text_puts(out, i ? ",\n" : "\n");
        write_value(json_pack("{s:o, s:I, s:I, s:o}", "kernel", json_readable(kernel->kernel),
                              "dispatches", (json_int_t)kernel->dispatches, "differing",
                              (json_int_t)kernel->failures, "max_ulp", ulp_json(kernel->max_ulp)),
                    out);
    }
    free(kernels.items);
}

void comparison_to_json(const foil_comparison *comparison, text_buffer *out) {
    text_printf(out, "{\"version\":%d,\"agree\":%s,\"hardware\":%s,\n\"a\":", REPORT_VERSION,
                foil_comparison_agrees(comparison) ? "true" : "false",
                comparison_has_hardware(comparison) ? "true" : "false");
    write_value(side_json(&comparison->sides[0]), out);
    text_puts(out, ",\n\"b\":");
    write_value(side_json(&comparison->sides[1]), out);
    text_puts(out, ",\n\"histogram\":");
    write_value(histogram_json(comparison->histogram), out);
    text_puts(out, ",\n\"changes\":");
    write_value(comparison->changes ? json_incref(comparison->changes) : json_array(), out);
    text_puts(out, ",\n\"kernels\":[");
    write_kernels(comparison, out);
    text_puts(out, "],\n\"dispatches\":[");
    for (size_t i = 0; i < comparison->outcome_count; i++) {
        text_puts(out, i ? ",\n" : "\n");
        write_value(outcome_json(comparison, &comparison->outcomes[i]), out);
    }
    text_puts(out, "\n]}\n");
}
