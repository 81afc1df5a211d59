/* The three forms of a comparison's report, and the wording that they share. Each function appends
 * plain text, with nothing in it that a terminal would obey. */
#ifndef FOIL_TRACE_REPORT_H
#define FOIL_TRACE_REPORT_H

#include "trace/diff/comparison.h"

void comparison_to_text(const foil_comparison *comparison, text_buffer *out);
void comparison_to_json(const foil_comparison *comparison, text_buffer *out);
void comparison_to_html(const foil_comparison *comparison, text_buffer *out);
void pictures_to_html(const foil_comparison *comparison, const pictures *shown, text_buffer *out);

const char *verdict_key(verdict which); /* such as "kernel-differs" */
const char *remark_key(remark which);
bool comparison_has_hardware(const foil_comparison *comparison);

/* Whole lines: on both sides and the tolerance; on one side; on a dispatch's test, grid, constants
 * and scalar arguments; and on a change, with `-` or `+` first on those of one side alone. */
void say_header(const foil_comparison *comparison, text_buffer *out);
void say_side(const comparison_side *side, text_buffer *out);
void say_launch(const outcome *self, text_buffer *out);
void say_change(const foil_comparison *comparison, size_t number, text_buffer *out);

/* The same for a summary.h. `other` is B's, and may be NULL. */
void say_summaries(const json_t *own, const json_t *other, text_buffer *out);

/* Lines that were made by the above, each after `indent`. Gives how many were beyond `most`. */
size_t say_indented(const text_buffer *lines, const char *indent, size_t most, text_buffer *out);

/* One line each, with no newline. */
void say_summary(const foil_comparison *comparison, text_buffer *out);
void say_position(const outcome *self, text_buffer *out);
void say_verdict(const foil_comparison *comparison, const outcome *self, text_buffer *out);
void say_remark(const outcome *self, remark which, text_buffer *out);
void say_first_difference(const foil_comparison *comparison, const finding *self, text_buffer *out);
void say_errors(const finding *self, text_buffer *out);
void say_map_range(const difference_map *map, text_buffer *out);
void say_bucket(int bucket, text_buffer *out);
void say_name(const char *name, text_buffer *out);
void say_code(const char *line, size_t length, text_buffer *out);
void say_dispatches(int64_t count, text_buffer *out);

/* Where a map's cells end, which is at its total or before. */
int64_t map_end(const difference_map *map);

#endif
