/* A report as a compiler would print it. Each result is for free(), or NULL. */
#ifndef FOIL_CORE_REPORT_TEXT_H
#define FOIL_CORE_REPORT_TEXT_H

#include <foil/library.h>
#include <foil/report.h>

/* Everything but the count. Source lines come from `library`, which may be NULL, and never from the
 * disk, where they may have changed. */
char *report_text(const foil_report *report, const foil_library_desc *library);

/* The report's `text`, followed by its count. */
char *report_text_with_count(const foil_report *report);

/* The length of the number that starts at `at` in a message, or 0. A name's digits are none. */
size_t report_number_length(const char *message, const char *at);

#endif
