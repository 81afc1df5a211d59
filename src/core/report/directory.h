/* Reports that cross processes, through the directory that FOIL_REPORT_DIR names. */
#ifndef FOIL_CORE_REPORT_DIRECTORY_H
#define FOIL_CORE_REPORT_DIRECTORY_H

#include <foil/report.h>

/* Does nothing unless the variable is set. The report's `text` must lack the count. */
void report_directory_write(const foil_report *report);

/* Leaves a file of this name there, so that `foil exec` can tell that a watch has printed. */
#define REPORT_WATCH_MARK "watched"
void report_directory_note_watch(void);

#endif
