/* Reductions and scans. A line is the terms of one result. A long line is cut into parts, whose
 * totals are folded in turn, so the order of a sum depends on shape and strides alone. */
#include "array/run.h"

#include <stdlib.h>

enum { OUTPUT, CARRIES, PART, INIT };
enum { PART_IN_ONE_LANE = 256, SHORTEST_LANE_AXIS = 8 };

typedef struct {
    array_walk walk; /* the kept axes, and then the folded ones */
    int kept;
    array_shape parts; /* the walk's shape, with its last axis counted in parts */
} fold_plan;

/* The operand whose layout matters most. */
static const array_operand *lead_of(const array_walk *walk, operand_list inputs) {
    const array_operand *lead = &walk->operands[OUTPUT];
    int64_t most = 0;
    for (int64_t n = 0; n < inputs.count; n++) {
        if (inputs.at[n].kind == OPERAND_ARRAY && span_count(&inputs.at[n].span) > most) {
            most = span_count(&inputs.at[n].span);
            lead = &walk->operands[walk->own_count + n];
        }
    }
    return lead;
}

static bool folds_along_lanes(const fold_plan *plan, const array_operand *lead) {
    const int last = plan->walk.shape.rank - 1, across = plan->kept - 1;
    const int64_t length = plan->walk.shape.size[last], lines = plan->walk.shape.size[across];
    if (length < SHORTEST_LANE_AXIS || lines < SHORTEST_LANE_AXIS)
        return length >= lines || lines == 1;
    return llabs(lead->span.stride[across]) != 1;
}

static foil_status plan_fold(array_call *call, const fold_job *job, const array_span *out,
                             fold_plan *plan) {
    array_walk *walk = &plan->walk;
    *walk = (array_walk){.recipe = &job->recipe, .shape = job->shape, .fold_operator = job->op};
    const array_scalar init = job->init ? *job->init : scalar_from_bits(out->type, 0);
    TRY(walk_begin(call, walk,
                   OPERANDS(operand_array(NULL, out), operand_array(NULL, out),
                            operand_index(NULL, &job->shape, 0, 0), operand_scalar(NULL, init)),
                   job->inputs));
    walk->operands[OUTPUT].is_written = true;
    const array_operand *lead = lead_of(walk, job->inputs);
    walk_move_last(walk, job->axes);
    plan->kept = walk_simplify(walk, 0, job->shape.rank - __builtin_popcount(job->axes), lead);
    const bool ordered = job->scan || !job->any_order;
    const int rank = walk_simplify(walk, plan->kept, walk->shape.rank, ordered ? NULL : lead);

    const bool along = folds_along_lanes(plan, lead);
    walk->fold_flags = (along ? FOIL_FOLD_ALONG : 0) | (job->any_order ? 0 : FOIL_FOLD_ORDERED);
    walk->lane_tile = along ? FOIL_FOLD_PART : FOIL_WALK_LANES;
    walk->step_tile = along ? 1 : PART_IN_ONE_LANE;
    plan->parts = walk->shape;
    plan->parts.size[rank - 1] =
        divide_up(walk->shape.size[rank - 1], along ? FOIL_FOLD_PART : PART_IN_ONE_LANE);
    return FOIL_OK;
}

static axis_set folded_axes(const fold_plan *plan) {
    return all_axes(plan->parts.rank) & ~all_axes(plan->kept);
}

static void use_per_part(fold_plan *plan, int operand, const array_span *span) {
    plan->walk.operands[operand].span = *span;
    plan->walk.operands[operand].is_per_tile = true;
}

static foil_status launch(array_call *call, fold_plan *plan, int flags) {
    plan->walk.fold_flags |= flags;
    if (!(plan->walk.fold_flags & FOIL_FOLD_ALONG))
        walk_move_last(&plan->walk, 1U << (plan->kept - 1));
    return walk_launch(call, &plan->walk);
}

static int final_flags(const fold_job *job) {
    return (job->init ? FOIL_FOLD_INIT : 0) | (job->exclusive ? FOIL_FOLD_EXCLUSIVE : 0) |
           (job->scan ? FOIL_FOLD_SCAN | FOIL_FOLD_ORDERED : 0);
}

static foil_status fold_in_parts(array_call *call, const fold_job *job, const array_span *out,
                                 fold_plan *plan) {
    array_span totals, results = plan->walk.operands[OUTPUT].span;
    TRY(call_temporary(call, out->type, &plan->parts, &totals));
    use_per_part(plan, OUTPUT, &totals);
    TRY(launch(call, plan, 0));

    array_operand term = operand_array(NULL, &totals);
    fold_job rest = *job;
    rest.recipe.term = "in0";
    rest.recipe.term_name = NULL;
    rest.recipe.result = out->type;
    rest.inputs = (operand_list){&term, 1};
    rest.shape = plan->parts;
    rest.axes = folded_axes(plan);
    rest.exclusive = false;
    if (!job->recipe.combine && type_is_number(out->type)) {
        rest.recipe = (walk_recipe){
            .kernel = "foil_fold", .term = "in0", .result = out->type, .total = out->type};
    }
    results.shape = reduced_shape(&rest.shape, rest.axes);
    TRY(run_fold(call, &rest, job->scan ? &totals : &results));
    if (!job->scan)
        return FOIL_OK;

    TRY(plan_fold(call, job, out, plan));
    const array_operand part = operand_index(NULL, &plan->parts, rest.axes, 1);
    use_per_part(plan, CARRIES, &totals);
    use_per_part(plan, PART, &part.span);
    return launch(call, plan, final_flags(job) | FOIL_FOLD_CARRIED);
}

foil_status run_fold(array_call *call, const fold_job *job, const array_span *out) {
    if (out->type != job->recipe.total || !span_is_aligned(out)) {
        array_span totals;
        TRY(call_temporary(call, job->recipe.total, &out->shape, &totals));
        TRY(run_fold(call, job, &totals));
        return run_move(call, out, &totals);
    }
    TRY(detach_inputs(call, out, job->inputs));
    fold_plan plan;
    TRY(plan_fold(call, job, out, &plan));
    const array_shape parts = shape_subset(&plan.parts, folded_axes(&plan));
    const bool is_empty = shape_count(&job->shape) == 0;
    if (!is_empty && shape_count(&parts) > 1)
        return fold_in_parts(call, job, out, &plan);
    TRY(launch(call, &plan, final_flags(job)));
    return is_empty && job->init ? run_fill(call, out, job->init) : FOIL_OK;
}

foil_status run_fold_to_host(array_call *call, const fold_job *job, void *total) {
    const array_shape shape = reduced_shape(&job->shape, job->axes);
    array_span out;
    TRY(call_readback(call, job->recipe.total, &shape, &out));
    TRY(run_fold(call, job, &out));
    return run_read(call, &out, total);
}

foil_status run_fold_from_zero(array_call *call, fold_job job, const char *term, array_type total,
                               const array_span *out) {
    const array_scalar zero = scalar_from_bits(total, 0);
    job.recipe =
        (walk_recipe){.kernel = "foil_fold", .term = term, .result = total, .total = total};
    job.any_order = true;
    job.init = &zero;
    return run_fold(call, &job, out);
}

foil_status run_extreme_to_host(array_call *call, int op, const char *term, array_operand input,
                                array_type total, void *extreme) {
    const fold_job job = {
        .recipe = {.kernel = "foil_fold", .term = term, .result = total, .total = total},
        .inputs = {&input, 1},
        .shape = input.span.shape,
        .axes = all_axes(input.span.shape.rank),
        .op = op,
        .any_order = true};
    return run_fold_to_host(call, &job, extreme);
}

foil_status run_sums_before(array_call *call, const array_span *counts) {
    const fold_job job = {.inputs = OPERANDS(operand_array(NULL, counts)),
                          .shape = counts->shape,
                          .axes = 1,
                          .scan = true,
                          .exclusive = true};
    return run_fold_from_zero(call, job, "in0", counts->type, counts);
}
