/* A list of reports, one for each site. Start from {0}. */
#ifndef FOIL_CORE_REPORT_LIST_H
#define FOIL_CORE_REPORT_LIST_H

#include "support/arena.h"

#include <foil/report.h>

struct foil_reports {
    foil_report *items;
    size_t count, capacity;
    arena memory;
};

/* The entry for the report's site, or NULL. */
foil_report *report_list_find(const foil_reports *list, const foil_report *report);

/* Adds a copy, whose `text` still lacks the count. False when memory runs out. */
bool report_list_add(foil_reports *list, const foil_report *report);

/* Completes each text, once the counts are final. */
void report_list_finish(foil_reports *list);

void report_list_free(foil_reports *list);

#endif
