#include "trace/diff/comparison.h"

#include "support/grow.h"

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

outcome *comparison_add(foil_comparison *self, int64_t a, int64_t b, const char *kernel,
                        const char *label) {
    if (!GROW(self->outcomes, self->outcome_capacity, self->outcome_count + 1))
        return NULL;
    outcome *added = &self->outcomes[self->outcome_count++];
    *added = (outcome){.a = a,
                       .b = b,
                       .kernel = arena_string(&self->strings, kernel),
                       .label = arena_string(&self->strings, label),
                       .verdict = a < 0   ? VERDICT_ONLY_B
                                  : b < 0 ? VERDICT_ONLY_A
                                          : VERDICT_IDENTICAL,
                       .first_finding = self->finding_count};
    return added;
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
    outcome *latest = &self->outcomes[self->outcome_count - 1];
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

bool foil_comparison_agrees(const foil_comparison *comparison) {
    for (size_t i = 0; comparison && i < comparison->outcome_count; i++)
        if (outcome_fails(&comparison->outcomes[i]))
            return false;
    return comparison != NULL;
}

void foil_comparison_release(foil_comparison *comparison) {
    if (!comparison)
        return;
    json_decref(comparison->sides[0].devices);
    json_decref(comparison->sides[1].devices);
    arena_release(&comparison->strings);
    free(comparison->outcomes);
    free(comparison->findings);
    free(comparison);
}
