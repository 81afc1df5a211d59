/* Order statistics: the top or bottom k, quantiles and the median. Each sorts its lines. */
#include "array/run.h"
#include "array/sort.h"

#include <foil/grouping.h>
#include <math.h>

/* Copies the start of each line to an output whose `axis` the lines lie along. */
static foil_status store_heads(array_call *call, array_span out, int axis, array_span lines,
                               int64_t line_length) {
    span_move_last(&out, 1U << axis);
    array_shape shape = out.shape;
    shape.size[shape.rank - 1] = line_length;
    span_reshape(&lines, &shape);
    span_slice(&lines, shape.rank - 1, 0, out.shape.size[shape.rank - 1], 1);
    return run_move(call, &out, &lines);
}

static foil_status first_k(array_call *call, foil_array *values, foil_array *positions,
                           const foil_array *array, int64_t k, int axis, bool descending) {
    array_span source, value_span, position_span, sorted, origins;
    const foil_status taken = values ? result_take(call, "values", values, &value_span) : FOIL_OK;
    TRY(positions ? result_take(call, "positions", positions, &position_span) : FOIL_OK);
    TRY(taken);
    DEMAND(call, values || positions, "`values` and `positions` are both NULL");
    TRY(call_input(call, "array", array, &source));
    DEMAND(call, type_as_number(source.type), "`array` is %s, which has no order",
           source.type->name);
    TRY(call_axis(call, axis, source.shape.rank, &axis));
    const int64_t length = source.shape.size[axis];
    DEMAND(call, k >= 0 && k <= length, "`k` is %" PRId64 " on an axis of length %" PRId64, k,
           length);
    array_shape shape = source.shape;
    shape.size[axis] = k;
    if (values) {
        TRY(result_settle(call, &value_span, source.type, &shape));
        TRY(call_has_shape(call, "values", &value_span, &shape));
        TRY(call_converts(call, "array", source.type, value_span.type));
    }
    if (positions) {
        TRY(result_settle(call, &position_span, TYPE(I64), &shape));
        TRY(call_has_shape(call, "positions", &position_span, &shape));
        TRY(call_holds_positions(call, "positions", &position_span, length - 1));
    }
    TRY(run_sort(call, &source, 1U << axis, descending, &sorted, positions ? &origins : NULL));
    TRY(values ? store_heads(call, value_span, axis, sorted, length) : FOIL_OK);
    TRY(positions ? store_heads(call, position_span, axis, origins, length) : FOIL_OK);
    return result_finish(call, FOIL_OK);
}

foil_status foil_top_k(foil_array *values, foil_array *positions, const foil_array *array,
                       int64_t k, int axis) {
    ARRAY_CALL(call);
    return first_k(call, values, positions, array, k, axis, true);
}

foil_status foil_bottom_k(foil_array *values, foil_array *positions, const foil_array *array,
                          int64_t k, int axis) {
    ARRAY_CALL(call);
    return first_k(call, values, positions, array, k, axis, false);
}

/* Gives `q` in units of 2^-63, as kernels/grouping.metal takes it. */
static foil_status take_fractions(array_call *call, foil_value q, array_operand *fractions) {
    if (q.kind != FOIL_VALUE_ARRAY) {
        host_number number;
        TRY(number_from_value(call, "q", q, &number));
        DEMAND(call, number.real >= 0 && number.real <= 1 && number.imaginary == 0,
               "`q` must be from 0 to 1");
        *fractions =
            operand_scalar("q", scalar_from_bits(TYPE(U64), (uint64_t)ldexp(number.real, 63)));
        return FOIL_OK;
    }
    array_span given, fixed;
    TRY(call_input(call, "q", q.as.array, &given));
    DEMAND(call, type_is_real(given.type) && given.shape.rank <= 1,
           "`q` must be a real number or a vector of them");
    const operand_list inputs = OPERANDS(operand_widened("q", &given, TYPE(F32)));
    int64_t outside = -1;
    if (given.shape.rank == 1) {
        TRY(run_findfirst(call, (walk_recipe){.term = "!(q >= 0 && q <= 1)"}, &given.shape, inputs,
                          &outside));
    }
    DEMAND(call, outside < 0, "element %" PRId64 " of `q` is not from 0 to 1", outside);
    TRY(call_temporary(call, TYPE(U64), &given.shape, &fixed));
    *fractions = operand_array("q", &fixed);
    const walk_recipe recipe = {.kernel = "foil_fix_point",
                                .term = "q >= 0 && q <= 1 ? ulong(ldexp(q, 63)) : ~0ul"};
    return run_map(call, recipe, &fixed, inputs);
}

static foil_status quantile(array_call *call, foil_array *out, const foil_array *array,
                            foil_value q, foil_indices given_axes) {
    array_span target, source, sorted, found;
    array_operand fractions;
    axis_set axes;
    TRY(result_take(call, "out", out, &target));
    TRY(call_reals(call, "array", array, &source));
    TRY(call_axes(call, given_axes, source.shape.rank, &axes));
    TRY(take_fractions(call, q, &fractions));
    const int added = fractions.span.shape.rank;
    array_span whole = source;
    if (added) {
        span_insert_axis(&whole, 0, span_count(&fractions.span), 0);
        while (fractions.span.shape.rank < whole.shape.rank)
            span_insert_axis(&fractions.span, 1, 1, 0);
    }
    TRY(fit_reduced(call, "out", &target, type_as_inexact(type_as_number(source.type)),
                    &whole.shape, axes << added));
    TRY(call_converts(call, "array", TYPE(F32), target.type));
    TRY(run_sort(call, &source, axes, false, &sorted, NULL));
    const array_shape line = shape_subset(&source.shape, axes);
    const int64_t length = shape_count(&line);
    const walk_recipe recipe = {.kernel = "foil_quantile",
                                .library = "grouping.metal",
                                .term = "foil::arrays::quantile_of(sorted, first, length, q)"};
    TRY(dense_target(call, &target, TYPE(F32), &found));
    TRY(run_map(call, recipe, &found,
                OPERANDS(operand_view("sorted", &sorted, false),
                         operand_index("first", &found.shape, ~axes << added, length),
                         operand_long("length", length), fractions)));
    return result_finish(call, run_move(call, &target, &found));
}

foil_status foil_quantile(foil_array *out, const foil_array *array, foil_value q,
                          foil_indices axes) {
    ARRAY_CALL(call);
    return quantile(call, out, array, q, axes);
}

foil_status foil_median(foil_array *out, const foil_array *array, foil_indices axes) {
    ARRAY_CALL(call);
    return quantile(call, out, array, FOIL_VALUE(0.5), axes);
}
