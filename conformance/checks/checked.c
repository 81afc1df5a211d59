#include "conformance/checks/checked.h"

static void ignore(const foil_report *report, void *context) {
    (void)report;
    (void)context;
}

foil_device *checked_device(const char *checks) {
    NEED(FOIL_CAP_CHECKS);
    foil_device *device = test_open_device(&(foil_device_desc){.checks = checks});
    OK(foil_device_set_report_handler(device, ignore, NULL));
    return device;
}

foil_pipeline *checked_pipeline(foil_device *device, const char *source, const char *kernel) {
    return host_pipeline(
        host_library(device, &(foil_library_desc){.source = source, .path = "test.metal"}),
        &(foil_pipeline_desc){.kernel = kernel});
}

foil_buffer *checked_buffer(foil_device *device, int64_t length) {
    return host_buffer(device, FOIL_STORAGE_PRIVATE, length);
}

static void release_reports(void *reports) {
    foil_reports_release(reports);
}

const foil_reports *checked_reports(foil_device *device) {
    const foil_status status = foil_device_wait(device);
    REQUIRE_MSG(status == FOIL_OK || status == FOIL_ERROR_FAULT, "%s", foil_last_error());
    foil_reports *reports = NULL;
    OK(foil_device_take_reports(device, &reports));
    bool any_error = false;
    for (int64_t i = 0; i < foil_reports_count(reports); i++)
        any_error |= !foil_reports_get(reports, i)->is_warning;
    CHECK_INT(status, any_error ? FOIL_ERROR_FAULT : FOIL_OK);
    return test_defer(release_reports, reports);
}
