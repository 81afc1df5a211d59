/* One run of the conformance suites. */
#ifndef FOIL_HARNESS_RUNNER_H
#define FOIL_HARNESS_RUNNER_H

typedef struct {
    const char *backend; /* NULL for the default */
    const char *filter;  /* as in test_options */
    const char *suite;
    const char *record; /* a directory for a trace of the shared device */
    const char *junit;
} conformance_options;

/* Runs the suites that are linked in. Returns what test_run does, or 2 without a device. */
int conformance_run(const conformance_options *options);

#endif
