#include "tests/framework/reports.h"

#include "support/file.h"

#include <foil/foil.h>

static const char *directory(void) {
    return test_format("%s/reports", test_directory());
}

static void stop_reporting(void *unused) {
    (void)unused;
    unsetenv("FOIL_REPORT_DIR");
    (void)foil_preference_override("checks", NULL);
    (void)foil_preference_override("keep_going", NULL);
    (void)foil_preference_override("timeout", NULL);
}

id begin_reporting(const char *checks) {
    id device = begin();
    REQUIRE(file_make_directories(directory()) && setenv("FOIL_REPORT_DIR", directory(), 1) == 0);
    REQUIRE(foil_preference_override("checks", checks) == FOIL_OK);
    test_defer(stop_reporting, NULL);
    return device;
}

const char *new_reports(void) {
    foil_reports *reports = NULL;
    REQUIRE(foil_reports_gather(directory(), &reports) == FOIL_OK);
    const char *all = "";
    for (int64_t i = 0; i < foil_reports_count(reports); i++)
        all = test_format("%s%s\n", all, foil_reports_get(reports, i)->text);
    foil_reports_release(reports);
    REQUIRE(file_remove_tree(directory()) && file_make_directories(directory()));
    return all;
}
