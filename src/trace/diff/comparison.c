/* Collects outcomes and findings. Texts that repeat, as launches and changes do, are kept once. */
#include "trace/diff/comparison.h"

#include "support/grow.h"
#include "support/hash.h"
#include "support/json.h"
#include "trace/format/summary.h"

#include <stdlib.h>

foil_comparison *comparison_create(const tolerance_rules *rules, const char *a, const char *b) {
    foil_comparison *self = malloc(sizeof *self);
    if (self)
        *self = (foil_comparison){.sides = {{.role = a}, {.role = b}}, .tolerance = rules->given};
    return self;
}

foil_status comparison_finish(foil_comparison *self, foil_status status, foil_comparison **result) {
    if (status == FOIL_OK && self->strings.failed)
        status = core_out_of_memory();
    if (status == FOIL_OK)
        *result = self;
    else
        foil_comparison_release(self);
    return status;
}

void comparison_describe_trace(foil_comparison *self, int side, const trace_reader *trace) {
    comparison_side *described = &self->sides[side];
    described->path = arena_string(&self->strings, trace->path);
    described->devices = json_incref(trace->devices);
    described->dispatch_count = (int64_t)trace->count;
    described->cut_short = trace->cut_short;
}

outcome *comparison_add(foil_comparison *self, int64_t a, int64_t b) {
    if (!GROW(self->outcomes, self->outcome_capacity, self->outcome_count + 1))
        return NULL;
    outcome *added = &self->outcomes[self->outcome_count++];
    *added = (outcome){.a = a,
                       .b = b,
                       .kernel = "",
                       .verdict = a < 0   ? VERDICT_ONLY_B
                                  : b < 0 ? VERDICT_ONLY_A
                                          : VERDICT_IDENTICAL,
                       .first_finding = self->finding_count};
    return added;
}

static const char *keep_once(foil_comparison *self, const char *text) {
    hash128 hash = {0};
    hash_add_string(&hash, text);
    void **slot =
        text ? table_slot(&self->strings, &self->known_strings, hash.low, hash.high) : NULL;
    if (slot && !*slot)
        *slot = arena_string(&self->strings, text);
    return slot ? *slot : NULL;
}

static foil_status keep_launch(foil_comparison *self, const trace_dispatch *dispatch,
                               const char **kept) {
    json_t *summary = NULL;
    TRY(summary_make(dispatch, &summary));
    char *line = json_to_line(summary, 0);
    *kept = keep_once(self, line);
    free(line);
    json_decref(summary);
    return *kept ? FOIL_OK : core_out_of_memory();
}

foil_status comparison_add_dispatches(foil_comparison *self, const int64_t positions[2],
                                      const trace_dispatch *a, const trace_dispatch *b) {
    const trace_dispatch *first = a ? a : b;
    const trace_dispatch *last = b ? b : a;
    outcome *added = comparison_add(self, positions[0], positions[1]);
    if (!added)
        return core_out_of_memory();
    added->kernel = keep_once(self, first->pipeline->desc.kernel);
    added->label = keep_once(self, first->label ? first->label : last->label);
    added->test = keep_once(self, first->test ? first->test : last->test);
    TRY(keep_launch(self, first, &added->launches[0]));
    if (last != first)
        TRY(keep_launch(self, last, &added->launches[1]));
    if (added->launches[1] == added->launches[0])
        added->launches[1] = NULL;
    return FOIL_OK;
}

foil_status comparison_number_change(foil_comparison *self, json_t *change, size_t *number) {
    *number = 0;
    if (!change)
        return FOIL_OK;
    char *line = json_to_line(change, 0);
    hash128 hash = {0};
    hash_add_string(&hash, line);
    uint64_t *slot =
        line ? table_number_slot(&self->strings, &self->change_numbers, hash.low, hash.high) : NULL;
    free(line);
    if (slot && !*slot && (self->changes || (self->changes = json_array())) &&
        json_array_append(self->changes, change) == 0)
        *slot = json_array_size(self->changes);
    *number = slot ? *slot : 0;
    return *number ? FOIL_OK : core_out_of_memory();
}

static void count_output(foil_comparison *self, outcome *latest, const finding *about) {
    const difference *found = &about->difference;
    if (found->count)
        latest->verdict = VERDICT_KERNEL_DIFFERS;
    else if (found->tolerated && latest->verdict == VERDICT_IDENTICAL)
        latest->verdict = VERDICT_WITHIN_TOLERANCE;
    if (about->only_in)
        return;
    if (found->max_ulp > latest->max_ulp)
        latest->max_ulp = found->max_ulp;
    for (int i = 0; i < ULP_BUCKETS; i++)
        self->histogram[i] += found->histogram[i];
}

foil_status comparison_examine(foil_comparison *self, const compare_task *task, finding *about) {
    outcome *latest = comparison_latest(self);
    difference *found = &about->difference;
    foil_status status = compare_bytes(task, found);
    if (status == FOIL_OK && !about->is_input)
        count_output(self, latest, about);
    const bool keep = status == FOIL_OK && found->count && outcome_fails(latest);
    if (keep && GROW(self->findings, self->finding_capacity, self->finding_count + 1)) {
        finding *kept = &self->findings[self->finding_count++];
        *kept = *about;
        kept->argument = arena_string(&self->strings, about->argument);
        kept->difference.path = arena_string(&self->strings, found->path);
        latest->finding_count++;
    } else if (keep) {
        status = core_out_of_memory();
    }
    free(found->path);
    found->path = NULL;
    return status;
}

bool comparison_differs(const foil_comparison *self) {
    for (size_t i = 0; i < self->outcome_count; i++)
        if (outcome_fails(&self->outcomes[i]))
            return true;
    return false;
}

uint64_t comparison_gaps(const foil_comparison *self) {
    uint64_t gaps = FOIL_ALLOW_EMPTY;
    for (size_t i = 0; i < self->outcome_count && gaps; i++)
        if (self->outcomes[i].verdict != VERDICT_IGNORED)
            gaps = 0;
    if (self->sides[0].cut_short || self->sides[1].cut_short)
        gaps |= FOIL_ALLOW_CUT_SHORT;
    return gaps & ~self->allowed;
}

foil_status comparison_check_allowances(uint64_t allow, const char *call) {
    if (allow & ~(uint64_t)(FOIL_ALLOW_CUT_SHORT | FOIL_ALLOW_EMPTY))
        return core_fail(FOIL_ERROR_INVALID,
                         "%s: the reserved bits of `allow` must be zero; is the program built for "
                         "a newer Foil?",
                         call);
    return FOIL_OK;
}

bool foil_comparison_agrees(const foil_comparison *comparison) {
    return comparison && !comparison_differs(comparison) && !comparison_gaps(comparison);
}

void foil_comparison_release(foil_comparison *comparison) {
    if (!comparison)
        return;
    json_decref(comparison->sides[0].devices);
    json_decref(comparison->sides[1].devices);
    json_decref(comparison->changes);
    arena_release(&comparison->strings);
    free(comparison->outcomes);
    free(comparison->findings);
    free(comparison);
}
