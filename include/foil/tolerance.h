/* How far apart floats may be, in tests and between traces. */
#ifndef FOIL_TOLERANCE_H
#define FOIL_TOLERANCE_H

#include <foil/base.h>

/* Two floats agree when they are at most `ulp` apart, or when |a - b| <= atol + rtol * |a|. */
typedef struct foil_tolerance {
    uint64_t ulp;
    double rtol, atol;
} foil_tolerance;

#endif
