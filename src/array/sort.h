/* Sorting and searching in the built-in order, as steps of other operations. */
#ifndef FOIL_ARRAY_SORT_H
#define FOIL_ARRAY_SORT_H

#include "array/call.h"

/* Sorts along the axes, into temporary vectors that have the lines end to end. `origins` may be
 * NULL, or receives where in its line each element was. */
foil_status run_sort(array_call *call, const array_span *source, axis_set axes, bool descending,
                     array_span *sorted, array_span *origins);

/* For each of `values`, the first or last place for it in a rising vector. */
foil_status run_search(array_call *call, const array_span *out, const array_span *sorted,
                       const array_span *values, bool after_equals);

/* In radix.c. Sorts a temporary vector of fewer than 2^32 unsigned keys of so many bits, and may
 * replace it with another. */
foil_status run_radix_sort(array_call *call, array_span *keys, int bits);

#endif
