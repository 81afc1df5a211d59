/* What the compiler, the interpreter and the device share about coverage and watches. abi.md gives
 * the two tables of a program's description that these refer to. */
#ifndef FOIL_RUNTIME_INSPECTION_H
#define FOIL_RUNTIME_INSPECTION_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* A probe is a run of counters: how often a SIMD-group came by, how often its lanes then chose
 * different arms, and the threads that chose each arm. The start of a block has one arm. */
enum { PROBE_VISITS, PROBE_SPLITS, PROBE_FIRST_ARM };

/* What follows the text of one piece of a watch's line. */
typedef enum {
    SHOW_NOTHING,
    SHOW_START, /* the thread's position; the value says whether the lane prints this line */
    SHOW_END,
    SHOW_BOOL,
    SHOW_SIGNED,
    SHOW_UNSIGNED,
    SHOW_HALF,
    SHOW_BFLOAT,
    SHOW_FLOAT,
    SHOW_POINTER,
} show_format;

/* What all threads did to one object. */
typedef struct {
    uint64_t bytes_read, bytes_written, atomics;
} emu_traffic;

/* One launch's counts. Objects are those of the description, after one that stands for any other
 * buffer. */
typedef struct emu_counts {
    const json_t *plan, *objects;
    const uint64_t *counters;
    size_t counter_count;
    const emu_traffic *traffic;
} emu_counts;

#endif
