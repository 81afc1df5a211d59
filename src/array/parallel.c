/* Loops and reductions over a range, with a body of the user's. */
#include "array/inputs.h"
#include "array/run.h"

#include <foil/parallel.h>
#include <string.h>

static const char *const index_names[] = {"i0", "i1", "i2", "i3", "i4", "i5",
                                          "i6", "i7", "i",  "j",  "k"};

static foil_status check_list(array_call *call, const char *what, foil_indices list, int rank) {
    DEMAND(call, list.count == 0 || list.count == rank, "`%s` has %d entries for rank %d", what,
           list.count, rank);
    return FOIL_OK;
}

static foil_status add_index(array_call *call, const foil_parallel_desc *desc, const char *name,
                             int axis, const array_shape *range, operand_list *inputs) {
    for (int64_t n = 0; n < desc->inputs.count; n++) {
        const array_operand *input = &inputs->at[n];
        DEMAND(call,
               (size_t)input->name_length != strlen(name) || !input->name ||
                   memcmp(input->name, name, strlen(name)) != 0,
               "the input `%s` has the name of an index", name);
    }
    const int64_t start = desc->start.count ? desc->start.at[axis] : 0;
    const int64_t step = desc->step.count ? desc->step.at[axis] : 1;
    int64_t last;
    DEMAND(call,
           !__builtin_mul_overflow(step, range->size[axis], &last) &&
               !__builtin_add_overflow(start, last - step, &last),
           "`start` and `step` overflow on axis %d", axis);
    array_operand *index = &inputs->at[inputs->count++];
    *index = operand_index(name, range, 1U << axis, step);
    index->span.offset = start;
    index->is_specialised = true;
    return FOIL_OK;
}

static foil_status begin(array_call *call, const foil_parallel_desc *desc, array_shape *range,
                         operand_list *inputs) {
    CHECK_DESC(call, desc);
    DEMAND(call, desc->body, "`body` is NULL");
    TRY(call_shape(call, "range", desc->range, range));
    TRY(check_list(call, "start", desc->start, range->rank));
    TRY(check_list(call, "step", desc->step, range->rank));
    const input_request request = {
        .given = desc->inputs, .as_views = true, .spare = FOIL_COUNT(index_names) + 1};
    inputs->count = desc->inputs.count;
    TRY(inputs_collect(call, &request, &inputs->at));
    TRY(inputs_fit(call, desc->inputs, inputs->at, range));
    for (int n = 0; n < FOIL_COUNT(index_names); n++) {
        const char *name = index_names[n];
        const int axis = n % FOIL_MAX_RANK;
        if (axis < range->rank && msl_mentions(desc->body, name, strlen(name)))
            TRY(add_index(call, desc, name, axis, range, inputs));
    }
    return FOIL_OK;
}

static foil_status loop(array_call *call, foil_device *device, const foil_parallel_desc *desc) {
    array_shape range;
    operand_list inputs;
    TRY(call_device(call, device));
    TRY(begin(call, desc, &range, &inputs));
    const walk_recipe recipe = {.kernel = "foil_parallel_for",
                                .term = desc->body,
                                .term_name = "body",
                                .preamble = desc->preamble,
                                .is_from_user = true,
                                .fast_math = desc->fast_math};
    /* A body may do much more than a map's term, so its tiles are smaller. */
    return run_loop(call, &recipe, &range, 8, inputs);
}

static foil_status reduce(array_call *call, foil_array *out, const foil_parallel_desc *desc) {
    array_span target;
    reduction task = {.term_name = "body"};
    TRY(result_take(call, "out", out, &target));
    TRY(begin(call, desc, &task.shape, &task.inputs));
    task.axes = all_axes(task.shape.rank);
    task.desc = &(foil_reduce_desc){.expression = desc->body,
                                    .op = desc->op,
                                    .combine = desc->combine,
                                    .init = desc->init,
                                    .preamble = desc->preamble,
                                    .fast_math = desc->fast_math};
    array_type type;
    TRY(reduction_type(call, &task, &target, &type));
    TRY(result_settle(call, &target, type, SCALAR_SHAPE));
    const array_shape single = reduced_shape(&task.shape, task.axes);
    DEMAND(call, span_reshape(&target, &single), "`out` has shape %s, but needs one element",
           SHAPE_TEXT(&target.shape));
    /* The body may write to an input that overlaps `out`, so inputs must not be copied. */
    array_span total;
    TRY(call_temporary(call, target.type, &single, &total));
    TRY(run_reduction(call, &task, &total));
    return result_finish(call, run_move(call, &target, &total));
}

foil_status foil_parallel_for(foil_device *device, foil_shape range, const char *body,
                              foil_inputs inputs) {
    ARRAY_CALL(call);
    return loop(call, device,
                &(foil_parallel_desc){.range = range, .body = body, .inputs = inputs});
}

foil_status foil_parallel_for_with(foil_device *device, const foil_parallel_desc *desc) {
    ARRAY_CALL(call);
    return loop(call, device, desc);
}

foil_status foil_parallel_reduce(foil_array *out, foil_op op, foil_shape range, const char *body,
                                 foil_inputs inputs) {
    ARRAY_CALL(call);
    return reduce(call, out,
                  &(foil_parallel_desc){.range = range, .body = body, .inputs = inputs, .op = op});
}

foil_status foil_parallel_reduce_with(foil_array *out, const foil_parallel_desc *desc) {
    ARRAY_CALL(call);
    return reduce(call, out, desc);
}
