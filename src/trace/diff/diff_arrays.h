/* Compares two .npy files as if each were the one output of a dispatch. */
#ifndef FOIL_TRACE_DIFF_ARRAYS_H
#define FOIL_TRACE_DIFF_ARRAYS_H

#include "trace/diff/comparison.h"

foil_status diff_arrays(const foil_diff_desc *desc, foil_comparison *comparison);

#endif
