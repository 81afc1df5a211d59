/* Pairs the dispatches of two traces, whose launches and order of threads may differ. */
#ifndef FOIL_TRACE_ALIGN_H
#define FOIL_TRACE_ALIGN_H

#include "trace/format/reader.h"

#define UNPAIRED SIZE_MAX

/* Gives each dispatch's counterpart, or UNPAIRED: `partners[0]` for a's, `partners[1]` for b's.
 * Free both whatever this returns. */
foil_status align_traces(const trace_reader *a, const trace_reader *b, size_t *partners[2]);

#endif
