/* Coverage of kernels' sources, in lcov's format. docs/debugging.md describes the files.
 *
 * While the emulator's option `coverage` or the variable FOIL_COVERAGE names a file, each launch
 * adds its counts to it. Any number of devices and processes may share one. */
#ifndef FOIL_COVERAGE_H
#define FOIL_COVERAGE_H

#include <foil/base.h>

FOIL_BEGIN_DECLS

/* Starts the counts from nothing. A file that is not lcov's is an error, and is left alone. */
foil_status foil_coverage_begin(const char *path);

/* Merges the file's records into one for each source, and writes the summary beside it. Closing a
 * device and exiting do that too. `summary` may be NULL, and otherwise gets that text, for
 * foil_free. Launches may go on adding to the file afterwards. */
foil_status foil_coverage_finish(const char *path, char **summary);

FOIL_END_DECLS

#endif
