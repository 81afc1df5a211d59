/* Compares two runs of one dispatch, and says whether the kernel or its inputs are to blame. */
#ifndef FOIL_TRACE_JUDGE_H
#define FOIL_TRACE_JUDGE_H

#include "trace/diff/comparison.h"

/* Fills in the comparison's latest outcome. */
foil_status judge_dispatches(foil_comparison *comparison, const tolerance_rules *rules,
                             const trace_dispatch *a, const trace_dispatch *b);

#endif
