/* How two libraries differ in what could change a result:
 *
 *     {"options": [{"name": "math", "a": "fast", "b": "safe"}, {"name": "macro TILE", "a":
 * null...}], "files": [{"a": PATH, "b": PATH, "hunks": as in line_diff.h}]}
 *
 * Paths alone make no difference, since the two may come from different machines. */
#ifndef FOIL_TRACE_CHANGE_H
#define FOIL_TRACE_CHANGE_H

#include "core/error.h"

#include <foil/library.h>
#include <jansson.h>

/* Gives NULL when nothing differs. */
foil_status change_between(const foil_library_desc *a, const foil_library_desc *b, json_t **change);

#endif
