/* What a diff or a replay found, for the reports to present. */
#ifndef FOIL_TRACE_COMPARISON_H
#define FOIL_TRACE_COMPARISON_H

#include "support/table.h"
#include "trace/diff/pictures.h"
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
    const pictures *pictures; /* of a texture, for the first few; or NULL */
} finding;

/* A dispatch of one side with its counterpart in the other, or else two arrays. */
typedef struct {
    int64_t a, b; /* -1 for none */
    const char *kernel;
    const char *label, *test, *explanation; /* may be NULL */
    const char *launches[2]; /* each side's summary.h as text; the second only if it differs */
    size_t change;           /* its number among the comparison's, from 1, or 0 */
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
    uint64_t allowed; /* foil_allowance bits */
    outcome *outcomes;
    size_t outcome_count, outcome_capacity;
    finding *findings;
    size_t finding_count, finding_capacity;
    size_t picture_count;
    int64_t histogram[ULP_BUCKETS];      /* of every output */
    json_t *changes;                     /* each as in change.h, and each once */
    table change_numbers, known_strings; /* both by hash */
    arena strings;
};

foil_comparison *comparison_create(const tolerance_rules *rules, const char *a, const char *b);

/* Hands the comparison to the caller, or releases it after a failure. */
foil_status comparison_finish(foil_comparison *self, foil_status status, foil_comparison **result);

void comparison_describe_trace(foil_comparison *self, int side, const trace_reader *trace);

/* The new outcome is valid until the next, and NULL when memory runs out. */
outcome *comparison_add(foil_comparison *self, int64_t a, int64_t b);

/* Adds an outcome with the names and launches of two dispatches, of which either may be NULL. */
foil_status comparison_add_dispatches(foil_comparison *self, const int64_t positions[2],
                                      const trace_dispatch *a, const trace_dispatch *b);

/* The number for an outcome's `change`. NULL has the number 0. */
foil_status comparison_number_change(foil_comparison *self, json_t *change, size_t *number);

static inline outcome *comparison_latest(const foil_comparison *self) {
    return &self->outcomes[self->outcome_count - 1];
}

static inline void outcome_set_change(outcome *self, size_t number) {
    self->change = number;
    self->remarks |= number ? REMARK_CODE_DIFFERS : 0;
}

bool comparison_differs(const foil_comparison *self);

/* The foil_allowance bits that it would need, and lacks, in order to agree. */
uint64_t comparison_gaps(const foil_comparison *self);

foil_status comparison_check_allowances(uint64_t allow, const char *call);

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
