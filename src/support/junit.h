/* JUnit XML, as CI services read it. Start from {0}. Any bytes are safe in any string. */
#ifndef FOIL_SUPPORT_JUNIT_H
#define FOIL_SUPPORT_JUNIT_H

#include "support/text.h"

typedef enum { JUNIT_PASSED, JUNIT_FAILED, JUNIT_SKIPPED } junit_outcome;

typedef struct {
    const char *group; /* the "classname" */
    const char *name;
    junit_outcome outcome;
    const char *message; /* one line on why it failed or was skipped; may be NULL */
    const char *details; /* the failure in full, or otherwise the output; may be NULL */
    double seconds;
} junit_case;

typedef struct {
    text_buffer cases;
    int counts[3]; /* by junit_outcome */
    double seconds;
} junit_report;

void junit_add(junit_report *report, const junit_case *test);

/* Writes one suite. On failure, errno has the cause. */
bool junit_write(const junit_report *report, const char *suite, const char *path);

void junit_free(junit_report *report);

/* Appends `string` so that XML and HTML show it as text, in an element or a quoted attribute. */
void xml_escape(text_buffer *text, const char *string);

#endif
