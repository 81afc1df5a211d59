/* The rules under `suppress` in the preferences. docs/checks.md gives their form. */
#ifndef FOIL_CORE_REPORT_SUPPRESS_H
#define FOIL_CORE_REPORT_SUPPRESS_H

#include <foil/report.h>

/* Fails, naming the rule, if one is malformed. */
foil_status report_rules_validate(void);

/* Malformed rules silence nothing. */
bool report_is_suppressed(const foil_report *report);

#endif
