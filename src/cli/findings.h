/* Reports in the forms that CI services read. A file is named from the top of the checkout, which
 * is GITHUB_WORKSPACE or else the working directory. */
#ifndef FOIL_CLI_FINDINGS_H
#define FOIL_CLI_FINDINGS_H

#include <foil/report.h>

/* Writes SARIF 2.1.0, and gives the exit status. A report with no source line is placed in the file
 * `program`. `failure` says how that failed, or is NULL. */
int findings_write_sarif(const foil_reports *reports, const char *program, const char *failure,
                         const char *path);

/* Under GitHub Actions, prints a workflow command for each report on standard error. */
void findings_annotate(const foil_reports *reports);

#endif
