/* The conformance suites are a program of their own, so that foil needs no CUnit. */
#ifndef FOIL_CLI_CONFORMANCE_H
#define FOIL_CLI_CONFORMANCE_H

/* That program's path. */
const char *conformance_runner(void);

#endif
