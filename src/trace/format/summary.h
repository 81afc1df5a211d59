/* What tells one launch from another at a glance, for reports and listings:
 *
 *     {"threads": [64, 1, 1], "group_size": [32, 1, 1],
 *      "constants": {"causal": "1"}, "scalars": {"args.rows": "8", "scale": "0.5"}}
 *
 * A grid of whole threadgroups has "groups" in place of "threads". */
#ifndef FOIL_TRACE_SUMMARY_H
#define FOIL_TRACE_SUMMARY_H

#include "trace/format/records.h"

foil_status summary_make(const trace_dispatch *dispatch, json_t **summary);

#endif
