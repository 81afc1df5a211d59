/* Much of an overflow check is only needed to word its report. This finds that part, so that the
 * bytecode can skip it, behind tests that every report must pass. */
#ifndef FOIL_EMIT_REPORTS_H
#define FOIL_EMIT_REPORTS_H

#include "emulator/compiler/ir/ir.h"

enum { MAX_GUARDS = 4 };

/* A REPORT's condition can hold only if one of these `tests` has the value `outcomes`. */
typedef struct {
    int count;
    const ir_value *tests[MAX_GUARDS];
    bool outcomes[MAX_GUARDS];
} report_guards;

report_guards reports_find_guards(const ir_value *report);

/* By value, nonzero if anything but reports depends on it. */
ir_int_map reports_find_essentials(ir_function *fn);

#endif
