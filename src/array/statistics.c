/* Positions of extremes, means and spreads. A union's empty members are skipped. */
#include "array/run.h"

typedef struct {
    array_span out, source;
    axis_set axes;
    array_type number; /* the source's type, or the one common to its members */
    int64_t line_length;
} statistic;

typedef enum { POSITION, MEAN, SPREAD } statistic_kind;

static foil_status begin(array_call *call, foil_array *out, const foil_array *array,
                         foil_indices axes, statistic_kind kind, statistic *task) {
    TRY(result_take(call, "out", out, &task->out));
    TRY(call_input(call, "array", array, &task->source));
    const array_shape *shape = &task->source.shape;
    TRY(call_axes(call, axes, shape->rank, &task->axes));
    task->number = type_as_number(task->source.type);
    DEMAND(call, task->number, "`array` is %s, and not numbers", task->source.type->name);
    array_type mean = type_as_inexact(task->number);
    TRY(fit_reduced(call, "out", &task->out,
                    kind == POSITION ? TYPE(I64)
                    : kind == MEAN   ? mean
                                     : type_part(mean),
                    shape, task->axes));
    const array_shape line = shape_subset(shape, task->axes);
    task->line_length = shape_count(&line);
    return FOIL_OK;
}

/* One of the structs in operators.metal. Each has its position at byte 8. */
#define CONTENDER(struct_name, bytes)                                                              \
    {.type = TYPE_PRIVATE,                                                                         \
     .kind = FOIL_KIND_STRUCT,                                                                     \
     .name = (struct_name),                                                                        \
     .msl_name = "foil::arrays::" struct_name,                                                     \
     .size = (bytes),                                                                              \
     .alignment = 8}

static foil_status find_extreme(array_call *call, foil_array *out, const foil_array *array,
                                foil_indices axes, bool smallest) {
    statistic task;
    TRY(begin(call, out, array, axes, POSITION, &task));
    DEMAND(call, type_is_real(task.number), "`array` is complex, and has no order");
    DEMAND(call, task.line_length > 0 || span_count(&task.out) == 0,
           "`array` has no elements along the axes");
    TRY(call_holds_positions(call, "out", &task.out, task.line_length - 1));
    static const foil_type_info contenders[] = {CONTENDER("contender", 16),
                                                CONTENDER("union_contender", 24)};
    array_type contender = &contenders[type_is_union(task.source.type)];
    const fold_job job = {.recipe = {.kernel = "foil_find_extreme",
                                     .library = "operators.metal",
                                     .term = "foil::arrays::contend(x, zero, at, smallest != 0)",
                                     .combine = "foil::arrays::earliest_largest(a, b)",
                                     .result = contender,
                                     .total = contender},
                          .inputs =
                              OPERANDS(operand_array("x", &task.source),
                                       operand_scalar("zero", scalar_from_bits(task.number, 0)),
                                       operand_index("at", &task.source.shape, task.axes, 1),
                                       operand_long("smallest", smallest)),
                          .shape = task.source.shape,
                          .axes = task.axes,
                          .any_order = true};
    array_span winners;
    TRY(call_temporary(call, contender, &task.out.shape, &winners));
    TRY(run_fold(call, &job, &winners));
    array_span positions = span_field(&winners, TYPE(I64), 8, 1);
    span_select(&positions, winners.shape.rank, 0);
    return result_finish(call, run_move(call, &task.out, &positions));
}

foil_status foil_argmin(foil_array *out, const foil_array *array, foil_indices axes) {
    ARRAY_CALL(call);
    return find_extreme(call, out, array, axes, true);
}

foil_status foil_argmax(foil_array *out, const foil_array *array, foil_indices axes) {
    ARRAY_CALL(call);
    return find_extreme(call, out, array, axes, false);
}

static foil_status sum_terms(array_call *call, const statistic *task, const char *term,
                             operand_list inputs, array_type total, array_span *sums) {
    const fold_job job = {.inputs = inputs, .shape = task->source.shape, .axes = task->axes};
    TRY(call_temporary(call, total, &task->out.shape, sums));
    return run_fold_from_zero(call, job, term, total, sums);
}

/* Gives the means, and the count of numbers that each is over. */
static foil_status find_means(array_call *call, const statistic *task, array_span *means,
                              array_operand *count) {
    array_type total = type_accumulator(task->number, TYPE(F32));
    const array_operand source = operand_array(NULL, &task->source);
    const bool skips = type_is_union(task->source.type);
    *count = operand_long("count", task->line_length);
    if (skips) {
        array_span counts;
        TRY(sum_terms(call, task, "!in0.is_empty()", OPERANDS(source), TYPE(I64), &counts));
        *count = operand_array("count", &counts);
    }
    TRY(sum_terms(call, task, skips ? "in0.number_or(result(0))" : "in0", OPERANDS(source), total,
                  means));
    return run_map(call, (walk_recipe){.kernel = "foil_mean", .term = "sum / float(count)"}, means,
                   OPERANDS(operand_array("sum", means), *count));
}

foil_status foil_mean(foil_array *out, const foil_array *array, foil_indices axes) {
    ARRAY_CALL(call);
    statistic task;
    TRY(begin(call, out, array, axes, MEAN, &task));
    TRY(call_converts(call, "array", type_accumulator(task.number, TYPE(F32)), task.out.type));
    array_span means;
    array_operand count;
    TRY(find_means(call, &task, &means, &count));
    return result_finish(call, run_move(call, &task.out, &means));
}

/* Two passes, since the mean of squares less the squared mean cancels badly. */
static foil_status spread(array_call *call, foil_array *out, const foil_array *array,
                          foil_indices axes, int64_t correction, bool root) {
    statistic task;
    TRY(begin(call, out, array, axes, SPREAD, &task));
    TRY(call_converts(call, "array", TYPE(F32), task.out.type));
    DEMAND(call, correction >= 0, "`correction` is negative");
    array_span means, squares;
    array_operand count;
    TRY(find_means(call, &task, &means, &count));
    TRY(sum_terms(call, &task, "foil::arrays::squared(foil::arrays::number_or(x, mean) - mean)",
                  OPERANDS(operand_array("x", &task.source), operand_array("mean", &means)),
                  TYPE(F32), &squares));
    const walk_recipe finish = {
        .kernel = "foil_variance",
        .term = "const float variance = count > correction ? sum / (count - correction) : NAN;"
                "return root != 0 ? sqrt(variance) : variance;"};
    TRY(run_map(call, finish, &squares,
                OPERANDS(operand_array("sum", &squares), count,
                         operand_long("correction", correction), operand_long("root", root))));
    return result_finish(call, run_move(call, &task.out, &squares));
}

foil_status foil_variance(foil_array *out, const foil_array *array, foil_indices axes,
                          int64_t correction) {
    ARRAY_CALL(call);
    return spread(call, out, array, axes, correction, false);
}

foil_status foil_standard_deviation(foil_array *out, const foil_array *array, foil_indices axes,
                                    int64_t correction) {
    ARRAY_CALL(call);
    return spread(call, out, array, axes, correction, true);
}
