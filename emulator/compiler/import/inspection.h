/* The importer's part in coverage and watches. It adds their operations as it reads the user's
 * functions, before anything is folded or merged, so that they follow the source. */
#ifndef FOIL_IMPORT_INSPECTION_H
#define FOIL_IMPORT_INSPECTION_H

#include "emulator/compiler/import/importer.h"
#include "emulator/compiler/inspect/plan.h"
#include "emulator/compiler/inspect/stops.h"

struct import_inspector {
    coverage_plan plan; /* its `json` is NULL without coverage */
    json_t *watches;    /* NULL without any */
    json_t *pieces;
    table seen, stops;
};

/* watches.c */
void import_watch(importer *im, const watch_stop *stop, LLVMValueRef before);

#endif
