/* The lines in which two texts differ, as the hunks of a unified diff:
 *
 *     [{"a": 2, "b": 2, "lines": [" float x = in[i];", "-out[i] = x;", "+out[i] = 2 * x;"]}]
 *
 * "a" and "b" number each hunk's first line. Encodings and line ends make no difference. */
#ifndef FOIL_TRACE_LINE_DIFF_H
#define FOIL_TRACE_LINE_DIFF_H

#include <foil/library.h>
#include <jansson.h>

/* NULL when memory runs out. */
json_t *line_diff(const foil_source_file *a, const foil_source_file *b);

#endif
