/* A device of the case's own, whose reports it inspects. */
#ifndef FOIL_CONFORMANCE_CHECKED_H
#define FOIL_CONFORMANCE_CHECKED_H

#include "conformance/host/fixtures.h"

/* Skips the case on a back end with no checks. Reports are not printed. */
foil_device *checked_device(const char *checks);

/* Each result lasts until the case ends. The source is called "test.metal", and buffers hold zeros.
 */
foil_pipeline *checked_pipeline(foil_device *device, const char *source, const char *kernel);
foil_buffer *checked_buffer(foil_device *device, int64_t length);

/* Waits, checks that the wait fails exactly if a report is an error, and takes the reports. */
const foil_reports *checked_reports(foil_device *device);

#endif
