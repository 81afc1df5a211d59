/* What a diff or a replay found, for the reports to present. */
#ifndef FOIL_TRACE_COMPARISON_H
#define FOIL_TRACE_COMPARISON_H

#include "trace/diff/compare.h"
#include "trace/format/reader.h"

#include <foil/trace.h>

typedef enum {
    VERDICT_IDENTICAL,
    VERDICT_WITHIN_TOLERANCE,
    VERDICT_IGNORED,
    VERDICT_KERNEL_DIFFERS, /* this one and the rest are failures */
    VERDICT_INPUTS_DIFFER,
    VERDICT_FAULT,
    VERDICT_ONLY_A,
    VERDICT_ONLY_B,
    VERDICT_COUNT
} verdict;

typedef enum {
    REMARK_INPUTS_DIFFER = 1 << 0, /* but the results agree */
    REMARK_INPUTS_CLOSE = 1 << 1,
    REMARK_CODE_DIFFERS = 1 << 2,
    REMARK_LAUNCH_DIFFERS = 1 << 3,
    REMARK_RECORDED_FAULT = 1 << 4,
    REMARK_END = 1 << 5
} remark;

typedef struct {
    const char *argument;
    bool is_input;
    const char *only_in; /* NULL, or the side that alone has these bytes, and changed them */
    difference difference;
} finding;

/* A dispatch of one side with its counterpart in the other, or else two arrays. */
typedef struct {
    int64_t a, b; /* -1 for none */
    const char *kernel, *label;
    const char *explanation; /* may be NULL, as may the label */
    verdict verdict;
    unsigned remarks;
    uint64_t max_ulp;
    size_t first_finding, finding_count; /* the outputs, then the inputs */
} outcome;

typedef struct {
    const char *role; /* "A", "recorded"... */
    const char *path;
    json_t *devices; /* NULL for an array */
    const char *contents;
    int64_t dispatch_count;
    bool cut_short;
} comparison_side;

struct foil_comparison {
    comparison_side sides[2];
    tolerance tolerance;
    outcome *outcomes;
    size_t outcome_count, outcome_capacity;
    finding *findings;
    size_t finding_count, finding_capacity;
    int64_t histogram[ULP_BUCKETS]; /* of every output */
    arena strings;
};

foil_comparison *comparison_create(const tolerance_rules *rules, const char *a, const char *b);

/* Hands the comparison to the caller, or releases it after a failure. */
foil_status comparison_finish(foil_comparison *self, foil_status status, foil_comparison **result);

void comparison_describe_trace(foil_comparison *self, int side, const trace_reader *trace);

/* The new outcome is valid until the next, and NULL when memory runs out. */
outcome *comparison_add(foil_comparison *self, int64_t a, int64_t b, const char *kernel,
                        const char *label);

/* Compares, and keeps `about` with what it found in the latest outcome if that is a difference.
 * Bytes that cannot be read leave the comparison as it was. */
foil_status comparison_examine(foil_comparison *self, const compare_task *task, finding *about);

static inline bool outcome_fails(const outcome *self) {
    return self->verdict >= VERDICT_KERNEL_DIFFERS;
}

static inline bool comparison_is_of_arrays(const foil_comparison *self) {
    return !self->sides[0].devices;
}

#endif
