/* Conformance suites: cases as in test.h that use the public API only and run on any back end.
 *
 * All cases share one device. When a case ends, the harness waits for that device, and the case
 * fails on any error or report that it has not declared. */
#ifndef FOIL_HARNESS_CONFORMANCE_H
#define FOIL_HARNESS_CONFORMANCE_H

#include "conformance/harness/test.h"

#include <foil/foil.h>

/* Ends the case, with Foil's message, unless the call succeeds. */
#define OK(call) REQUIRE_MSG((call) == FOIL_OK, "%s failed: %s", #call, foil_last_error())

/* Checks that the call fails with this status and a message that contains `part`. */
#define FAILS(call, status, part) test_check_failure(__FILE__, __LINE__, #call, call, status, part)

/* Skips the case unless the device has these foil_capability bits. */
#define NEED(capabilities) test_need(capabilities)

/* Skips the case unless sources get this language version or a later one. */
#define NEED_LANGUAGE(major, minor) test_need_language(FOIL_MSL(major, minor))

/* What follows holds on the emulator, but Metal's specification does not promise it. Any other
 * device runs it too, and is then excused a failure. */
void test_assume(void);

foil_device *test_device(void);

/* What NEED asks. bfloat also takes a language that has it. */
bool test_has(uint64_t capabilities);

/* Another device on the same back end, closed when the case ends. It is never recorded, and its
 * reports are the case's own business. `desc` may be NULL. */
foil_device *test_open_device(const foil_device_desc *desc);

/* Sets an option of the shared device until the case ends. */
void test_set_option(const char *name, const char *value);

/* Compiled with default options, once for the whole run. Do not release them. */
foil_library *test_library(const char *source);
foil_pipeline *test_pipeline(const char *source, const char *kernel);

/* A buffer in the default storage that holds `data`, or zeros if that is NULL. */
foil_buffer *test_buffer(const void *data, int64_t length);

/* Waits, and gives a copy of the whole buffer. Both last until the case ends. */
void *test_read(foil_buffer *buffer);

/* Declares foil_check bits that the case may cause. An expected kind must be reported if the
 * device has FOIL_CAP_CHECKS and that check is in force. */
void test_expect_report(uint32_t kinds);
void test_allow_report(uint32_t kinds);

/* What the macros expand to. */
bool test_check_failure(const char *file, int line, const char *call, foil_status actual,
                        foil_status expected, const char *part);
void test_need(uint64_t capabilities);
void test_need_language(int version);

#endif
