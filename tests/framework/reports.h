/* The reports that a case's calls give, read back as `foil exec` reads them. */
#ifndef FOIL_TESTS_FRAMEWORK_REPORTS_H
#define FOIL_TESTS_FRAMEWORK_REPORTS_H

#include "tests/framework/client.h"

#include <stdlib.h>

/* Starts a case as begin() does, under these checks, and collects its reports. */
id begin_reporting(const char *checks);

/* The text of those since the last call; empty if there are none. */
const char *new_reports(void);

/* Checks that the statement aborts under the validation layer, and then runs it without. */
#define REPORTS(severity, statement, part)                                                         \
    do {                                                                                           \
        ABORTS((setenv("MTL_DEBUG_LAYER", "1", 1), (void)(statement)), part);                      \
        statement;                                                                                 \
        const char *reported = new_reports();                                                      \
        CHECK_CONTAINS(reported, severity ": [api-misuse]");                                       \
        CHECK_CONTAINS(reported, part);                                                            \
    } while (0)
#define WARNS(statement, part) REPORTS("warning", statement, part)
#define FAILS(statement, part) REPORTS("error", statement, part)

#endif
