/* Counts and fails the allocations of Foil's own code and of Jansson, but not other libraries'. The
 * program is linked with --wrap for each allocation function. */
#ifndef FOIL_TESTS_HEAP_H
#define FOIL_TESTS_HEAP_H

#include <stdint.h>

/* Starts counting. The allocation with this number, from 1, fails; 0 fails none. */
void heap_watch(int64_t failing);
void heap_stop_failing(void);

typedef struct {
    int64_t asked, live;
} heap_counts;

/* Since heap_watch, which this ends. */
heap_counts heap_stop(void);

#endif
