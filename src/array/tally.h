/* Scatters with an operator, which histograms and reductions by key are made of. */
#ifndef FOIL_ARRAY_TALLY_H
#define FOIL_ARRAY_TALLY_H

#include "array/operand.h"

#include <foil/reduce.h>

typedef struct {
    foil_op op;
    int axis;           /* of the output, or FOIL_FLAT */
    array_span indices; /* those outside the axis, and empty members, are skipped */
    array_span values;  /* they broadcast; without a buffer they are ones */
    bool replaces;      /* it starts from the operator's identity, and not from the output */
} tally_job;

/* Checks that the operator takes such values into such an output. `what` names the values. */
foil_status check_tally(array_call *call, foil_op op, const char *what, array_type values,
                        const array_span *out);

foil_status run_tally(array_call *call, const tally_job *job, const array_span *out);

#endif
