/* A coverage file and what lies beside it, which any number of processes may add to. Each `path` is
 * absolute.
 *
 *     FILE                      lcov's tracefile
 *     FILE.summary.txt          for people
 *     FILE.foil/kernels.jsonl   summary.h's counts
 *     FILE.foil/NAME.metal      each source that is not on the disk as it was compiled */
#ifndef FOIL_COVERAGE_STORE_H
#define FOIL_COVERAGE_STORE_H

#include "coverage/tracefile.h"

#include <foil/base.h>
#include <jansson.h>

/* `kernels` is as summary.h has it. NULL stands for a lack of memory. */
foil_status coverage_store_add(const char *path, coverage_counts *counts, const json_t *kernels);

/* Keeps a source, under a name that starts with `title`. `saved` gets its path, for free(). */
foil_status coverage_store_source(const char *path, const char *title, const char *text,
                                  size_t size, char **saved);

/* Finishes each file that this process has added to since it last did. Exiting does so too. */
void coverage_store_finish_all(void);

#endif
