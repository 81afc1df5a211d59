/* lcov's tracefiles, as geninfo(1) describes them. */
#ifndef FOIL_COVERAGE_TRACEFILE_H
#define FOIL_COVERAGE_TRACEFILE_H

#include "support/text.h"

#include <stdint.h>

/* The first line of each of Foil's records. */
#define TRACEFILE_MARK "TN:foil\n"

typedef enum { COVERAGE_FUNCTION, COVERAGE_BRANCH, COVERAGE_LINE, COVERAGE_KINDS } coverage_kind;

/* The strings are borrowed, and hold no line break. */
typedef struct {
    const char *file;
    coverage_kind kind;
    int line;
    const char *name; /* of a function */
    int branch, arm;  /* which branch of the line, and which way from it */
    uint64_t threads;
} coverage_count;

/* Start from {0}, and free `items`. Running out of memory sticks. */
typedef struct {
    coverage_count *items;
    size_t count, capacity;
    bool failed;
} coverage_counts;

typedef struct {
    uint64_t found[COVERAGE_KINDS], hit[COVERAGE_KINDS];
} coverage_totals;

void tracefile_add(coverage_counts *counts, coverage_count count);

/* Adds the counts of what tracefile_write wrote. Their strings are cut out of `text`. */
void tracefile_read(char *text, coverage_counts *counts);

/* Sorts the counts, adds up those of one thing, and appends a record for each file. */
coverage_totals tracefile_write(coverage_counts *counts, text_buffer *text);

#endif
