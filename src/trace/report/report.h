/* The three forms of a comparison's report, and the wording that they share. Each function appends
 * plain text, with nothing in it that a terminal would obey. */
#ifndef FOIL_TRACE_REPORT_H
#define FOIL_TRACE_REPORT_H

#include "trace/diff/comparison.h"

void comparison_to_text(const foil_comparison *comparison, text_buffer *out);
void comparison_to_json(const foil_comparison *comparison, text_buffer *out);
void comparison_to_html(const foil_comparison *comparison, text_buffer *out);

const char *verdict_key(verdict which); /* such as "kernel-differs" */
const char *remark_key(remark which);
const char *remark_sentence(remark which);
bool comparison_has_hardware(const foil_comparison *comparison);

/* Lines on both sides and on the tolerance. */
void say_header(const foil_comparison *comparison, text_buffer *out);

/* One line each, with no newline. */
void say_summary(const foil_comparison *comparison, text_buffer *out);
void say_position(const outcome *self, text_buffer *out);
void say_verdict(const foil_comparison *comparison, const outcome *self, text_buffer *out);
void say_first_difference(const foil_comparison *comparison, const finding *self, text_buffer *out);
void say_errors(const finding *self, text_buffer *out);
void say_bucket(int bucket, text_buffer *out);
void say_name(const char *name, text_buffer *out);

#endif
