/* The one file that a Mac's owner sends: a gzipped tar archive of the folder foil-probe, which has
 * answers.json, conformance.txt and conformance.trace. Each function gives an exit status. */
#ifndef FOIL_CLI_BUNDLE_H
#define FOIL_CLI_BUNDLE_H

#include <jansson.h>

/* Runs the conformance suite on `backend`, whose failures are no error here. `filter` may be NULL.
 */
int bundle_write(const char *path, const json_t *answers, const char *backend, const char *filter);

/* Reads only the answers and the suite's log, and writes no file that the archive names. */
int bundle_print(const char *path);

#endif
