/* Any scatter with an operator becomes one into a dense table, from a vector of places and one of
 * values. kernels/tally.metal does that for each part of the vectors, and a fold joins the parts.
 */
#include "array/tally.h"
#include "array/gather.h"
#include "array/kernel.h"
#include "array/operator.h"
#include "array/run.h"

#include <foil/grouping.h>

/* A part pays for filling and folding its table, so it has several values for each entry. */
enum { SHORTEST_PART = 4096, VALUES_FOR_EACH_ENTRY = 4 };

static array_shape indexed_shape(const array_span *out, int *axis) {
    if (*axis != FOIL_FLAT)
        return out->shape;
    *axis = 0;
    return *VECTOR_SHAPE(span_count(out));
}

foil_status check_tally(array_call *call, foil_op op, const char *what, array_type values,
                        const array_span *out) {
    TRY(check_operands(call, op, what, values, out->type));
    DEMAND(call, (op != FOIL_OP_ANY && op != FOIL_OP_ALL) || out->type == TYPE(BOOL),
           "`out` is %s, but %s needs bool", out->type->name, operator_name(op));
    if (span_count(out) > INT32_MAX)
        return call_fail(call, FOIL_ERROR_UNSUPPORTED, "`out` has 2^31 elements or more");
    return FOIL_OK;
}

static foil_status list_places(array_call *call, const array_shape *table, int axis,
                               const array_shape *shape, array_span *places) {
    if (table->rank == 1 && !type_is_union(places->type))
        return make_dense(call, places, places->type);
    const array_span dense = span_dense(NULL, TYPE(I32), table);
    const indexing found = index_into(&dense, axis, places, false);
    const walk_recipe recipe = {.kernel = "foil_list_places",
                                .library = "operators.metal",
                                .term = "const long at = foil::arrays::number_or(position, -1l);"
                                        "return at >= 0 && at < length ? base + at * stride : -1;"};
    TRY(call_temporary(call, TYPE(I32), shape, places));
    return run_map(call, recipe, places,
                   OPERANDS(found.base, found.position, found.stride,
                            operand_long("length", table->size[axis])));
}

/* Leaves one value for each position of the shape, or one for all. */
static foil_status list_values(array_call *call, foil_op op, array_type total,
                               const array_shape *shape, array_span *values) {
    if (!values->buffer)
        return value_as_span(call, "values", FOIL_VALUE(1), total, shape, values);
    shape = span_count(values) == 1 ? &values->shape : shape;
    const array_span given = *values;
    if (!operator_tests_truth(op) && !type_is_union(given.type)) {
        span_broadcast(values, shape);
        return make_dense(call, values, total);
    }
    const walk_recipe recipe = {
        .kernel = "foil_list_values",
        .library = "operators.metal",
        .term = operator_tests_truth(op)
                    ? "foil::arrays::is_empty(x) ? identity : result(foil::convert<bool>(x))"
                    : "x.number_or(identity)"};
    const array_operand identity = operand_scalar("identity", operator_neutral(op, total));
    const array_operand x = operand_array("x", &given);
    const array_shape kept = *shape;
    TRY(call_temporary(call, total, &kept, values));
    return run_map(call, recipe, values, OPERANDS(x, identity));
}

static foil_status join_tables(array_call *call, foil_op op, const array_span *tables,
                               array_span out) {
    const fold_job job = {.recipe = {.kernel = "foil_fold",
                                     .term = "in0",
                                     .result = tables->type,
                                     .total = tables->type},
                          .inputs = OPERANDS(operand_array(NULL, tables)),
                          .shape = tables->shape,
                          .axes = 1,
                          .op = operator_fold(op),
                          .any_order = true};
    span_insert_axis(&out, 0, 1, 0);
    return run_fold(call, &job, &out);
}

foil_status run_tally(array_call *call, const tally_job *job, const array_span *out) {
    int axis = job->axis;
    const array_shape table = indexed_shape(out, &axis);
    const array_shape shape = spliced(&table, axis, &job->indices.shape);
    const int64_t count = shape_count(&shape), length = span_count(out);
    array_type total = type_widened(out->type);
    const array_scalar identity = operator_neutral(job->op, total);
    if (length == 0 || (count == 0 && !job->replaces))
        return FOIL_OK;
    array_span places = job->indices, values = job->values;
    TRY(list_places(call, &table, axis, &shape, &places));
    TRY(list_values(call, job->op, total, &shape, &values));

    const kernel_parts parts =
        cut_into_parts(count, larger(SHORTEST_PART, VALUES_FOR_EACH_ENTRY * length));
    array_span tables = *out, first = *out;
    span_insert_axis(&tables, 0, parts.count, 0);
    if (parts.count > 1 || !span_is_plain(out, total) || span_overlaps(out, &places) ||
        span_overlaps(out, &values)) {
        const array_shape stacked = tables.shape;
        TRY(call_temporary(call, total, &stacked, &tables));
        first = tables;
        span_select(&first, 0, 0);
    }
    if (job->replaces || parts.count > 1)
        TRY(run_fill(call, &tables, &identity));
    if (!job->replaces)
        TRY(run_move(call, &first, out));
    if (count > 0) {
        TRY(run_kernel(call, &(kernel_job){.file = "tally.metal",
                                           .name = "foil_tally",
                                           .types = {total, places.type},
                                           .variant = span_count(&values) < count,
                                           .groups = foil_1d(parts.count),
                                           KERNEL_SIZES(count, parts.length, length,
                                                        bit_length((uint64_t)length - 1),
                                                        operator_fold(job->op)),
                                           .buffers = {&tables, &places, &values}}));
    }
    return parts.count > 1 ? join_tables(call, job->op, &tables, *out)
                           : run_move(call, out, &first);
}

static foil_status scatter_reduce(array_call *call, foil_array *out,
                                  const foil_scatter_desc *desc) {
    array_span target;
    TRY(call_output(call, "out", out, &target));
    CHECK_DESC(call, desc);
    TRY(check_operator(call, desc->op));
    tally_job job = {.op = desc->op, .axis = desc->axis};
    if (job.axis != FOIL_FLAT)
        TRY(call_axis(call, job.axis, target.shape.rank, &job.axis));
    TRY(take_integers(call, "indices", desc->indices, true, &job.indices));
    int axis = job.axis;
    const array_shape table = indexed_shape(&target, &axis);
    const array_shape shape = spliced(&table, axis, &job.indices.shape);
    const bool is_array = desc->values.kind == FOIL_VALUE_ARRAY;
    if (is_array)
        TRY(call_broadcasts(call, "values", desc->values.as.array, &shape, &job.values));
    TRY(check_tally(call, job.op, "values", is_array ? job.values.type : target.type, &target));
    if (!is_array) {
        array_type type = operator_tests_truth(job.op) ? TYPE(C64) : type_widened(target.type);
        TRY(value_as_span(call, "values", desc->values, type, &shape, &job.values));
    }
    if (!desc->skip_outside)
        TRY(check_indices(call, "indices", &job.indices, table.size[axis], NULL));
    return run_tally(call, &job, &target);
}

foil_status foil_scatter_reduce(foil_array *out, foil_op op, int axis, const foil_array *indices,
                                foil_value values) {
    ARRAY_CALL(call);
    return scatter_reduce(
        call, out,
        &(foil_scatter_desc){.op = op, .axis = axis, .indices = indices, .values = values});
}

foil_status foil_scatter_reduce_with(foil_array *out, const foil_scatter_desc *desc) {
    ARRAY_CALL(call);
    return scatter_reduce(call, out, desc);
}
