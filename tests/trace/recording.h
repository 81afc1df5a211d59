/* Records small programs through the public API, and reads the reports on them. */
#ifndef FOIL_TESTS_TRACE_RECORDING_H
#define FOIL_TESTS_TRACE_RECORDING_H

#include "conformance/harness/test.h"

#include <foil/foil.h>
#include <jansson.h>

#define OK(call) REQUIRE_MSG((call) == FOIL_OK, "%s failed: %s", #call, foil_last_error())

/* Everything here lasts until the case ends. */
typedef struct {
    const char *path;
    foil_device *device;
    foil_library *library; /* of kernels.metal */
} recording;

recording start_recording(const char *name);
foil_pipeline *kernel_of(const recording *self, const char *name);
foil_buffer *buffer_of(const recording *self, const void *data, int64_t length);

/* Launches and waits. The arguments take slots from 0, and end with {0}. */
#define RUN(pipeline, threads, ...)                                                                \
    run_kernel(pipeline, threads, (foil_argument[]){__VA_ARGS__, {0}})
void run_kernel(foil_pipeline *pipeline, int64_t threads, foil_argument *arguments);

#define BYTES(value) {.bytes = &(value), .length = sizeof(value)}

extern const foil_tolerance exactly;

/* The JSON reports. */
json_t *diff_of(const recording *a, const recording *b, const foil_tolerance *tolerance);
json_t *replay_of(const foil_replay_desc *desc);

/* A value as text, by a path such as "dispatches/0/kernel". A missing one is "absent". */
const char *field(const json_t *report, const char *path);

/* One letter for each dispatch: = identical, ~ within tolerance, K kernel, I inputs, A or B extra,
 * F fault, - ignored. */
const char *verdicts(const json_t *report);

#endif
