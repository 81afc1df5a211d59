/* Taking the empty members out of arrays of unions. An array of any other type has none. */
#ifndef FOIL_MISSING_H
#define FOIL_MISSING_H

#include <foil/array.h>

FOIL_BEGIN_DECLS

/* Copies an array, with `fallback` in place of each empty member. That may be an array, which
 * broadcasts, and may have empty members itself if the output can hold them. */
foil_status foil_coalesce(foil_array *out, const foil_array *array, foil_value fallback);

/* Waits, and makes a vector of the elements that are not empty, as FOIL_RESULT does. Its type is
 * the one member that is left, or else a union of them. */
foil_status foil_drop_empty(const foil_array *array, foil_array **kept);

FOIL_END_DECLS

#endif
